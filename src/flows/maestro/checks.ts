// Maestro's assertions, waits and pictures.
import * as Effect from "effect/Effect"
import { PostconditionFailed } from "../../core/errors.ts"
import { poll } from "../../core/pace.ts"
import { stillPicture } from "../../phone/read/capture.ts"
import { QUIET_MILLIS } from "../../phone/read/quiet.ts"
import type { Selector } from "../../screen/match/match.ts"
import type { Plan } from "../../steps/plan.ts"
import { type FlowNode, stepAt } from "../file/nodes.ts"
import { compareScreenshot, saveScreenshot } from "../run/screenshots.ts"
import { isTruthy } from "../script/expressions.ts"
import {
  awaiting,
  type Command,
  type Commands,
  doing,
  type Given,
  impossible,
  lookupSeconds,
  MAX_MILLIS,
  SECONDS
} from "./command.ts"
import type { Fields } from "./fields.ts"
import { selectorIn, selectorOf } from "./selectors.ts"

export type Sight = { readonly want: "on_screen" | "off_screen"; readonly selector: Selector }

/** The conditions under `visible` and `notVisible`. */
export const sightsIn = (fields: Fields): ReadonlyArray<Sight> => {
  const [visible, notVisible] = [selectorIn(fields, "visible"), selectorIn(fields, "notVisible")]
  return [
    ...(visible ? [{ want: "on_screen", selector: visible } as const] : []),
    ...(notVisible ? [{ want: "off_screen", selector: notVisible } as const] : [])
  ]
}

const asserting = (want: Sight["want"]): Command => ({
  lone: "text",
  steps: ({ fields, place }) => [stepAt(place, "assert", awaiting({ want, selector: selectorOf(fields) }, SECONDS.lookup))]
})

const extendedWaitUntil: Command["steps"] = ({ fields, place }) => {
  const [sights, millis = SECONDS.lookup * 1000] = [sightsIn(fields), fields.number("timeout", 0, MAX_MILLIS)]
  if (sights.length === 0) fields.lacks("needs visible or notVisible")
  return sights.map((sight) => stepAt(place, "wait", awaiting(sight, millis / 1000)))
}

const assertTrue: Command["steps"] = ({ fields, place, script }) => {
  fields.require("condition")
  const value = fields.text("condition")
  if (script === undefined && value !== undefined && isTruthy(value) && !/^true$/i.test(value))
    fields.warn("is always true, since it is a text. An expression goes between ${ and }")
  const failure = Effect.suspend(() => new PostconditionFailed(`The condition is ${JSON.stringify(value)}, which is not true.`))
  return [stepAt(place, "assert", doing("none", isTruthy(value ?? "") ? Effect.void : failure))]
}

const waitForAnimationToEnd: Command["steps"] = ({ fields, place }) => {
  const forMillis = fields.number("timeout", 0, MAX_MILLIS) ?? 15_000
  const still = poll(() => stillPicture(Math.min(QUIET_MILLIS, forMillis)), { until: ({ settled }) => settled, forMillis })
  return [stepAt(place, "wait", doing("reads", still))]
}

const picturing = (given: Given, work: (path: string, cropOn: Selector | undefined) => Plan["run"]): ReadonlyArray<FlowNode> => {
  const { fields, place } = given
  fields.require("path")
  const selector = selectorIn(fields, "cropOn")
  const waits = selector && awaiting({ want: "on_screen", selector }, lookupSeconds(given))
  return [stepAt(place, "observe", { ...waits, plan: { access: "reads", run: work(fields.text("path") ?? "", selector) } })]
}

const inTheCloud = (lone?: string): Command => ({
  ...(lone && { lone }),
  steps: (given) => {
    given.fields.ignore(...given.fields.names())
    return impossible(given, "it needs the AI service of Maestro's cloud")
  }
})

export const CHECKS: Commands = {
  assertVisible: asserting("on_screen"),
  assertNotVisible: asserting("off_screen"),
  extendedWaitUntil: { steps: extendedWaitUntil },
  assertTrue: { lone: "condition", steps: assertTrue },
  waitForAnimationToEnd: { lone: "timeout", steps: waitForAnimationToEnd },
  takeScreenshot: { lone: "path", steps: (given) => picturing(given, saveScreenshot) },
  assertScreenshot: {
    lone: "path",
    steps: (given) => {
      const least = given.fields.number("thresholdPercentage", 0, 100) ?? 95
      return picturing(given, (path, cropOn) => compareScreenshot([given.file.beside(path), path], least, cropOn))
    }
  },
  assertWithAI: inTheCloud("assertion"),
  assertNoDefectsWithAI: inTheCloud(),
  extractTextWithAI: inTheCloud("query")
}
