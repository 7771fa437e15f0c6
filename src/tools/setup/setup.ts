import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { integer, matching, number, optional, text } from "../../core/arguments.ts"
import { struct } from "../../core/shapes.ts"
import type * as Actions from "../../setup/actions.ts"
import type { Setup } from "../../setup/context.ts"
import { SetupResult } from "../../setup/results.ts"
import { FORMATS } from "../../store/formats.ts"
import { defineTool } from "../tool.ts"

const Arguments = struct(() => ({
  action: Schema.Literal("discover", "fetch", "configure", "build", "start", "stop", "status"),
  udid: optional(matching(...FORMATS.udid)),
  team_id: optional(matching(...FORMATS.team_id)),
  bundle_id: optional(matching(...FORMATS.bundle_id)),
  source_dir: optional(text(4096)),
  local_port: optional(integer(1024, 65_535)),
  device_port: optional(integer(1024, 65_535)),
  job_id: optional(matching(/^[\da-f]{32}$/i, "32 hex digits")),
  wait_seconds: optional(number(0, 30))
}))
type Arguments = typeof Arguments.Type

const perform = (actions: typeof Actions, args: Arguments): Setup<SetupResult> => {
  const asConfigured = (action: Setup<SetupResult>): Setup<SetupResult> =>
    Effect.zipRight(actions.requireAsConfigured(args), action)
  switch (args.action) {
    case "configure":
      return actions.configure(args)
    case "discover":
    case "fetch":
      return actions[args.action]
    case "build":
      return asConfigured(actions.build)
    case "start":
      return asConfigured(actions.start(args.wait_seconds ?? 20))
    case "stop":
      return asConfigured(actions.stop(args.job_id))
    default:
      return asConfigured(actions.status(args.job_id, args.wait_seconds ?? 0))
  }
}

const loadActions = Effect.promise(() => import("../../setup/actions.ts"))

/** Fetches, builds, starts and stops WebDriverAgent. */
export const setup = defineTool({
  name: "pua_setup",
  description: "Install and run WebDriverAgent. Begin with status; follow next_step.",
  character: "destructive",
  access: "none",
  arguments: Arguments,
  result: SetupResult,
  run: (args) => Effect.flatMap(loadActions, (actions) => perform(actions, args))
})
