import { centre, contains, encloses, intersect, padded, partsClearOf, type Point, type Rect, right } from "../geometry.ts"
import { coversOver, type Layout, modalOver } from "./layout.ts"
import { marginsOver, touchablePart } from "./margins.ts"
import { descendants, isControl, isSwitch, isWithin, type ScreenNode } from "../tree/node.ts"
import { lastLineOf } from "./wrapped.ts"
import type { Screen } from "../screen.ts"
import { isRightToLeft } from "../text.ts"

/** A strip any thinner than this is too close to whatever covers the rest. */
const MIN_STRIP = 8
const SWITCH_WIDTH = 52
const SWITCH_MARGIN = 20

/** The node that takes the touch. A row-wide switch holds the small one that a finger can move. */
export const touchedNode = (node: ScreenNode): ScreenNode =>
  isSwitch(node) ? (descendants(node).findLast(isSwitch) ?? node) : node

/** Where the control is drawn in a switch that spans its row and has no smaller one inside. */
const knobOf = (node: ScreenNode): Rect | undefined => {
  const { rect } = node
  if (node.type !== "Switch" || rect.width <= SWITCH_WIDTH * 2) return undefined
  const caption = descendants(node).find((each) => each.type === "StaticText")
  const mirrored = caption === undefined ? isRightToLeft(node.label) : caption.rect.x - rect.x > right(rect) - right(caption.rect)
  return { ...rect, x: mirrored ? rect.x + SWITCH_MARGIN : right(rect) - SWITCH_MARGIN - SWITCH_WIDTH, width: SWITCH_WIDTH }
}

interface Rivals {
  /** Other controls, inside the node or across it. A touch there could press them. */
  readonly controls: ReadonlyArray<ScreenNode>
  /** Whatever else lies across it, and may take a touch or not. */
  readonly others: ReadonlyArray<ScreenNode>
}

/** What lies on a part of `region`, and is not the node itself. What lies on all of it is left to the phone's hit test. */
export const rivalsOf = ({ layout, tree, lineOf }: Screen, node: ScreenNode, region: Rect): Rivals => {
  const [controls, others] = [new Array<ScreenNode>(), new Array<ScreenNode>()]
  const [line, own] = [lineOf(node), layout.place(node)]
  for (const other of tree.nodes) {
    const { box, layer } = layout.place(other)
    if (box === undefined || intersect(box, region) === undefined || encloses(box, region) || layer < own.layer) continue
    if (isWithin(node, other) || other.visible === false || liesUnder(layout, other, node)) continue
    const isOwn =
      line !== undefined && lineOf(other) === line && (!isControl(other) || (other.type === node.type && !isSwitch(other)))
    if (isOwn) continue
    if (isControl(other) && other.enabled)
      (lastLineOf(other) !== undefined || grazes(box, region) ? others : controls).push(other)
    else if (!isWithin(other, node) && (other.order > node.order || other.type === "StaticText")) others.push(other)
  }
  return { controls, others }
}

/** Frames are rounded outwards, so neighbours overlap by a point. */
const grazes = (box: Rect, region: Rect): boolean => intersect(padded(box, -2), region) === undefined

/** Whether a node is known to lie under the view that `top` is in. */
const liesUnder = (layout: Layout, node: ScreenNode, top: ScreenNode): boolean =>
  coversOver(layout, node).some((cover) => cover.over !== undefined && isWithin(top, cover.node))

const isRoomy = (part: Rect | undefined, whole: Rect): part is Rect =>
  part !== undefined && part.width >= Math.min(MIN_STRIP, whole.width) && part.height >= Math.min(MIN_STRIP, whole.height)

/** A wide SwiftUI row takes taps only where it draws something, so one with a blank middle is touched on its first text. */
const wordsIn = ({ layout }: Screen, node: ScreenNode, middle: Point): Rect | undefined => {
  const isWideRow = (node.type === "Button" || node.type === "Cell") && node.rect.width >= layout.viewport.width * 0.8
  if (!isWideRow && node.type !== "Link") return undefined
  const drawn = descendants(node).filter((each) => each.children.length === 0 && each.type !== "Other")
  if (drawn.some((each) => contains(each.rect, middle))) return undefined
  return drawn.find((each) => each.type === "StaticText" && each.visible !== false && encloses(node.rect, each.rect))?.rect
}

export type Aim = { readonly point: Point } | { readonly coveredBy: string }

export const LIST_EDGE = "the edge of its list"

/** Picks the point to touch: the centre if that is clear, or else the middle of a part that is. */
export const aimAt = (screen: Screen, node: ScreenNode): Aim => {
  const { layout } = screen
  const modal = modalOver(layout, node)
  if (screen.systemAlert !== undefined) return { coveredBy: "Alert" }
  if (modal !== undefined) return { coveredBy: layout.covers.find((cover) => cover.node === modal)?.kind ?? modal.type }
  const whole = knobOf(node) ?? lastLineOf(node) ?? node.rect
  const open = touchablePart(layout, node, whole)
  if (!isRoomy(open, whole)) {
    const [cover] = [...coversOver(layout, node), ...marginsOver(layout, node)]
    return { coveredBy: cover?.kind ?? (intersect(layout.place(node).box, layout.statusBand) ? "StatusBar" : LIST_EDGE) }
  }
  const middle = centre(whole)
  const finger = padded({ ...middle, width: 0, height: 0 }, Math.min(MIN_STRIP, whole.width, whole.height) / 2)
  const point = encloses(open, finger) ? middle : centre(open)
  const { controls, others } = rivalsOf(screen, node, open)
  const words = intersect(wordsIn(screen, node, point), open)
  const clearOfAll = (rivals: ReadonlyArray<ScreenNode>): Point | undefined => {
    const boxes = rivals.flatMap((rival) => layout.place(rival).box ?? [])
    const liked = [...(isRoomy(words, whole) ? [centre(words)] : []), point]
    const free = liked.find((each) => !boxes.some((box) => contains(box, each)))
    return (
      free ??
      partsClearOf(open, boxes)
        .filter((part) => isRoomy(part, whole))
        .map(centre)[0]
    )
  }
  // A row that is filled by its only control stands for that control.
  const isFilled = controls.length === 1 && controls.every((control) => isWithin(control, node))
  const clear = clearOfAll([...controls, ...others]) ?? clearOfAll(controls) ?? (isFilled ? point : undefined)
  return clear === undefined ? { coveredBy: "another control" } : { point: clear }
}
