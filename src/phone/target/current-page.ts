import * as Effect from "effect/Effect"
import { heldTouch, needsItsPage } from "../../owner/holds/held.ts"
import { Policy } from "../../owner/policy.ts"
import type { Point } from "../../screen/geometry.ts"
import type { Screen } from "../../screen/screen.ts"
import { entersText } from "../../screen/secrets/keys.ts"
import type { ScreenNode } from "../../screen/tree/node.ts"
import { ScreenReader } from "../read/reader.ts"

/**
 * Whether a read will do to judge a touch on a node. A lookup confirms the node and not the page's amounts, so a control that
 * its page could make wait is never judged on a read `reused` from an earlier call, or on a page that was still loading.
 */
export const isGoodToJudge = Effect.fnUntraced(function* (screen: Screen, node: ScreenNode, at: Point, reused: boolean) {
  // The same pad can take an amount and then a PIN.
  if (reused && entersText(screen, at)) return false
  const policy = yield* Policy
  const isStill = !reused && (yield* ScreenReader.remembered()) !== undefined
  if (isStill || !needsItsPage(screen, node, { at }, policy)) return true
  if (reused) return false
  yield* ScreenReader.untilQuiet
  const [before, now] = [screen, yield* ScreenReader.now].map((each) => heldTouch(each, { at }, policy)?.page)
  return before === now
})
