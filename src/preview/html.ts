import * as Effect from "effect/Effect"
import { StateUnavailable } from "../core/errors.ts"
import { packagePath } from "../core/package.ts"
import { anywhere } from "../store/disk.ts"

/** The built page, told where it runs. With an empty key it can watch and touch, but not answer for the owner. */
export const pageHtml = (host: "app" | "view" | "demo", key: string): Effect.Effect<string, StateUnavailable> =>
  Effect.map(anywhere.readBytes(packagePath("dist", "preview.html"), true), (page) =>
    String(page).replace("<body>", `<body data-host="${host}" data-key="${key}">`)
  )
