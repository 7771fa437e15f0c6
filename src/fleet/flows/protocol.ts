// The questions that a host asks in the talk for one chain of flows.
import * as Schema from "effect/Schema"
import { Crash } from "../../apps/results.ts"
import { Count, counts, Flag, flags, List, maybe, Observation, OneOf, Size, struct, Text, Texts } from "../../core/shapes.ts"
import { FlowResult } from "../../flows/results.ts"
import { TouchEvent } from "../../store/files.ts"
import { WithCopies } from "../copies.ts"
import { Parcel } from "../parcels.ts"
import { subject } from "../wire/broker.ts"
import { TaggedError } from "../wire/errors.ts"
import { Bytes, Id, question } from "../wire/talk.ts"

export const RUNS = subject("runs")

/** Tells hosts that a run has flows in its queue. `only` and `leftOut` have whole names of phones. */
export const Notice = struct(() => ({ run: Id, only: Texts, leftOut: Texts }))
export type Notice = typeof Notice.Type

export const mayUse = ({ only, leftOut }: Notice, phone: string): boolean =>
  (only.length === 0 || only.includes(phone)) && !leftOut.includes(phone)

const TextsByName = Schema.ReadonlyMap({ key: Text, value: Text })
const Variables = Schema.Record({ key: Text, value: Text })
const Exposure = struct(() => flags("hasSecrets", "typedHidden", "typedOpenly"))

export const Assignment = struct(() => ({
  flows: List(Schema.Struct({ path: Text, from: Count, texts: TextsByName, identities: TextsByName, located: TextsByName })),
  parcels: List(Parcel),
  build: maybe(Text),
  params: Variables,
  /** Only the variables that the flows read. */
  env: Variables,
  /** Those of the whole suite, since one flow can leave another's on the screen. */
  secrets: Texts,
  exposure: Exposure,
  ...flags("stopsAtFailure", "evidence", "mayResume"),
  ...counts("retries", "shard")
}))
export type Assignment = typeof Assignment.Type

/** Asked with the whole name of the phone, which the host has reserved. */
export const WhichFlows = question("which_flows", Text, Assignment)

const Shot = Schema.Union(Schema.Struct({ ...Size.fields(), jpeg: Bytes }), Schema.Struct({ leftOut: Text }))

const exactly = <A, I>(schema: Schema.Schema<A, I>) => Schema.optionalWith(schema, { exact: true })
const orMissing = <A, I>(schema: Schema.Schema<A, I>) =>
  Schema.optionalWith(Schema.UndefinedOr(schema), { default: () => undefined })

const Step = Schema.Struct({
  ...counts("step", "line", "millis"),
  summary: Text,
  within: maybe(Texts),
  status: OneOf("passed", "skipped", "warned", "stopped", "not_run"),
  note: maybe(Text),
  output: maybe(Schema.Object),
  evidence: maybe(
    Schema.Struct({ touched: exactly(Schema.Struct({ shot: Shot, marks: List(TouchEvent) })), after: Shot, diff: exactly(Texts) })
  )
})

/** It passes as its own JSON, which leaves out the nodes that only a program is given. */
const AsPrinted = Schema.declare(Schema.is(Observation))

export const Try = struct(() => ({
  verdict: OneOf("passed", "flaky", "failure", "error", "not_run"),
  millis: Count,
  steps: Schema.mutable(List(Step)),
  result: maybe(
    Schema.partial(Schema.Struct({ ...FlowResult.fields(), observation: maybe(AsPrinted), error: maybe(TaggedError) }))
  ),
  remains: maybe(
    Schema.Struct({
      shot: orMissing(Shot),
      log: Texts,
      crash: orMissing(Schema.Struct({ ...Crash.fields(), report: Text })),
      gaps: Texts,
      files: Schema.Struct({ screen: exactly(Text), log: exactly(Text), crash: exactly(Text) })
    })
  ),
  remedies: maybe(Texts)
}))

/** A try at the chain's flow of that number is about to begin. */
export const Begins = question("begins", Count, Schema.Null)
/** A step has ended, or begins if it is `not_run`. This is all that is known of a flow whose host is lost. */
export const Stepped = question("stepped", Step, Schema.Null)
/** Its value is a `Try`. */
export const Ended = question("ended", WithCopies, Schema.Null)
/** The phone is unfit for the run. The answer is whether another is left. */
export const Retires = question("retires", Schema.Null, Flag)

/** `moved` is set if nothing was sent, and says why the phone is left out. */
export const Finish = struct(() => ({ moved: maybe(Text), exposure: Exposure }))
export type Finish = typeof Finish.Type
export const Finished = question("finished", Finish, Schema.Null)

const orWhyNot = <A, I>(right: Schema.Schema<A, I>) => Schema.Either({ left: Text, right })

export const SavePicture = question("save_picture", Schema.Struct({ path: Text, png: Bytes }), orWhyNot(Text))
export const FindPicture = question("find_picture", Texts, orWhyNot(Schema.Struct({ path: Text, png: maybe(Bytes) })))
export const Request = question("request", List(Schema.Unknown), orWhyNot(Schema.Unknown))
