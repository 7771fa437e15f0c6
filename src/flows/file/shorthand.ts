// The short ways of writing a step, each turned into the long one before it is checked.
import * as Predicate from "effect/Predicate"
import type { JsonSchema } from "../../tools/json-schema.ts"

type Fields = Record<string, unknown>

/** The argument that a step's lone text is. For any other step with a selector, it is the selector's label. */
export const LONE_TEXT: Readonly<Record<string, string>> = {
  launch_app: "bundle_id",
  type_text: "text",
  swipe: "direction",
  press_button: "name",
  alert: "button",
  device: "action",
  gesture: "kind",
  screenshot: "path",
  run_flow: "file"
}

/** These belong beside a step, and are taken from among its arguments too. */
export const BESIDE = ["optional", "timeout"]

const split = (fields: Fields, moves: (name: string) => boolean): readonly [kept: Fields, moved: Fields] => {
  const part = (wanted: boolean): Fields => Object.fromEntries(Object.entries(fields).filter(([name]) => moves(name) === wanted))
  return [part(false), part(true)]
}

/** A step's arguments in full, and whatever was among them that belongs beside the step. */
export const longhand = (
  kind: string,
  given: unknown,
  { properties = {} }: JsonSchema
): readonly [args: unknown, beside: Fields] => {
  const lone = LONE_TEXT[kind] ?? ("selector" in properties ? "selector" : undefined)
  if (typeof given === "string" && lone !== undefined) return [{ [lone]: given }, {}]
  if (!Predicate.isRecord(given)) return [given, {}]
  const [args, beside] = split(given, (name) => BESIDE.includes(name))
  const ofSelector = properties.selector?.properties ?? {}
  const hasOne = ["selector", "visible", "not_visible"].some((name) => name in args)
  const [own, selector] = split(args, (name) => !hasOne && Object.hasOwn(ofSelector, name) && !Object.hasOwn(properties, name))
  return [Object.keys(selector).length === 0 ? own : { selector, ...own }, beside]
}
