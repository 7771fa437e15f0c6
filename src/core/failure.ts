// How an error is made: from a tag, a code, and the names of its fields in one table of schemas.
import * as Data from "effect/Data"
import * as Schema from "effect/Schema"
import { Count, counts, flags, List, maybe, named, OneOf, Size, struct, Text, Texts, texts } from "./shapes.ts"
import * as Shapes from "./shapes.ts"

/** What a call adds to any error on its way out: how far it had got, and what to do next. */
const contextFields = () => ({
  ...flags("uncertain", "action_executed", "action_complete", "verification_required", "step_executed"),
  recovery: Shapes.Recovery,
  observation: Shapes.Observation,
  observation_error: Schema.Struct({ code: Text, message: Text }),
  category: OneOf("channel_runtime"),
  transport_error: OneOf("pua_timeout", "pua_unreachable", "pua_transport_error"),
  operation: OneOf("session_create", "session_settings", "snapshot_settings_apply", "snapshot_settings_restore"),
  ...flags("session_created", "session_available", "settings_applied", "settings_replayed", "session_read_retried"),
  ...flags("ready", "initialization_required", "home_foreground_verified"),
  ...counts("attempts", "swipes", "characters_confirmed", "characters_total"),
  max_swipes: Schema.NullOr(Count),
  ...texts("stop_reason", "continue_token"),
  cause: Schema.Struct({ code: Text, message: maybe(Text) }),
  next_steps: Texts
})

const ownFields = () => ({
  ...flags("ok", "runner_hung", "unreadable", "candidates_truncated", "foreground_verified", "secure_field"),
  ...flags("verified", "changed", "approved"),
  ...counts("status", "matches", "polls", "recorded_steps", "retry_after_seconds"),
  ...counts("expected_length", "actual_length", "first_difference"),
  ...texts("argument_path", "restart_command", "app", "covered_by", "requested_app", "value", "reason"),
  ...texts("file", "job_id", "log_path", "reserved_by", "reserved_until"),
  ...named(Texts)("unknown_fields", "allowed_fields", "nearest", "options", "reasons", "flows", "choices"),
  ...named(Texts)("searched_sources", "warnings", "lines"),
  devices: List(Schema.Union(Text, Schema.Object)),
  foreground_app: Schema.NullOr(Text),
  pause_reason: OneOf("device_locked", "authentication", "unknown"),
  paused_by: OneOf("tool", "person"),
  hold: Schema.Struct({ id: Text, app: Text, label: Text }),
  freshness_scope: OneOf("page", "region"),
  viewport: Schema.Struct({ ...Size.fields(), units: maybe(Text) }),
  target_rect: Shapes.RectTuple,
  tap_point: Shapes.Point,
  candidates: List(Shapes.DescribedElement),
  alert: Shapes.AlertText,
  region: Shapes.Rect,
  native_modals: List(Schema.Struct({ type: Text, label: Text, name: maybe(Text), rect: maybe(Shapes.RectTuple) })),
  collected: Shapes.AnyObject,
  service: Schema.Object,
  mistakes: List(Schema.Struct({ file: maybe(Text), line: Count, field: Text }))
})

type Types<Fields> = { readonly [Name in keyof Fields]: Schema.Schema.Type<Fields[Name]> }
type Maybe<Fields> = { readonly [Name in keyof Fields]?: Fields[Name] | undefined }
type Own = Types<ReturnType<typeof ownFields>>

export type CallContext = Maybe<Types<ReturnType<typeof contextFields>>>

/** Every field that some error has beside its `code` and `message`. */
export type Details = CallContext & Maybe<Own>

/** One of an error's own fields. With a question mark it can be missing. */
type Field = keyof Own | `${keyof Own}?`
type Stem<F> = F extends `${infer Name extends keyof Own}?` ? Name : never
type FieldsOf<F extends Field> = CallContext & Pick<Own, F & keyof Own> & Maybe<Pick<Own, Stem<F>>>

/** An error as MCP and the CLI print it. */
export interface WireError extends Details, Readonly<Record<string, unknown>> {
  readonly code: string
  readonly message: string
  readonly uncertain: boolean
  readonly action_executed: boolean
}

/** What every error has. Match on `_tag` in a program, and on `code` on the wire. */
export abstract class Failure extends Data.Error<{ readonly message: string }> {
  abstract readonly _tag: string
  abstract readonly code: string
  /** The error's fields, as they go on the wire. */
  declare readonly details: Details
  /** Whether the phone may have been changed in a way that nobody has seen. */
  declare readonly uncertain: boolean
  declare readonly action_executed: boolean

  constructor(message: string, details: Details = {}) {
    super({ message })
    Object.assign(this, { uncertain: false, action_executed: false }, details, { details })
  }

  /** False only when nothing that this call sent changed the phone. */
  get actionExecuted(): boolean {
    return this.action_executed
  }

  override toJSON(): WireError {
    return toWire(this)
  }
}

/** Flattens an error into what MCP and the CLI print. */
export const toWire = ({ code, message, uncertain, action_executed, details }: Failure): WireError =>
  Object.assign({ code, message, uncertain, action_executed }, details, { uncertain, action_executed })

/** The same error with more fields. */
export const withDetails = <E extends Pick<Failure, "message" | "details">>(
  error: E,
  more: CallContext | Partial<E["details"]>,
  message = error.message
): E => {
  const copy: E = Object.create(Object.getPrototypeOf(error), Object.getOwnPropertyDescriptors(error))
  return Object.assign(copy, more, { message, details: { ...error.details, ...more } })
}

/** An error's type. Other errors' fields are `undefined` in its `details`, so any field can be read without narrowing. */
export type FailureWith<Tag extends string, Code extends string, F extends Field> = Failure &
  FieldsOf<F> & {
    readonly _tag: Tag
    readonly code: Code
    readonly details: FieldsOf<F> & { readonly [Name in Exclude<keyof Own, F | Stem<F>>]?: undefined }
  }

export interface FailureClass<Tag extends string, Code extends string, F extends Field> {
  new (
    message: string,
    ...details: F & keyof Own extends never ? [details?: FieldsOf<F>] : [details: FieldsOf<F>]
  ): FailureWith<Tag, Code, F>
  readonly code: Code
  readonly fields: ReadonlyArray<F>
  /** The schema of `details`. */
  readonly Details: Schema.Schema<FieldsOf<F>>
}

export const failure = <Tag extends string, Code extends string, const F extends Field = never>(
  tag: Tag,
  code: Code,
  ...fields: ReadonlyArray<F>
): FailureClass<Tag, Code, F> =>
  class extends Failure {
    static readonly code = code
    static readonly fields = fields
    static readonly Details = struct(() => {
      const [context, own]: [Record<string, Schema.Schema.Any>, Record<string, Schema.Schema.Any>] = [
        contextFields(),
        ownFields()
      ]
      return Object.fromEntries(
        [...fields, ...Object.keys(context).map((name) => `${name}?`)].map((field) => {
          const name = field.replace("?", "")
          const schema = own[name] ?? context[name] ?? Schema.Never
          return [name, name === field ? schema : maybe(schema)]
        })
      )
    })
    override readonly name = tag
    readonly _tag = tag
    readonly code = code
  } as unknown as FailureClass<Tag, Code, F>

export const messageOf = (cause: unknown): string => (cause instanceof Error ? cause.message : String(cause))
