// Apple's public search of the App Store.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { AppLookupUnavailable } from "../core/errors.ts"
import { messageOf } from "../core/failure.ts"
import { logged, loggedOr } from "../core/log.ts"
import { Processes } from "../core/processes.ts"
import { Settings } from "../core/settings.ts"
import { APPLE_REQUEST_TIMES, APPLE_SEARCHES, StoreApp } from "../store/files.ts"
import { load, save, update } from "../store/store.ts"
import { isRecent, nowSeconds } from "./installed.ts"
import { type Inventory, isoDate } from "./match.ts"
import type { Candidate } from "./results.ts"

/** The App Store's address. Only code that provides this service can change it; no argument or variable can. */
export class StoreOrigin extends Context.Reference<StoreOrigin>()("iphone-use/StoreOrigin", {
  defaultValue: (): string => "https://itunes.apple.com"
}) {}

const CACHE_SECONDS = 900
const REQUESTS_PER_MINUTE = 18
const TIMEOUT_SECONDS = 5
const MAX_REPLY_BYTES = 2 * 1024 * 1024
const MAX_REDIRECTS = 3

const Reply = Schema.parseJson(Schema.Struct({ results: Schema.Array(Schema.Unknown) }))

/** The region of a locale such as `en_GB.UTF-8`, `zh-Hans_CN` or `en_US@rg=dezzzz`, where `rg` overrides. */
const regionOf = (locale: string): string | undefined =>
  (/[@;]rg=([a-z]{2})/.exec(locale) ?? /^[a-z]{2,3}(?:[-_][A-Z][a-z]{3})?[-_]([A-Z]{2})\b/.exec(locale))?.[1]?.toLowerCase()

/** macOS's own setting comes first, because an agent that is started from the Dock has no `LANG`. */
export const localCountry: Effect.Effect<string, never, Settings | Processes> = Effect.gen(function* () {
  const { env } = yield* Settings
  const system = yield* Processes.run(["defaults", "read", "-g", "AppleLocale"], 2).pipe(loggedOr("read macOS's region", ""))
  return regionOf(system) ?? regionOf(env.LC_ALL || env.LANG || "") ?? "us"
})

const download = async (url: URL, signal: AbortSignal, redirects = 0): Promise<string> => {
  const response = await fetch(url, { signal, redirect: "manual" })
  if (!response.ok) {
    await response.body?.cancel()
    const location = response.headers.get("location")
    if (location === null || response.status >= 400) throw new Error(`It answered with HTTP ${response.status}.`)
    const next = new URL(location, url)
    const allowed = next.origin === url.origin && ["/search", "/lookup"].includes(next.pathname) && redirects < MAX_REDIRECTS
    if (!allowed) throw new Error("It redirected to an address that is not followed.")
    return download(next, signal, redirects + 1)
  }
  const chunks: Array<Uint8Array> = []
  let bytes = 0
  for await (const chunk of response.body ?? []) {
    if ((bytes += chunk.length) > MAX_REPLY_BYTES) throw new Error("Its reply is over 2 MiB.")
    chunks.push(chunk)
  }
  return Buffer.concat(chunks).toString()
}

/** Apple allows about twenty requests a minute, and every process on this state directory shares them. */
const spendRequest = update(APPLE_REQUEST_TIMES, (times) =>
  Effect.flatMap(nowSeconds, (now) => {
    const recent = times.filter((at) => isRecent(60, at, now))
    if (recent.length < REQUESTS_PER_MINUTE) return Effect.succeed([undefined, [...recent, now]] as const)
    const retry_after_seconds = Math.ceil(Math.min(...recent) + 60 - now)
    return new AppLookupUnavailable(`It has been asked ${REQUESTS_PER_MINUTE} times in the last minute.`, { retry_after_seconds })
  })
)

const searchStore = Effect.fnUntraced(
  function* (term: string, country: string, limit: number) {
    const url = new URL("/search", yield* StoreOrigin)
    url.search = String(new URLSearchParams({ term, country, media: "software", entity: "software", limit: String(limit) }))
    const now = yield* nowSeconds
    const recent = (yield* load(APPLE_SEARCHES)).filter((each) => isRecent(CACHE_SECONDS, each.fetched_at, now))
    const cached = recent.find((each) => each.url === url.href)
    if (cached !== undefined) return cached

    yield* spendRequest
    const { results } = yield* Effect.tryPromise({
      try: (signal) => download(url, signal),
      // fetch says only "fetch failed", and keeps the reason in `cause`.
      catch: (error) => new AppLookupUnavailable(messageOf((error instanceof Error && error.cause) || error))
    }).pipe(
      Effect.timeoutFail({
        duration: `${TIMEOUT_SECONDS} seconds`,
        onTimeout: () => new AppLookupUnavailable(`It did not answer in ${TIMEOUT_SECONDS} s.`)
      }),
      Effect.flatMap(Schema.decode(Reply)),
      Effect.catchTag("ParseError", () => new AppLookupUnavailable("Its reply is unreadable."))
    )
    const apps = results.filter(Schema.is(StoreApp)).map((app) => Schema.decodeSync(StoreApp)(app))
    const search = { url: url.href, fetched_at: now, apps }
    yield* save(APPLE_SEARCHES, [...recent, search]).pipe(logged("keep Apple's answer"))
    return search
  },
  Effect.mapError(({ message, details }) => new AppLookupUnavailable(`Apple's search is unavailable. ${message}`, details))
)

export const storeCandidates = Effect.fnUntraced(function* (term: string, country: string, limit: number, inventory?: Inventory) {
  const { apps, fetched_at, url } = yield* searchStore(term, country, limit)
  return apps.map((app): Candidate => ({
    name: app.trackName,
    bundle_id: app.bundleId,
    aliases: [],
    origin: "apple",
    installed_verified: inventory?.apps.some(({ bundle_id }) => bundle_id === app.bundleId) ?? false,
    installation_checked: inventory !== undefined,
    verified_at: isoDate(fetched_at),
    track_id: app.trackId,
    store_name: app.trackName,
    publisher: app.sellerName,
    country,
    store_url: app.trackViewUrl,
    source_url: url
  }))
})
