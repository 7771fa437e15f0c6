// The questions that a host asks in the talk for one tool call.
import * as Schema from "effect/Schema"
import { Count, Flag, flags, List, maybe, maybeTexts, struct, Text, texts, Texts } from "../../core/shapes.ts"
import { Standing } from "../../store/files.ts"
import { WithCopies } from "../copies.ts"
import { Parcel } from "../parcels.ts"
import { Id, question } from "../wire/talk.ts"

export const Order = struct(() => ({
  /** `phone` is its name on the host, and `caller` what others are told of who has reserved it. */
  ...texts("phone", "tool", "caller"),
  input: Schema.Unknown,
  /** The files that `input` names. */
  parcels: List(Parcel),
  conversation: Id,
  /** The process that the conversation ends with. Commands at a shell have none. */
  holder: maybe(Id),
  /** The conversation has reserved this phone, and not released it. */
  reserved: Flag,
  /** Missing for a call that does not use the phone. */
  standing: maybe(Standing),
  /** How much of the call's time had gone when the host asked for it. */
  waitedMillis: Count
}))
export type Order = typeof Order.Type

export const WhichCall = question("which_call", Schema.Null, Order)

export const Progressed = question("progressed", Text, Schema.Null)

export const Outcome = struct(() => ({
  /** Its value has the reply's `result` and `error`. */
  reply: WithCopies,
  ...flags("ok", "wrote"),
  ...maybeTexts("picture", "mimeType"),
  exports: Texts,
  standing: maybe(Standing)
}))
export type Outcome = typeof Outcome.Type

export const Replied = question("replied", Outcome, Schema.Null)
