import * as Effect from "effect/Effect"
import type { AppLookupUnavailable } from "../core/errors.ts"
import { withDetails } from "../core/failure.ts"
import { RunnerBackend } from "../setup/backends/backend.ts"
import { localCountry, storeCandidates } from "./app-store.ts"
import { installedApps } from "./installed.ts"
import { catalogueCandidates, installedCandidates, type Inventory, matchApps, rankApps } from "./match.ts"
import { AppsFound, type Candidate } from "./results.ts"

export interface AppQuery {
  readonly query: string
  readonly country?: string | undefined
  readonly source: "auto" | Candidate["origin"]
  readonly limit: number
}

const nextAction = (matches: ReadonlyArray<Candidate>): string => {
  const installed = matches.filter((match) => match.installed_verified).length
  if (matches.length === 0) return "Try another name, source or country, or look on the Home Screen. Do not guess an id."
  if (installed === 1) return "Pass the installed app's bundle_id to pua_launch_app."
  if (installed > 1) return "Choose the app that was meant, and pass its bundle_id to pua_launch_app."
  return matches[0]?.installation_checked
    ? "The phone lists none of these. Try another name, or tell the owner."
    : "Check the name and any publisher, then try pua_launch_app. It is not known whether the app is installed."
}

/** `auto` looks at the phone and the catalogue, and asks Apple only if they have nothing. */
export const lookUpApps = Effect.fnUntraced(function* (args: AppQuery) {
  const { source, limit } = args
  const query = args.query.trim()
  const country = args.country?.toLowerCase() ?? (yield* localCountry)
  const uses = (origin: Candidate["origin"]): boolean => source === origin || source === "auto"
  const searched: Array<Candidate["origin"]> = []
  const warnings: Array<string> = []
  const explain = (error: AppLookupUnavailable): AppLookupUnavailable =>
    withDetails(error, { searched_sources: searched, warnings })

  const localMatches = (inventory: Inventory | undefined): ReadonlyArray<Candidate> =>
    matchApps(query, [
      ...(inventory === undefined ? [] : installedCandidates(inventory)),
      ...(uses("catalog") ? catalogueCandidates(inventory) : [])
    ])

  const listing = uses("installed")
    ? yield* installedApps((cached) => localMatches(cached).some((match) => match.installed_verified)).pipe(
        Effect.catchAll((error) => (source === "auto" ? Effect.sync(() => void warnings.push(error.message)) : explain(error)))
      )
    : undefined
  if (listing !== undefined) searched.push("installed")
  warnings.push(...(listing?.warnings ?? []))
  if (uses("catalog")) searched.push("catalog")
  let matches = localMatches(listing)

  const { hasAppStore } = listing ?? (yield* RunnerBackend.phoneInUse())
  if (source === "apple" || (source === "auto" && matches.length === 0 && hasAppStore)) {
    // Every result is kept, even beside an exact match: in the store, the app with the exact name may be an imitation.
    matches = rankApps(query, yield* Effect.mapError(storeCandidates(query, country, limit, listing), explain)).flat()
    searched.push("apple")
  }
  const found: AppsFound = {
    ok: true,
    query,
    country,
    source,
    candidates: matches.slice(0, limit),
    total_matches: matches.length,
    searched_sources: searched,
    warnings,
    next_action: nextAction(matches)
  }
  return found
})
