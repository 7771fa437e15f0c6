import * as Effect from "effect/Effect"
import { readFileSync } from "node:fs"
import type { StateUnavailable } from "../core/errors.ts"
import { packagePath } from "../core/package.ts"
import { attempt } from "../store/store.ts"

/** The built page, told where it runs. With an empty key it can watch and touch, but not answer for the owner. */
export const pageHtml = (host: "app" | "view", key: string): Effect.Effect<string, StateUnavailable> =>
  attempt("read the preview's page", () =>
    readFileSync(packagePath("dist", "preview.html"), "utf8").replace("<body>", `<body data-host="${host}" data-key="${key}">`)
  )
