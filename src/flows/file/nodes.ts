// What both formats are read into, and what a replay walks.
import type * as Effect from "effect/Effect"
import type { Selector } from "../../screen/match/match.ts"
import type { Condition } from "../../steps/condition.ts"
import type { InFlow, Plan } from "../../steps/plan.ts"
import type { Script, ScriptError } from "../script/script.ts"

/** Where something is written, and what it says. */
export interface Place {
  readonly line: number
  /** Set in a subflow. */
  readonly file?: string | undefined
  /** In a few words. A secret is there by its name. */
  readonly summary: string
}

export interface Waiting {
  /** Seconds. */
  readonly timeout: number
  /** The timeout began with the last action, as Maestro's do. */
  readonly sinceAction?: boolean
}

/** A step that has been checked, with its values filled in. */
export interface FlowStep extends Place, Waiting {
  readonly _tag: "Step"
  readonly kind: string
  /** It is skipped if its target is absent. */
  readonly optional: boolean
  /** It types a secret. */
  readonly secret: boolean
  readonly traits: InFlow
  /** The call that it makes, unless waiting is all that it does. */
  readonly plan: Pick<Plan, "access" | "run" | "input"> | undefined
  /** What has to be seen afterwards. The replay looks for it, since it may have to be scrolled to. */
  readonly expect: Selector | undefined
  /** By default a list is searched for its target. `to_match` scrolls only to one that is in the tree. */
  readonly scrolls?: "to_match" | "never"
  /** Set as it runs: the blocks around it, outermost first. */
  readonly within?: ReadonlyArray<string>
}

/** A value that can depend on what scripts have done, and so is worked out only when it is needed. */
export type Late<A> = (script: Script) => Effect.Effect<A, ScriptError>

/** A `when` or a `while`. It is met if it `holds` and all of its `sights` come true in time. */
export interface Test {
  readonly holds: boolean
  readonly sights: ReadonlyArray<Waiting & { readonly condition: Condition }>
}

/** What lies around a list of steps. */
export interface Frame {
  /** Variables that last until its end. */
  readonly env?: Late<Readonly<Record<string, string>>> | undefined
  readonly before?: FlowNode | undefined
  /** Runs after a failure too. */
  readonly after?: FlowNode | undefined
}

export interface Block extends Place, Frame {
  readonly _tag: "Block"
  readonly steps: ReadonlyArray<FlowNode>
  readonly when?: Late<Test> | undefined
  /** Its `when` goes by a variable, so it may be meant for another kind of phone. */
  readonly isSwitched?: boolean
  /** Without `times`, it goes on for as long as `while` is met. */
  readonly repeat?: { readonly times: Late<number | undefined>; readonly while?: Late<Test> | undefined } | undefined
  /** How often it begins again after a wrong screen. */
  readonly retries?: Late<number> | undefined
  /** A wrong screen ends it with a warning. */
  readonly optional?: boolean
  /** What reports put before each of its steps, if that is not its summary. */
  readonly heading?: string
  /** It only wraps a step, so reports do not name it. */
  readonly unnamed?: boolean
}

/** A command whose steps are made just before they run. `sample` has them with stand-ins for what scripts will give. */
export interface Deferred extends Place {
  readonly _tag: "Deferred"
  readonly sample: ReadonlyArray<FlowNode>
  readonly steps: Late<ReadonlyArray<FlowNode>>
}

/** A command that is not carried out, and why. */
export interface Omitted extends Place {
  readonly _tag: "Omitted"
  readonly status: "skipped" | "warned"
  readonly note: string
}

export type FlowNode = FlowStep | Block | Deferred | Omitted

/** A step with nothing but what is given. */
export const stepAt = ({ line, file, summary }: Place, kind: string, given: Partial<FlowStep> = {}): FlowStep => ({
  _tag: "Step",
  line,
  file,
  summary,
  kind,
  optional: false,
  timeout: 0,
  secret: false,
  traits: {},
  plan: undefined,
  expect: undefined,
  ...given
})

/** Every step that could run, but for those that may fail, or that a variable switches on. */
export const requiredSteps = (node: FlowNode | undefined): ReadonlyArray<FlowStep> => {
  if (node?._tag === "Step") return [node]
  if (node?._tag === "Deferred") return node.sample.flatMap(requiredSteps)
  return node?._tag === "Block" && !node.optional && !node.isSwitched
    ? [node.before, ...node.steps, node.after].flatMap(requiredSteps)
    : []
}
