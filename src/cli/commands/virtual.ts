import * as Effect from "effect/Effect"
import { resolveSettings } from "../../core/settings.ts"
import { anywhere } from "../../store/disk.ts"
import { make } from "../../virtual/virtual-phone.ts"
import { flagOption, portOption, textOption } from "../options.ts"
import { subcommand } from "../subcommand.ts"
import { print, printError } from "../terminal.ts"

const options = {
  port: portOption,
  source: textOption("source", "FILE", "Serve this captured page source, or WebDriverAgent's whole reply, instead of the apps."),
  latency: flagOption("latency", "Answer at a phone's modelled pace."),
  stateDir: textOption("state-dir", "DIR", "For the command that it suggests, which keeps clear of a real phone's state.")
}

const ABOUT = "Serves a virtual phone on loopback until Ctrl-C, and prints its URL."

export default subcommand("virtual", ABOUT, options, ({ port, source, latency, stateDir }) =>
  Effect.gen(function* () {
    const captured = source === undefined ? undefined : String(yield* anywhere.readBytes(source, true))
    const phone = yield* make({ port, latency: Number(latency), source: captured })
    const config = yield* resolveSettings({ stateDir, virtual: true })
    yield* print(phone.url)
    yield* printError(
      `The virtual phone is running. Try: iphone-use pua_observe --url ${phone.url} --state-dir ${config.stateDir}`
    )
    // Nobody reads its logs here, and they would only grow.
    return yield* Effect.forever(Effect.delay(Effect.sync(phone.clearLogs), "10 seconds"))
  }).pipe(Effect.scoped)
)
