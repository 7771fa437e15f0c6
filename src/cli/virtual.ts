import * as Command from "@effect/cli/Command"
import * as Effect from "effect/Effect"
import { readFile } from "node:fs/promises"
import { resolveSettings } from "../core/settings.ts"
import { messageOf } from "../core/errors.ts"
import { make, VirtualPhoneError } from "../virtual/virtual-phone.ts"
import { flagOption, portOption, textOption } from "./options.ts"
import { subcommand } from "./subcommand.ts"
import { print, printError } from "./terminal.ts"

const options = {
  port: portOption,
  source: textOption("source", "FILE", "Serve this captured page source, or WebDriverAgent's whole reply, instead of the apps."),
  latency: flagOption("latency", "Answer at a phone's modelled pace."),
  stateDir: textOption("state-dir", "DIR", "For the command that it suggests, which keeps clear of a real phone's state.")
}

const readSource = (path: string): Effect.Effect<string, VirtualPhoneError> =>
  Effect.tryPromise({
    try: async () => new TextDecoder().decode(await readFile(path)),
    catch: (cause) => new VirtualPhoneError({ message: `Cannot read the page source: ${messageOf(cause)}` })
  })

export default subcommand(
  Command.make("virtual", options, ({ port, source, latency, stateDir }) =>
    Effect.gen(function* () {
      const phone = yield* make({
        port,
        latency: Number(latency),
        ...(source !== undefined && { source: yield* readSource(source) })
      })
      const config = yield* resolveSettings({ stateDir, virtual: true })
      yield* print(phone.url)
      yield* printError(
        `The virtual phone is running. Try: iphone-use pua_observe --url ${phone.url} --state-dir ${config.stateDir}`
      )
      // Nobody reads its logs here, and they would only grow.
      return yield* Effect.forever(Effect.delay(Effect.sync(phone.clearLogs), "10 seconds"))
    }).pipe(Effect.scoped)
  ).pipe(Command.withDescription("Serves a virtual phone on loopback until Ctrl-C, and prints its URL."))
)
