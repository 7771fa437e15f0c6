import type { Point, Rect } from "../../screen/geometry.ts"
import type { Selector } from "../../screen/match/match.ts"
import type { Query, Trait } from "../../screen/match/query.ts"
import type { Fields } from "./fields.ts"
import { patternOf } from "./patterns.ts"

/** A point within a frame, which is the screen's or an element's. */
export type Spot = (frame: Rect) => Point

const POINT = /^(\d+(?:\.\d+)?)\s*(%?)\s*,\s*(\d+(?:\.\d+)?)\s*(%?)$/

const parseSpot = (text: string): Spot | undefined => {
  const [, left, unit, top, otherUnit] = POINT.exec(text) ?? []
  const [x, y] = [Number(left), Number(top)]
  if (left === undefined || unit !== otherUnit || (unit === "%" && Math.max(x, y) > 100)) return undefined
  if (unit === "") return (frame) => ({ x: frame.x + x, y: frame.y + y })
  return shareOf(x / 100, y / 100)
}

/** The far edge itself is outside a frame, so a whole share stops a point short of it. */
export const shareOf =
  (across: number, down: number): Spot =>
  ({ x, y, width, height }) => ({ x: x + Math.min(width * across, width - 1), y: y + Math.min(height * down, height - 1) })

export const spotIn = (fields: Fields, name: string): Spot | undefined =>
  fields.parsed(name, 'a point, such as "50%,80%" or "120,400"', parseSpot)

const TRAITS: ReadonlyArray<Trait> = ["text", "long-text", "square"]

const parseTraits = (text: string): ReadonlyArray<Trait> | undefined => {
  const words = text.toLowerCase().replaceAll("_", "-").split(/\s+/)
  const traits = TRAITS.filter((trait) => words.includes(trait))
  return traits.length === new Set(words).size ? traits : undefined
}

const RELATED = ["above", "below", "leftOf", "rightOf", "childOf", "containsChild"] as const
const NAMING = [
  "text",
  "id",
  "enabled",
  "selected",
  "checked",
  "focused",
  "width",
  "height",
  "traits",
  "index",
  "containsDescendants",
  "css",
  ...RELATED
]

/** Maestro reads every selector with one class, so any can have the fields of a tap. */
const OF_A_TAP = [
  "optional",
  "label",
  "point",
  "repeat",
  "delay",
  "retryTapIfNoChange",
  "waitUntilVisible",
  "waitToSettleTimeoutMs"
]

export const hasSelector = (fields: Fields): boolean => NAMING.some((name) => fields.has(name))

const queryIn = (fields: Fields): Query => {
  if (!hasSelector(fields)) fields.lacks("needs a selector, such as a text or an id")
  if (fields.has("css")) fields.refuse("is for web pages in a browser, and cannot be used on a phone", "css")
  fields.ignore(...OF_A_TAP)
  const [text, id] = [fields.text("text"), fields.text("id")]
  const related = RELATED.map((name) => {
    const anchor = fields.child(name, "text")
    return [name, anchor && queryIn(anchor)] as const
  })
  const descendants = fields.list("containsDescendants", "text").map(queryIn)
  return {
    text: text === undefined ? undefined : patternOf(text),
    id: id === undefined ? undefined : patternOf(id),
    written: text ?? id,
    enabled: fields.flag("enabled"),
    selected: fields.flag("selected"),
    checked: fields.flag("checked"),
    focused: fields.flag("focused"),
    width: fields.number("width", 0, 100_000),
    height: fields.number("height", 0, 100_000),
    tolerance: fields.number("tolerance", 0, 100_000),
    traits: fields.parsed("traits", `some of ${TRAITS.join(", ")}`, parseTraits),
    index: fields.integer("index", -10_000, 10_000),
    containsDescendants: descendants.length > 0 ? descendants : undefined,
    ...Object.fromEntries(related)
  }
}

/** The selector that a command's own fields make. */
export const selectorOf = (fields: Fields): Selector => {
  const query = queryIn(fields)
  return { query, enabled: query.enabled }
}

/** The selector that is under one of a command's fields. */
export const selectorIn = (fields: Fields, name: string): Selector | undefined => {
  const inner = fields.child(name, "text")
  return inner && selectorOf(inner)
}
