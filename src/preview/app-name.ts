import * as Effect from "effect/Effect"
import { CATALOGUE } from "../apps/match.ts"
import { INSTALLED_APPS } from "../store/files.ts"
import { load, type Store } from "../store/store.ts"

/** `com.example.ledger` is "Ledger". An ending that many apps share says nothing, so the part before it is used. */
const guessedName = (bundleId: string): string =>
  (bundleId.split(".").findLast((part) => !/^(app|ios|iphone|mobile|client|main|release|prod)$/i.test(part)) ?? bundleId).replace(
    /^./,
    (first) => first.toUpperCase()
  )

/** Gives the function that says what the owner calls an app, without asking the phone. */
export const appNamer: Effect.Effect<(bundleId: string) => string, never, Store> = Effect.map(
  load(INSTALLED_APPS),
  (installed) => (bundleId) =>
    installed?.apps.find(({ bundle_id }) => bundle_id === bundleId)?.name ?? CATALOGUE.get(bundleId)?.[0] ?? guessedName(bundleId)
)
