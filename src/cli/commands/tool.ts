import * as Args from "@effect/cli/Args"
import { describeArguments } from "../../tools/reference.ts"
import type { Tool } from "../../tools/tool.ts"
import { fleetOption, phoneOptions } from "../options.ts"
import { type Subcommand, subcommand } from "../subcommand.ts"
import { callOnce } from "../tool.ts"

const SELECTOR = `a selector, such as {"ref":"a1b2"} or {"label":"OK","type":"Button"}`

export const toolCommand = (tool: Tool): Subcommand => {
  const fields = describeArguments(tool.arguments).map(
    ({ name, type, notes }) => `  ${name}: ${[type === "selector" ? SELECTOR : type, ...notes].join("; ")}`
  )
  const json = Args.text({ name: "JSON" }).pipe(
    Args.withDescription("The arguments as one JSON object, or - to read it from stdin."),
    Args.withDefault("{}")
  )
  const about = [tool.description, "", ...fields].join("\n")
  return subcommand(tool.name, about, { phone: phoneOptions, fleet: fleetOption, json }, (given) =>
    callOnce(tool.name, given.json, given.phone, given.fleet)
  )
}
