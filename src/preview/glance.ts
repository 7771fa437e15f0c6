import * as Effect from "effect/Effect"
import { beginCall, Call } from "../core/call.ts"
import type { Settings } from "../core/settings.ts"
import { InvalidResponse, type ReadError } from "../core/errors.ts"
import { Metrics } from "../core/metrics.ts"
import { Policy, restrictsApps } from "../owner/policy.ts"
import { openImage } from "../phone/read/capture.ts"
import type { Size } from "../screen/geometry.ts"
import type { Store } from "../store/store.ts"
import { bundleIdsOf, requireAllowedApps } from "../wda/client.ts"
import { type ChannelError, exchange } from "../wda/exchange.ts"
import { type Route, routes } from "../wda/routes.ts"
import { isSessionGone, sharedSession } from "../wda/session.ts"
import type { Transport } from "../wda/transport.ts"

export type GlanceContext = Settings | Store | Transport | Policy

/** A read beside whichever call holds the lock. It leaves the session, its settings and the metrics alone. */
export const glance = <Reply>(
  url: string,
  route: Route<"read", Reply>,
  seconds: number,
  sessionId?: string
): Effect.Effect<Reply, ChannelError, Transport> =>
  exchange(url, sessionId, route, { seconds }).pipe(
    Effect.mapError(({ error }) => error),
    Effect.provideServiceEffect(Call, beginCall("preview", seconds, false)),
    Effect.provideService(Metrics, { requests: [], calls: [] })
  )

/** The question waits its turn behind the agent's requests, and asking again would only lengthen that queue. */
const QUEUE_SECONDS = 50

/** Fails unless the policy lets what is in front be seen. */
export const requireVisible = (url: string): Effect.Effect<void, ReadError, GlanceContext> =>
  Effect.gen(function* () {
    if (!restrictsApps(yield* Policy)) return
    const sessionId = (yield* sharedSession(url))?.session_id
    // The list costs the phone no snapshot, but it needs a session, which only the holder of the lock may start.
    const inFront = Effect.map(glance(url, routes.foreground, QUEUE_SECONDS), (app) => [app])
    const apps = yield* sessionId === undefined
      ? inFront
      : Effect.catchIf(glance(url, routes.activeApps, QUEUE_SECONDS, sessionId), isSessionGone, () => inFront)
    yield* requireAllowedApps(bundleIdsOf(apps))
  })

export const takeScreenshot = (url: string): Effect.Effect<Buffer, ChannelError, Transport> =>
  Effect.map(glance(url, routes.screenshot, 5), (base64) => Buffer.from(base64, "base64"))

const LONGEST_SIDE = 1400

/** A picture as the page shows it. The stream sends landscape on its side, with a tag that says so. */
export const toFrame = (picture: Buffer): Effect.Effect<Size & { readonly jpeg: Buffer }, InvalidResponse> =>
  Effect.tryPromise({
    try: async () => {
      const image = await openImage(picture, { autoOrient: true })
      const { data, info } = await image
        .resize(LONGEST_SIDE, LONGEST_SIDE, { fit: "inside", withoutEnlargement: true })
        .jpeg({ quality: 80 })
        .toBuffer({ resolveWithObject: true })
      return { jpeg: data, width: info.width, height: info.height }
    },
    catch: () => new InvalidResponse("The phone sent a picture that cannot be read.")
  })
