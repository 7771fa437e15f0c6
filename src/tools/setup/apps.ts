import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { AppsFound } from "../../apps/results.ts"
import { defaulted, integer, matching, optional } from "../../core/arguments.ts"
import { struct } from "../../core/shapes.ts"
import { AppName } from "../fields.ts"
import { defineTool } from "../tool.ts"

const loadActions = Effect.promise(() => import("../../apps/lookup.ts"))

/** Finds an app's bundle id by its name. */
export const apps = defineTool({
  name: "pua_apps",
  description: "Find bundle ids: installed, catalog, then Apple's store. Not needed to open an app.",
  character: "read_only",
  access: "none",
  arguments: struct(() => ({
    query: AppName,
    country: optional(matching(/^[a-z]{2}$/i, "a two-letter country code, such as us")),
    source: defaulted(Schema.Literal("auto", "catalog", "installed", "apple"), "auto"),
    limit: defaulted(integer(1, 30), 10)
  })),
  result: AppsFound,
  run: (args) => Effect.flatMap(loadActions, ({ lookUpApps }) => lookUpApps(args))
})
