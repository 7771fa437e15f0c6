import * as Effect from "effect/Effect"
import { contestedIn } from "../../screen/cover/contests.ts"
import { inquiryInto } from "../../screen/cover/front.ts"
import { invisibleAmong, sameShape } from "../../screen/match/predicate.ts"
import { isLockScreen, type Screen, withFront } from "../../screen/screen.ts"
import type { ScreenNode } from "../../screen/tree/node.ts"
import { hasFailed } from "../../wda/lessons.ts"
import { isRefusal } from "../../wda/refusals.ts"
import { findByName, findElements, isVisible } from "../target/lookup.ts"
import { amendLast } from "./reader-state.ts"
import { depthFor } from "./source.ts"

/** One lookup, which gives those that are invisible. A node that has moved meanwhile is not given, and so is not hidden. */
const askAtOnce = (screen: Screen, nodes: ReadonlyArray<ScreenNode>) =>
  Effect.map(findElements(screen, invisibleAmong(nodes)), (found) =>
    nodes.filter((node) => found.some((element) => sameShape(node, element)))
  )

const MOST_ONE_BY_ONE = 8

/** Without predicates, each node takes two requests. */
const askOneByOne = (screen: Screen, nodes: ReadonlyArray<ScreenNode>) =>
  nodes.length > MOST_ONE_BY_ONE
    ? Effect.succeed(undefined)
    : Effect.filter(nodes, (node) =>
        Effect.gen(function* () {
          const element = (yield* findByName(node, depthFor(screen))).find((each) => sameShape(node, each))
          return element !== undefined && (yield* isVisible(element)) === false
        })
      )

/** The nodes that the phone calls invisible, or `undefined` if it cannot say. */
const invisibleOf = Effect.fnUntraced(
  function* (screen: Screen, nodes: ReadonlyArray<ScreenNode>) {
    if (nodes.every(({ visible }) => visible !== undefined)) return nodes.filter(({ visible }) => !visible)
    if (yield* hasFailed("predicates")) return yield* askOneByOne(screen, nodes)
    return yield* Effect.catchIf(askAtOnce(screen, nodes), isRefusal, () => askOneByOne(screen, nodes))
  },
  Effect.catchIf(
    (error) => isRefusal(error) || error._tag === "PuaTimeout",
    () => Effect.succeed(undefined)
  )
)

/** Asks the phone which of the views that compete for a place is drawn. A page on which none compete costs no request. */
export const askWhatIsInFront = Effect.fnUntraced(function* (screen: Screen) {
  // The lock screen calls all of its texts invisible.
  const inquiry = isLockScreen(screen) ? undefined : inquiryInto(contestedIn(screen.tree, screen.layout), screen.layout)
  if (inquiry === undefined || inquiry.nodes.length === 0) return screen
  const invisible = yield* invisibleOf(screen, inquiry.nodes)
  yield* Effect.logDebug(
    `Asked about ${inquiry.nodes.length} nodes that compete for a place: ${invisible?.length ?? "no answer on which are"} invisible`
  )
  const judged = withFront(screen, inquiry.front(invisible && new Set(invisible)))
  yield* amendLast(screen, judged)
  return judged
})
