import { bottom, centre, frameOf, contains, intersect, type Point, type Rect, right } from "../../screen/geometry.ts"
import { isControl } from "../../screen/tree/node.ts"
import { COLOR } from "../ui/theme.ts"
import { box, type View } from "../ui/view.ts"
import { mainApp } from "./active.ts"
import { compose, type Screen } from "./compose.ts"
import type { Device } from "./device.ts"

/** A view in its place on the screen. */
export interface Element {
  readonly view: View
  readonly parent: Element | undefined
  readonly children: Array<Element>
  /** The same for as long as iOS would keep the same accessibility element. */
  readonly identity: string
  /** Rounded outwards, as WebDriverAgent reports it. A quirk may misplace it. */
  rect: Rect
  /** The part inside the screen and inside every list around it. */
  readonly shown: Rect | undefined
  readonly layer: number
  readonly ghost: boolean
  readonly floating: boolean
}

const outwards = (rect: Rect): Rect => {
  const [x, y] = [Math.floor(rect.x), Math.floor(rect.y)]
  return box(x, y, Math.ceil(right(rect)) - x, Math.ceil(bottom(rect)) - y)
}

/** The element itself, or else its nearest ancestor, that passes the test. */
export const nearest = (element: Element | undefined, test: (view: View) => unknown): Element | undefined =>
  element === undefined || test(element.view) ? element : nearest(element.parent, test)

export const subtree = (element: Element, found: Array<Element> = []): ReadonlyArray<Element> => {
  found.push(element)
  for (const child of element.children) subtree(child, found)
  return found
}

/** The labels of the static texts in an element. */
export const textsIn = (element: Element): ReadonlyArray<string> =>
  subtree(element).flatMap(({ view }) => (view.type === "StaticText" && view.label ? [view.label] : []))

const isInside = (inner: Element, outer: Element): boolean => nearest(inner, (view) => view === outer.view) !== undefined

/** Wrappers, decoration and scroll bars let touches through. */
const takesTouches = ({ ghost, view }: Element): boolean => {
  if (view.solid || view.onTap || isControl(view)) return true
  if (ghost || view.passesTouches || view.type === "Window") return false
  return view.type !== "Other" || (Boolean(view.label) && !view.label?.includes("scroll bar"))
}

/** The screen at one instant, with its own account of what lies on top of what. */
export class Scene {
  readonly screen: Screen
  readonly root: Element
  /** What is on the screen, from back to front. */
  readonly painted: ReadonlyArray<Element>
  private readonly order: ReadonlyMap<Element, number>
  private readonly solids: ReadonlyArray<Element>
  private readonly textNotHittable: boolean

  constructor(device: Device, bundleId = mainApp(device)) {
    const painted: Array<Element> = []
    const place = (view: View, parent: Element | undefined, identity: string, clip: Rect | undefined): Element => {
      const rect = outwards(view.rect)
      const element: Element = {
        view,
        parent,
        identity,
        rect,
        children: [],
        shown: intersect(rect, clip),
        layer: view.layer ?? parent?.layer ?? 0,
        ghost: Boolean(view.ghost || parent?.ghost),
        floating: Boolean(view.floating || parent?.floating)
      }
      if (element.shown !== undefined && view.visible !== false) painted.push(element)
      const twins = view.children && new Map<string, number>()
      for (const child of view.children ?? []) {
        const name = `${child.type} ${child.slot ?? child.key ?? ""}`
        const nth = twins?.get(name) ?? 0
        twins?.set(name, nth + 1)
        element.children.push(place(child, element, `${identity}/${name} ${nth}`, view.clips ? element.shown : clip))
      }
      return element
    }
    this.screen = compose(device, bundleId)
    this.root = place(this.screen.root, undefined, this.screen.bundleId, frameOf(device.frame))
    this.painted = painted.sort((a, b) => a.layer - b.layer)
    this.order = new Map(painted.map((element, index) => [element, index]))
    this.solids = painted.filter((element) => element.view.solid)
    this.textNotHittable = device.state.quirks.includes("textNotHittable")
  }

  /** What a finger at this point lands on. */
  hit(point: Point): Element | undefined {
    return this.painted.findLast(
      (element) => element.shown !== undefined && contains(element.shown, point) && takesTouches(element)
    )
  }

  /** Where XCTest would tap the element, if it believes it can. It overlooks floating bars. */
  hitPoint(element: Element): Point | undefined {
    return this.openPoint(element, (cover) => !cover.floating)
  }

  isHittable(element: Element): boolean {
    const isCaption = element.view.type === "StaticText" && nearest(element, ({ type }) => type === "Cell" || type === "Button")
    return !(this.textNotHittable && isCaption) && this.hitPoint(element) !== undefined
  }

  /** An element is still visible when dimmed, or under something that WebDriverAgent knows nothing of. */
  isVisible(element: Element): boolean {
    const isOpaque = ({ floating, ghost, view }: Element): boolean => view.look?.fill !== COLOR.dim && !(ghost && floating)
    return element.view.visible ?? this.openPoint(element, isOpaque) !== undefined
  }

  private openPoint(element: Element, counts: (cover: Element) => boolean): Point | undefined {
    const { shown } = element
    const order = this.order.get(element)
    if (shown === undefined || order === undefined) return undefined
    const covers = this.solids.filter(
      (cover) => (this.order.get(cover) ?? 0) > order && counts(cover) && !isInside(cover, element) && !isInside(element, cover)
    )
    const { x, y } = centre(shown)
    const probes = [
      { x, y },
      { x, y: shown.y + 1 },
      { x, y: bottom(shown) - 1 },
      { x: shown.x + 1, y },
      { x: right(shown) - 1, y }
    ]
    return probes.find((probe) => contains(shown, probe) && !covers.some((cover) => cover.shown && contains(cover.shown, probe)))
  }
}
