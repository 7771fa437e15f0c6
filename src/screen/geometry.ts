/** All coordinates are iPhone points, from the top left of the screen. */
export interface Point {
  readonly x: number
  readonly y: number
}

export interface Size {
  readonly width: number
  readonly height: number
}

export interface Rect extends Point, Size {}

export const NO_AREA: Rect = { x: 0, y: 0, width: 0, height: 0 }

export const right = (rect: Rect): number => rect.x + rect.width
export const bottom = (rect: Rect): number => rect.y + rect.height
export const area = (rect: Size): number => rect.width * rect.height
export const isWide = ({ width, height }: Size): boolean => width > height
export const centre = (rect: Rect): Point => ({ x: rect.x + rect.width / 2, y: rect.y + rect.height / 2 })
export const frameOf = (size: Size): Rect => ({ x: 0, y: 0, width: size.width, height: size.height })

export const sameSize = (a: Size, b: Size): boolean => a.width === b.width && a.height === b.height
export const sameRect = (a: Rect, b: Rect, tolerance = 0): boolean =>
  Math.max(Math.abs(a.x - b.x), Math.abs(a.y - b.y), Math.abs(a.width - b.width), Math.abs(a.height - b.height)) <= tolerance

export const contains = (rect: Rect, point: Point): boolean =>
  point.x >= rect.x && point.x < right(rect) && point.y >= rect.y && point.y < bottom(rect)

export const encloses = (outer: Rect, inner: Rect, tolerance = 0): boolean =>
  inner.x >= outer.x - tolerance &&
  inner.y >= outer.y - tolerance &&
  right(inner) <= right(outer) + tolerance &&
  bottom(inner) <= bottom(outer) + tolerance

/** The part that two rectangles share, if it has any area. */
export const intersect = (a: Rect | undefined, b: Rect | undefined): Rect | undefined => {
  if (a === undefined || b === undefined) return undefined
  const x = Math.max(a.x, b.x)
  const y = Math.max(a.y, b.y)
  const width = Math.min(right(a), right(b)) - x
  const height = Math.min(bottom(a), bottom(b)) - y
  return width > 0 && height > 0 ? { x, y, width, height } : undefined
}

/** The share of `rect` that lies in `other`, from 0 to 1. */
export const shareIn = (rect: Rect, other: Rect | undefined): number => {
  const part = intersect(rect, other)
  return part === undefined ? 0 : area(part) / area(rect)
}

export const moved = <Place extends Point>(place: Place, by: Point): Place => ({ ...place, x: place.x + by.x, y: place.y + by.y })

export const padded = ({ x, y, width, height }: Rect, by: number): Rect => ({
  x: x - by,
  y: y - by,
  width: width + 2 * by,
  height: height + 2 * by
})

/** The smallest rectangle on whole numbers that holds this one. */
export const outwards = (rect: Rect): Rect => {
  const [x, y] = [Math.floor(rect.x), Math.floor(rect.y)]
  return { x, y, width: Math.ceil(right(rect)) - x, height: Math.ceil(bottom(rect)) - y }
}

/** The smallest rectangle that holds both. */
export const union = (a: Rect, b: Rect): Rect => {
  const [x, y] = [Math.min(a.x, b.x), Math.min(a.y, b.y)]
  return { x, y, width: Math.max(right(a), right(b)) - x, height: Math.max(bottom(a), bottom(b)) - y }
}

/** What is left of `rect` around `hole`: up to four overlapping strips, each as large as it can be. */
const around = (rect: Rect, hole: Rect): ReadonlyArray<Rect> => {
  const cut = intersect(rect, hole)
  if (cut === undefined) return [rect]
  return [
    { ...rect, height: cut.y - rect.y },
    { ...rect, y: bottom(cut), height: bottom(rect) - bottom(cut) },
    { ...rect, width: cut.x - rect.x },
    { ...rect, x: right(cut), width: right(rect) - right(cut) }
  ].filter((strip) => strip.width > 0 && strip.height > 0)
}

const PARTS_KEPT = 12

/** Large rectangles inside `rect` that no hole touches, the largest first. Few are kept, so the cost is linear in holes. */
export const partsClearOf = (rect: Rect, holes: Iterable<Rect>): ReadonlyArray<Rect> => {
  let parts = [rect]
  for (const hole of holes) {
    if (!parts.some((part) => intersect(part, hole))) continue
    parts = parts
      .flatMap((part) => around(part, hole))
      .toSorted((a, b) => area(b) - area(a))
      .filter((part, at, all) => !all.slice(0, at).some((larger) => encloses(larger, part)))
      .slice(0, PARTS_KEPT)
  }
  return parts
}

export const clearOf = (rect: Rect, holes: Iterable<Rect>): Rect | undefined => partsClearOf(rect, holes)[0]

/** Halves go to the even neighbour, as in the Python plugin's output. */
export const round = (value: number): number => {
  const nearest = Math.round(value)
  return (Math.abs(value % 1) === 0.5 && nearest % 2 !== 0 ? nearest - 1 : nearest) + 0
}

export type RectTuple = readonly [x: number, y: number, width: number, height: number]

export const toTuple = (rect: Rect): RectTuple => [round(rect.x), round(rect.y), round(rect.width), round(rect.height)]

export const turned = ({ width, height }: Size): Size => ({ width: height, height: width })
