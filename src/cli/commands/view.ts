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

/** Serves this phone's preview until the scope closes, and gives its address. */
export const openViewer = (port: number): Effect.Effect<string, PipelineError, IPhone | Scope.Scope> =>
  IPhone.pipe(
    Effect.flatMap((phone) => phone.provide(LiveView.pageKey)),
    Effect.flatMap((key) => serveViewer({ port, key, call: reply }))
  )

const options = { phone: phoneOptions, port: portOption, json: jsonOption }

const ABOUT = "Prints an address at which a browser can watch and touch the phone, and serves it until Ctrl-C."

export default subcommand("view", ABOUT, options, ({ phone, port, json }) =>
  Effect.gen(function* () {
    const url = yield* openViewer(port)
    yield* print(json ? JSON.stringify({ url }) : url)
    if (!json) yield* printError("Open that address in a browser. Keep it to yourself: it can touch and approve. Ctrl-C ends it.")
    return yield* Effect.never
  }).pipe(Effect.scoped, Effect.provide(layerFor(phone)))
)
