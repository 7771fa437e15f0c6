import * as Effect from "effect/Effect"
import { InvalidArgument } from "../../core/errors.ts"
import { LiveView } from "../../owner/live-view.ts"
import { makePages } from "../../preview/pages.ts"
import type { PageTool } from "../../preview/protocol.ts"
import { makeClient } from "../../runtime/client.ts"
import type { Phone } from "../../runtime/phone.ts"
import { errorReply } from "../../runtime/pipeline.ts"
import { nameOf, type Rack } from "../../runtime/rack.ts"
import { reply } from "../../runtime/reply.ts"
import { IPhone, type IPhoneService } from "../../tools/iphone.ts"

/** The wall of a rack's previews. It has a token of its own, which no agent is given. */
export const ownersPage = Effect.fnUntraced(function* (rack: Rack) {
  const clientAt = yield* Effect.cachedFunction((home: Phone) => makeClient({ ...rack, home, needsChoice: false }, false))
  /** The phones as the wall last listed them. Its frames ask many times a second. */
  let shown = new Map<string, Phone>()
  const wall = Effect.map(rack.phones, (all) => [...(shown = new Map(all.map((phone) => [nameOf(phone, all), phone]))).keys()])

  const clientFor = Effect.fnUntraced(function* (name: string) {
    const phone = shown.get(name) ?? (yield* Effect.map(wall, () => shown.get(name)))
    return phone === undefined ? yield* new InvalidArgument("This computer has no phone of that name.") : yield* clientAt(phone)
  })

  const call = (tool: PageTool, input: unknown, name = ""): Effect.Effect<object> =>
    Effect.matchEffect(clientFor(name), {
      onFailure: (error) => Effect.succeed(errorReply(error)),
      onSuccess: (client: IPhoneService) => Effect.provideService(reply(tool, input), IPhone, client)
    }).pipe(Effect.map(({ result }) => result))

  const key = yield* Effect.provide(LiveView.pageKey, rack.home.services)
  return yield* makePages({ host: "view", key, call, wall })
})
