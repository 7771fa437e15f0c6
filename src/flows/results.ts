// What `pua_flow` gives. Steps count from 0.
import * as Schema from "effect/Schema"
import { Count, Flag, List, maybe, Observation, struct, Text, Texts, texts } from "../core/shapes.ts"
import { StepFailure } from "../steps/sequence.ts"

export const FlowResult = struct(() => ({
  flow: Text,
  complete: Flag,
  /** How many steps this run has finished or skipped. */
  completed_steps: Count,
  total_steps: Count,
  /** The optional steps whose target did not appear. */
  skipped: maybe(List(Count)),
  /** What was not done as it is written, and the failures of Maestro's optional commands. */
  warnings: maybe(Texts),
  /** What the steps that read something gave: a list, an alert or the clipboard. */
  outputs: maybe(List(Schema.Struct({ step: Count }, { key: Text, value: Schema.Unknown }))),
  stopped_at: maybe(Count),
  /** That step in words, and its line in the file. */
  step: maybe(Text),
  line: maybe(Count),
  /** The subflow that the line is in, if it is in one. */
  file: maybe(Text),
  /** `time_budget`, `input_continues`, `submission_requires_verification`, or an error code. */
  stop_reason: maybe(Text),
  /** Where to go on. It is never a step whose action may have been sent, and is missing if no step is left or none will do. */
  from_step: maybe(Count),
  next_step: maybe(Text),
  continue_token: maybe(Text),
  /** The lines that read most like the step's target. */
  nearest: maybe(Texts),
  error: maybe(StepFailure),
  /** The screen at the end, where it could be read. */
  observation: maybe(Observation)
}))

/** How a replay ended. A step that fails is part of it, so that the steps before are not lost. */
export type FlowResult = typeof FlowResult.Type

export const SavedFlow = struct(() => ({
  ...texts("name", "path"),
  steps: Count,
  /** Each step in a few words, after its number. */
  lines: Texts,
  /** Each parameter's default: what was typed or set. */
  params: Schema.Record({ key: Text, value: Text }),
  /** How many steps since the last save were not taken, and then the latest jobs among them. */
  left_out: maybe(Texts),
  /** Where the different flow that had this name has been kept. */
  previous: maybe(Text),
  warnings: maybe(Texts)
}))

/** What `saveFlow` wrote. */
export type SavedFlow = typeof SavedFlow.Type

const ListedFlow = struct(() => ({
  ...texts("name", "path"),
  description: maybe(Text),
  steps: maybe(Count),
  params: maybe(Schema.Record({ key: Text, value: Schema.NullOr(Text) })),
  /** A flow with secrets runs only under `iphone-use run`. */
  secrets: maybe(Texts),
  /** Why it cannot run. */
  broken: maybe(Text)
}))

/** A saved flow, as a list shows it. */
export type ListedFlow = typeof ListedFlow.Type

export const ShownFlow = struct(() => ({
  ...ListedFlow.fields(),
  /** Each step in a few words, after its number. */
  lines: Texts,
  /** After `omit`: the steps that went, and where the flow that had them has been kept. */
  left_out: maybe(Texts),
  previous: maybe(Text),
  warnings: maybe(Texts)
}))

/** A saved flow with its steps. */
export type ShownFlow = typeof ShownFlow.Type

export const FlowList = struct(() => ({
  folder: Text,
  /** What `pua_flow` has cut from the list, and how to get it. */
  truncated: maybe(Text),
  flows: List(ListedFlow)
}))

/** The saved flows, and where they are kept. */
export type FlowList = typeof FlowList.Type
