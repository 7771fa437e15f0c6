import * as Effect from "effect/Effect"
import { InvalidResponse } from "../core/errors.ts"
import { Policy, restrictsApps } from "../owner/policy.ts"
import { openImage } from "../phone/read/capture.ts"
import type { Size } from "../screen/geometry.ts"
import { bundleIdsOf, requireAllowedApps } from "../wda/active-apps.ts"
import { isSessionGone } from "../wda/refusals.ts"
import { routes } from "../wda/routes.ts"
import { peek } from "../wda/wda.ts"

/** A long timeout, since the request queues behind the agent's, and retrying would only lengthen that queue. */
const QUEUE_SECONDS = 50

/** Fails unless the policy lets what is in front be seen. */
export const requireVisible = Effect.gen(function* () {
  if (!restrictsApps(yield* Policy)) return
  // The list costs the phone no snapshot, but it needs a session.
  const apps = yield* Effect.catchIf(peek(routes.activeApps, QUEUE_SECONDS), isSessionGone, () =>
    Effect.map(peek(routes.foreground, QUEUE_SECONDS), (app) => [app])
  )
  yield* requireAllowedApps(bundleIdsOf(apps))
})

export const takeScreenshot = Effect.map(peek(routes.screenshot, 5), (base64) => Buffer.from(base64, "base64"))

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
