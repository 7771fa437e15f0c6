import * as Effect from "effect/Effect"
import { serve } from "../../mcp/server.ts"
import { layerFor } from "../../runtime/iphone.ts"
import { inNewConversation } from "../../tools/iphone.ts"
import { flagOption, phoneOptions } from "../options.ts"
import { subcommand } from "../subcommand.ts"
import { callOnce } from "../tool.ts"

const options = {
  phone: phoneOptions,
  doctor: flagOption("doctor", "Call pua_doctor once instead of serving."),
  ready: flagOption("ready", "Call pua_ready once instead of serving.")
}

const ABOUT = "Serves the tools over MCP on stdio. A host starts this: see iphone-use install."

export default subcommand("mcp", ABOUT, options, ({ phone, doctor, ready }) =>
  doctor || ready
    ? callOnce(doctor ? "pua_doctor" : "pua_ready", "{}", phone)
    : Effect.provide(inNewConversation(serve), layerFor(phone))
)
