import * as Effect from "effect/Effect"
import { Redaction } from "../../core/call.ts"
import { capture } from "../../phone/read/capture.ts"
import { toJpeg } from "../../phone/read/picture.ts"
import { round, type Size } from "../../screen/geometry.ts"
import { isUnreadable, type Screen } from "../../screen/screen.ts"
import { isConcealed } from "../../screen/secrets/conceal.ts"
import { contentOf } from "../../screen/tree/node.ts"
import { MASK } from "../run/secrets.ts"

/** A picture for a report, or the reason why there is none. It is never saved anywhere else. */
export type Shot = (Size & { readonly jpeg: Buffer }) | { readonly leftOut: string }

/** How far the secrets of a run have got onto the screen. It carries over from flow to flow. */
export interface Exposure {
  readonly hasSecrets: boolean
  /** One was typed into a secure field, which shows the last character for a while. */
  typedHidden: boolean
  /** One was typed in the clear, so the app may draw it anywhere from then on, and the tree need not say so. */
  typedOpenly: boolean
}

export const HIDES_A_SECRET: Shot = { leftOut: "No picture, since it could show a secret." }

export const mayShowSecret = (exposure: Exposure, screen: Screen | undefined, mask: (text: string) => string): boolean => {
  if (screen?.tree.nodes.some(isConcealed)) return true
  if (!exposure.hasSecrets) return false
  if (exposure.typedOpenly || screen === undefined || isUnreadable(screen) || screen.picture !== undefined) return true
  return screen.tree.nodes.some(
    (node) =>
      (exposure.typedHidden && node.type === "SecureTextField" && contentOf(node) !== "") ||
      [node.label, node.name, node.value].some((text) => mask(text).includes(MASK))
  )
}

const SHORT_SIDE = 480

/** Takes a picture of a screen that has just been read, unless it could show a secret. */
export const shoot = Effect.fnUntraced(
  function* (exposure: Exposure, screen: Screen | undefined) {
    if (mayShowSecret(exposure, screen, (yield* Redaction).mask)) return HIDES_A_SECRET
    const { png, width, height } = yield* capture()
    const scale = Math.min(1, SHORT_SIDE / Math.min(width, height))
    const size = { width: round(width * scale), height: round(height * scale) }
    return { ...size, jpeg: yield* toJpeg(png, size, 70) }
  },
  Effect.catchAll(({ code }) => Effect.succeed({ leftOut: `No picture could be taken (${code}).` }))
)
