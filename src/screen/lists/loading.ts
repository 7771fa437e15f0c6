// How a list shows that rows are on their way.
import { bottom, centre, intersect, type Rect } from "../geometry.ts"
import type { Direction } from "../motion.ts"
import type { Screen } from "../screen.ts"
import { closest, isControl, isWithin, type ScreenNode } from "../tree/node.ts"
import { along } from "./axis.ts"
import type { List } from "./list.ts"
import type { Judged } from "./roles.ts"
import { saysLoading } from "./wording.ts"

/** Apps give the grey shapes that stand in for rows an identifier, and sometimes dummy texts. */
export const isSkeleton = ({ name, label }: ScreenNode): boolean => name !== label && /skeleton|shimmer/i.test(name)

const isSign = (node: ScreenNode): boolean => {
  const { type, value, label, name } = node
  // A spinner that has stopped has the value 0, and a bar that is full has finished.
  if (type === "ActivityIndicator") return value !== "0"
  if (type === "ProgressIndicator") return !/^100\s?%$/.test(value)
  const isNamed = name !== label && !isControl(node) && /spinner|loading[-_ ]?(?:indicator|view|footer|more)/i.test(name)
  return isNamed || isSkeleton(node) || saysLoading(label)
}

/** Whatever on screen could mean that content is on its way: a spinner, a progress bar, a word or a skeleton. */
export const loadingSigns = ({ tree, layout }: Screen): ReadonlyArray<ScreenNode> =>
  tree.nodes.filter(
    (node) =>
      layout.place(node).box !== undefined &&
      node.visible !== false &&
      isSign(node) &&
      closest(node, ({ type }) => type === "StatusBar") === undefined
  )

/** Where a list is waiting for rows. */
export interface Loading {
  readonly head: boolean
  readonly foot: boolean
  /** Between rows, or over so much of the screen that too few rows are left to join pages by. */
  readonly within: boolean
  /** Part of what a finger can reach stands empty before a row. Dragging on would leave that behind. */
  readonly leavesHole: boolean
}

/** A progress bar further than this from the first row measures something else, such as storage. */
const NEAR = 60

/** A sign outside the list is about it, unless it is in another list, or is a bar that has controls, as a player's has. */
const isAbout = ({ layout }: Screen, list: List, sign: ScreenNode): boolean =>
  layout.place(sign).scroller === undefined &&
  (sign.type !== "ProgressIndicator" ||
    (centre(sign.rect).y > centre(list.frame).y && layout.place(sign).layer === 0 && !sign.parent?.children.some(isControl)))

export const loadingOf = (screen: Screen, list: List, direction: Direction, blocks: ReadonlyArray<Judged>): Loading => {
  const [frame, open] = [along(list.frame, direction), along(list.open, direction)]
  const rows = blocks.filter(({ role }) => role === "row")
  const [first, last] = [rows[0], rows.at(-1)]
  const owners = new Map(blocks.flatMap((block) => block.nodes.map((node) => [node, block] as const)))
  const signs = loadingSigns(screen).map((sign) => {
    const owner = closest(sign, (node) => owners.has(node))
    return { sign, block: owner && owners.get(owner), isInside: list.scroller === undefined || isWithin(sign, list.scroller) }
  })
  const inRows = new Set(signs.flatMap(({ block }) => (block?.role === "row" ? [block] : [])))
  const isBefore = (rect: Rect): boolean => first === undefined || centre(rect).y < centre(first.rect).y + 1
  const isAfter = (rect: Rect): boolean => last === undefined || centre(rect).y > centre(last.rect).y - 1
  const marks = signs.flatMap(({ sign, block, isInside }) => {
    const rect = along(sign.rect, direction)
    const isBare = block === undefined || block.words.every(({ node }) => node === sign) || block.role === "hole"
    if (!isInside || intersect(rect, frame) === undefined) return []
    if (
      sign.type === "ProgressIndicator" &&
      isBefore(rect) &&
      first !== undefined &&
      (!isBare || first.rect.y - bottom(rect) > NEAR)
    )
      return []
    // A row's own spinner or bar is about that row. Alone, in a row at an end that says little else, it is about the list.
    if (block?.role === "row" && (inRows.size > 1 || block.words.length > 1 || (block !== first && block !== last))) return []
    return isBare || isBefore(rect) || isAfter(rect) ? [block?.role === "row" ? block.rect : rect] : []
  })
  const blanks = blocks.filter(({ role }) => role === "hole")
  const holes = [...marks, ...blanks.map(({ rect }) => rect).filter((rect) => intersect(rect, frame) !== undefined)]
  const inReach = holes.filter((rect) => intersect({ ...rect, x: open.x }, open) !== undefined)
  const everywhere = signs.some(({ sign, isInside }) => !isInside && isAbout(screen, list, sign))
  const crowds = inReach.filter((rect) => isAfter(rect) && rect.y < centre(open).y).length > 0 && inReach.length > 1
  return {
    head: everywhere || holes.some(isBefore),
    foot: everywhere || holes.some(isAfter),
    within:
      crowds ||
      inReach.some((rect) => !isBefore(rect) && !isAfter(rect)) ||
      (first === undefined && (everywhere || holes.length > 0)),
    leavesHole: inReach.some((rect) => !isAfter(rect))
  }
}
