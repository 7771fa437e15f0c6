import * as Effect from "effect/Effect"
import { timingSafeEqual } from "node:crypto"
import { LiveView } from "../owner/live-view.ts"

export const sameSecret = (given: string, secret: string): boolean =>
  Buffer.byteLength(given) === secret.length && timingSafeEqual(Buffer.from(given), Buffer.from(secret))

export const isPerson = (given: string | undefined): Effect.Effect<boolean, never, LiveView> =>
  Effect.map(LiveView.pageKey, (key) => sameSecret(given ?? "", key))
