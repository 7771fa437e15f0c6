import * as Effect from "effect/Effect"
import { UnknownApp } from "../core/errors.ts"
import { loggedOr } from "../core/log.ts"
import type { Recovery } from "../core/shapes.ts"
import { installedApps } from "./installed.ts"
import { catalogueCandidates, installedCandidates, rankApps } from "./match.ts"
import type { Candidate } from "./results.ts"

const MAX_CHOICES = 8

const unknown = (message: string, recovery: Recovery, choices: ReadonlyArray<Candidate> = []): UnknownApp =>
  new UnknownApp(message, {
    ...(choices.length > 0 && { choices: choices.slice(0, MAX_CHOICES).map(({ name, bundle_id }) => `${name} (${bundle_id})`) }),
    recovery: { ...recovery, replay_action: false }
  })

const CHOOSE = { next_step: "If one of the choices is the app that you mean, call again with its bundle_id." }

/**
 * The bundle id of the one app with just this name. The catalogue stands in where the phone's own list cannot be had. Part of a
 * name opens nothing, and Apple is never asked.
 */
export const appNamed = Effect.fnUntraced(function* (name: string) {
  const listing = yield* loggedOr(
    "list the installed apps",
    undefined
  )(installedApps((cached) => rankApps(name, installedCandidates(cached))[0]?.length === 1))
  const isSure = listing?.warnings.length === 0
  const [exact = [], partial = []] = rankApps(name, [
    ...(listing === undefined ? [] : installedCandidates(listing)),
    ...(isSure ? [] : catalogueCandidates(listing))
  ])
  const [only, other] = exact
  if (only !== undefined && other === undefined) return only.bundle_id
  if (only !== undefined) return yield* unknown("Several apps have that name.", CHOOSE, exact)
  if (partial.length > 0) return yield* unknown("No app has exactly that name.", CHOOSE, partial)
  return yield* isSure
    ? unknown("The phone lists no app with that name.", {
        next_step: "Try another name, or tell the owner that it is not installed."
      })
    : unknown("The phone's apps could not be listed, and the catalogue has none with that name.", {
        next_tool: "pua_apps",
        next_arguments: { query: name },
        next_step: "Look its bundle id up, or tap its icon on the Home Screen."
      })
})
