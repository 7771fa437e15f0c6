import * as Effect from "effect/Effect"
import { timingSafeEqual } from "node:crypto"
import { randomHex } from "../core/ids.ts"
import { LiveView } from "./live-view.ts"

/** What tells a person from an agent. It goes into the served page, and nowhere else. */
export const pageKey: Effect.Effect<string, never, LiveView> = Effect.map(LiveView, (view) => (view.key ??= randomHex(32)))

export const sameSecret = (given: string, secret: string): boolean =>
  Buffer.byteLength(given) === secret.length && timingSafeEqual(Buffer.from(given), Buffer.from(secret))

export const isPerson = (given: string | undefined): Effect.Effect<boolean, never, LiveView> =>
  Effect.map(LiveView, ({ key }) => given !== undefined && key !== undefined && sameSecret(given, key))
