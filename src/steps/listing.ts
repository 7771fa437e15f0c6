// What the preview is told of a step. It goes to disk, so it names only what was acted on: never a key, or a text that was read.
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import { Redaction } from "../core/call.ts"
import type { ToolError } from "../core/errors.ts"
import { noteStep, type StepSummary } from "../owner/activity.ts"
import type { Meaning, Resolved } from "../phone/target/meaning.ts"
import { centre } from "../screen/geometry.ts"
import { mayBeOnKey } from "../screen/secrets/keys.ts"
import { partsOf } from "../screen/text.ts"
import { isControl, isField, type ScreenNode } from "../screen/tree/node.ts"
import type { Plan, Work } from "./plan.ts"

export const resolvedAmong = (meanings: ReadonlyArray<Meaning>): ReadonlyArray<Resolved> =>
  meanings.filter((each) => "node" in each)

/** A wheel seldom has a label, but its value ends in its unit: "07 o’clock", "45 minutes". */
const wheelName = ({ value }: ScreenNode): string | undefined =>
  /^\d+\s*(\D{1,12})$/.exec(value)?.[1]?.replace(/^o['’]clock$/, "hour")

/** A control's name, or that of a row that navigates. A row's label often goes on to quote a message, so it is cut there. */
export const nameOf = ({ screen, node }: Resolved): string | undefined => {
  const line = screen.lineOf(node)
  if (line === undefined || !(isControl(line.node) || line.row?.navigates)) return undefined
  const { type, label, value, placeholder } = line.node
  if (isField(line.node)) return (label === value ? "" : label) || placeholder || undefined
  if (type === "PickerWheel" && label === "") return wheelName(line.node)
  return partsOf(line.texts[0]?.text.split("\n")[0] ?? "")[0] || undefined
}

/** A field or a row can have its middle under the keyboard, where no touch on it lands. */
const isKey = ({ screen, node }: Resolved): boolean =>
  !isField(node) && node.type !== "Cell" && node.type !== "MenuItem" && mayBeOnKey(screen, centre(node.rect))

/** The argument that says what a tool with several uses does. */
const USE_IN: Readonly<Record<string, string>> = {
  pua_gesture: "kind",
  pua_device: "action",
  pua_app: "action",
  pua_press_button: "name"
}

const TOUCHING = ["pua_tap", "pua_gesture", "pua_type_text", "pua_set_value"]

export const summaryOf = ({ tool, input }: Pick<Plan, "tool" | "input">, meanings: ReadonlyArray<Meaning>): StepSummary => {
  const args = Predicate.isRecord(input) ? input : {}
  const given = (name: string): string | undefined => (Predicate.isString(args[name]) ? args[name] : undefined)
  const [touched] = TOUCHING.includes(tool) && args.selector !== undefined ? resolvedAmong(meanings) : []
  if (touched !== undefined && isKey(touched)) return { tool: "pua_key" }
  const use = given(USE_IN[tool] ?? "")
  const answered = meanings.find((each) => "button" in each)?.button
  return {
    tool: use === undefined ? tool : `pua_${use}`,
    target:
      touched === undefined
        ? (answered ?? given("bundle_id") ?? (use === undefined ? given("name") : undefined))
        : nameOf(touched),
    value: tool === "pua_set_value" ? given("value") : tool === "pua_swipe" ? (given("direction") ?? "up") : undefined
  }
}

/** Lists a step in the preview as it ends: as `ok`, an error code or `cancelled`. */
export const listed = <A, E extends ToolError>(step: Work<A, E>, about: () => StepSummary, nested: boolean): Work<A, E> => {
  const ended = (outcome: string, hold?: string): Work<void> =>
    Effect.flatMap(Redaction, ({ mask }) => noteStep({ ...mask(about()), outcome, hold }, nested))
  return step.pipe(
    Effect.tapBoth({
      onSuccess: () => ended("ok"),
      onFailure: (error: ToolError) => ended(error.code, error._tag === "ApprovalRequired" ? error.hold?.id : undefined)
    }),
    Effect.onInterrupt(() => ended("cancelled"))
  )
}
