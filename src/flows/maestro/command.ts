// What the table of Maestro's commands is made of.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type { ToolError } from "../../core/errors.ts"
import type { Selector } from "../../screen/match/match.ts"
import { goesByPlace } from "../../screen/match/query.ts"
import type { Condition } from "../../steps/condition.ts"
import type { Access, Finished, Work } from "../../steps/plan.ts"
import type { FlowFile } from "../file/files.ts"
import { type FlowNode, type FlowStep, type Place, stepAt } from "../file/nodes.ts"
import { check } from "../file/steps.ts"
import type { Script } from "../script/script.ts"
import type { Fields } from "./fields.ts"

/** A command that is being turned into steps. */
export interface Given {
  readonly fields: Fields
  readonly place: Place
  readonly file: FlowFile
  readonly optional: boolean
  /** It is missing while the flow is checked, when no step is run. */
  readonly script: Script | undefined
}

export interface Command {
  /** The field that a lone value is. */
  readonly lone?: string
  /** Its `appId` is the header's, unless it has one. */
  readonly usesApp?: boolean
  /** It leaves a value for later steps, so a flow with it cannot start part of the way through. */
  readonly leavesValue?: boolean
  readonly steps: (given: Given) => ReadonlyArray<FlowNode>
}

export type Commands = Readonly<Record<string, Command>>

/** Maestro's timeouts, in seconds. */
export const SECONDS = { lookup: 17, optional: 7 }

/** The longest that a flow can ask to wait, in milliseconds. */
export const MAX_MILLIS = 3_600_000

/** The parts of a step that waits for a condition. Maestro never searches a list for a target. */
export const awaiting = (awaits: Condition & { readonly selector: Selector }, timeout: number): Partial<FlowStep> => ({
  traits: { awaits },
  timeout,
  sinceAction: true,
  scrolls: awaits.selector.query !== undefined && goesByPlace(awaits.selector.query) ? "never" : "to_match"
})

export const lookupSeconds = ({ optional }: Given): number => (optional ? SECONDS.optional : SECONDS.lookup)

/** The parts of a step that does some work, for which no tool has the arguments. */
export const doing = (access: Access, work: Work<unknown, ToolError>): Partial<FlowStep> => ({
  plan: { access, run: Effect.as(work, { result: {} } satisfies Finished) }
})

/** A step that is a call of one of our tools. `part` names it where a command makes several. */
export const toolStep = (
  { fields, place }: Given,
  kind: string,
  args: Record<string, unknown>,
  part?: string
): ReadonlyArray<FlowStep> =>
  Either.match(check(kind, args, ["its"]), {
    onLeft: ({ message }) => {
      const unset = Object.values(args).some((value) => typeof value === "string" && value.includes("undefined"))
      fields.refuse(
        `cannot be done: ${message
          .replace(/^its /, "it ")
          .replace(/^its\./, "its ")
          .slice(0, -1)}${unset ? ". A variable in it is not set: give it with -e" : ""}`
      )
      return []
    },
    onRight: (checked) => [stepAt(place, kind, { ...checked, ...(part && { summary: `${place.summary} (${part})` }) })]
  })

/** For a command that is left out, with a warning before the flow's first step. */
export const omitted = ({ fields, place }: Given, status: "skipped" | "warned", why: string): ReadonlyArray<FlowNode> => {
  fields.warn(`is skipped, since ${why}`)
  return [{ _tag: "Omitted", ...place, status, note: `Skipped, since ${why}.` }]
}

export const notOnIos = (given: Given): ReadonlyArray<FlowNode> => omitted(given, "skipped", "Maestro ignores it on iOS")

/** For a command that cannot be done. It stops the flow from starting, unless its author has said that it may fail. */
export const impossible = (given: Given, why: string): ReadonlyArray<FlowNode> =>
  given.optional
    ? omitted(given, "warned", why)
    : (given.fields.refuse(`cannot be done, since ${why}. Remove it, or give it optional: true`) ?? [])
