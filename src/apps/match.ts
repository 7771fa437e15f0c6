import data from "../../data/apps.json" with { type: "json" }
import type { App } from "../setup/backends/backend.ts"
import type { Candidate } from "./results.ts"

/** The apps on a phone, and when it listed them, in seconds since 1970. */
export interface Inventory {
  readonly apps: ReadonlyArray<App>
  readonly fetched_at: number
}

export const isoDate = (seconds: number): string => new Date(seconds * 1000).toISOString()

/** Each known bundle id with its name, then its aliases. */
export const CATALOGUE: ReadonlyMap<string, ReadonlyArray<string>> = new Map(
  data.groups.flatMap(({ apps }) => Object.entries<ReadonlyArray<string>>(apps))
)

// Drops all spaces, so that pinyin matches however it is split, and the invisible marks that start some apps' names.
const fold = (text: string): string =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s\p{Cf}]/gu, "")

/** An installed app borrows the catalogue's names, so that it is found in another language too. */
export const installedCandidates = ({ apps, fetched_at }: Inventory): ReadonlyArray<Candidate> =>
  apps.map(({ name, bundle_id }) => ({
    name,
    bundle_id,
    aliases: (CATALOGUE.get(bundle_id) ?? []).filter((alias) => fold(alias) !== fold(name)),
    origin: "installed",
    installed_verified: true,
    installation_checked: true,
    verified_at: isoDate(fetched_at)
  }))

/** The catalogue's apps, apart from those that the phone has already listed. */
export const catalogueCandidates = (inventory: Inventory | undefined): ReadonlyArray<Candidate> => {
  const installed = new Set(inventory?.apps.map((app) => app.bundle_id))
  return [...CATALOGUE]
    .filter(([id]) => !installed.has(id))
    .map(([bundle_id, [name = bundle_id, ...aliases]]) => ({
      name,
      bundle_id,
      aliases,
      origin: "catalog",
      installed_verified: false,
      installation_checked: inventory !== undefined,
      verified_at: null
    }))
}

const byPreference = (a: Candidate, b: Candidate): number =>
  Number(b.installed_verified) - Number(a.installed_verified) ||
  a.name.localeCompare(b.name, "en") ||
  a.bundle_id.localeCompare(b.bundle_id, "en")

/** The exact matches, the partial ones, and the rest. In each, installed apps come first. */
export const rankApps = (query: string, candidates: ReadonlyArray<Candidate>): ReadonlyArray<ReadonlyArray<Candidate>> => {
  const wanted = fold(query)
  const rankOf = ({ name, bundle_id, aliases }: Candidate): number => {
    const names = [name, bundle_id, ...aliases].map(fold)
    return names.includes(wanted) ? 0 : names.some((each) => each.includes(wanted)) ? 1 : 2
  }
  const ranks = candidates.map(rankOf)
  return [0, 1, 2].map((rank) => candidates.filter((_, at) => ranks[at] === rank).toSorted(byPreference))
}

/** The exact matches or, if there are none, the partial ones. */
export const matchApps = (query: string, candidates: ReadonlyArray<Candidate>): ReadonlyArray<Candidate> => {
  const [exact = [], partial = []] = rankApps(query, candidates)
  return exact.length > 0 ? exact : partial
}
