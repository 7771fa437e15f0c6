import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { AppsFound } from "../../apps/results.ts"
import { defaulted, integer, matching, optional, rule, text } from "../../core/arguments.ts"
import { struct } from "../../core/shapes.ts"
import { defineTool } from "../tool.ts"

const loadActions = Effect.promise(() => import("../../apps/lookup.ts"))

/** Finds an app's bundle id by its name. */
export const apps = defineTool({
  name: "pua_apps",
  description: "Find an app's bundle id by name: installed, catalog, then Apple's store.",
  character: "read_only",
  access: "none",
  arguments: struct(() => ({
    query: text(100).pipe(rule((query: string) => (/[^\s\p{Cf}]/u.test(query) ? undefined : "must not be blank"))),
    country: optional(matching(/^[a-z]{2}$/i, "a two-letter country code, such as us")),
    source: defaulted(Schema.Literal("auto", "catalog", "installed", "apple"), "auto"),
    limit: defaulted(integer(1, 30), 10)
  })),
  result: AppsFound,
  run: (args) => Effect.flatMap(loadActions, ({ lookUpApps }) => lookUpApps(args))
})
