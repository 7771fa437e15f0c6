import * as Effect from "effect/Effect"
import { serveOnStdio } from "../../mcp/stdio.ts"
import { flagOption, fleetOption, type PhoneOptions, phoneOptions } from "../options.ts"
import { serveOwnPhones } from "../stdio.ts"
import { subcommand } from "../subcommand.ts"
import { callOnce } from "../tool.ts"

const options = {
  phone: phoneOptions,
  fleet: fleetOption,
  doctor: flagOption("doctor", "Call pua_doctor once instead of serving."),
  ready: flagOption("ready", "Call pua_ready once instead of serving.")
}

/** Its client is not the phones' owner, so nothing that it says can approve. */
const serveFleet = Effect.fnUntraced(function* (fleet: string, phone: PhoneOptions) {
  const { openLine } = yield* Effect.promise(() => import("../../fleet/caller.ts"))
  yield* serveOnStdio(yield* openLine(fleet, phone, "own"))
}, Effect.scoped)

const ABOUT = "Serves the tools over MCP on stdio. A host starts this: see iphone-use install."

export default subcommand("mcp", ABOUT, options, ({ phone, fleet, doctor, ready }) => {
  if (doctor || ready) return callOnce(doctor ? "pua_doctor" : "pua_ready", "{}", phone, fleet)
  return fleet === undefined ? serveOwnPhones(phone) : serveFleet(fleet, phone)
})
