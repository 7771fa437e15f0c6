import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { LiveView } from "../../owner/live-view.ts"
import { serveViewer } from "../../preview/viewer.ts"
import { layerFor } from "../../runtime/iphone.ts"
import { reply } from "../../runtime/reply.ts"
import { IPhone, type PipelineError } from "../../tools/iphone.ts"
import { jsonOption, phoneOptions, portOption } from "../options.ts"
import { subcommand } from "../subcommand.ts"
import { print, printError } from "../terminal.ts"

/** Serves this phone's preview until the scope closes, and gives its address. The page shows `note` whenever it changes. */
export const openViewer = (
  host: "view" | "demo",
  port: number,
  note: Effect.Effect<string | undefined> = Effect.succeed(undefined)
): Effect.Effect<string, PipelineError, IPhone | Scope.Scope> => {
  const call = (tool: string, input: unknown) =>
    Effect.zipWith(reply(tool, input), note, ({ result }, words) => ({ ...result, note: words }))
  return IPhone.pipe(
    Effect.flatMap((phone) => phone.provide(LiveView.pageKey)),
    Effect.flatMap((key) => serveViewer({ port, host, key, call }))
  )
}

const options = { phone: phoneOptions, port: portOption, json: jsonOption }

const ABOUT = "Prints an address at which a browser can watch and touch the phone, and serves it until Ctrl-C."

export default subcommand("view", ABOUT, options, ({ phone, port, json }) =>
  Effect.gen(function* () {
    const url = yield* openViewer("view", port)
    yield* print(json ? JSON.stringify({ url }) : url)
    if (!json) yield* printError("Open that address in a browser. Keep it to yourself: it can touch and approve. Ctrl-C ends it.")
    return yield* Effect.never
  }).pipe(Effect.scoped, Effect.provide(layerFor(phone)))
)
