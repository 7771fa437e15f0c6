import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { InputContinuationExpired, type StateUnavailable } from "../../core/errors.ts"
import { SCREEN_FILES } from "../../store/artifacts.ts"
import { Store } from "../../store/store.ts"
import { honours, issueTicket, ticketFields } from "../continuation.ts"

const { name: FILE, millis: LIFETIME } = SCREEN_FILES.pendingList

const maybeText = Schema.optionalWith(Schema.String, { exact: true })

const Page = Schema.Array(
  Schema.Struct({
    key: Schema.String,
    y: Schema.Number,
    height: Schema.Number,
    data: Schema.Struct({
      type: Schema.String,
      label: maybeText,
      name: maybeText,
      value: maybeText,
      texts: Schema.Array(Schema.String),
      section: maybeText
    })
  })
)

const Joining = Schema.Struct({
  rows: Page,
  offset: Schema.Number,
  page: Page,
  gaps: Schema.Array(Schema.Number),
  fellShort: Schema.Boolean,
  doubt: Schema.optional(Schema.Struct({ offset: Schema.Number, full: Schema.Boolean, reach: Schema.Number })),
  measuring: Schema.optional(
    Schema.Struct({ last: Page, guesses: Schema.Array(Schema.Struct({ end: Schema.Number, at: Schema.Number })) })
  ),
  ended: Schema.Boolean
})

const Collection = Schema.Struct({
  /** The arguments of the call that began it. */
  input: Schema.Unknown,
  joining: Joining,
  startSeen: Schema.Boolean,
  /** How many pages have been read, and after how many to stop. */
  pages: Schema.Number,
  lastPage: Schema.Number,
  /** How many rows earlier calls have returned. */
  returned: Schema.Number,
  /** The name of the export, without its ending. */
  stem: Schema.String,
  page: Schema.Struct({ app: Schema.String, title: Schema.String })
})

/** A list export as far as it has got. */
export type Collection = typeof Collection.Type

const Pending = Schema.Struct({ collection: Collection, ...ticketFields })

export const suspendCollection = (collection: Collection): Effect.Effect<string, StateUnavailable, Store> =>
  Effect.gen(function* () {
    const pending: typeof Pending.Type = { collection, ...(yield* issueTicket(LIFETIME)) }
    yield* (yield* Store).write(FILE, pending)
    return pending.token
  })

/** A token works once, in any process, and only while nothing else has been done to the phone. */
export const resumeCollection = (token: string): Effect.Effect<Collection, InputContinuationExpired | StateUnavailable, Store> =>
  Effect.gen(function* () {
    const files = yield* Store
    const pending = yield* files.read(FILE, Pending)
    if (pending?.token === token) yield* files.remove(FILE)
    if (pending !== undefined && (yield* honours(pending, token))) return pending.collection
    return yield* new InputContinuationExpired("The token is wrong or has expired, or another action came between.", {
      reason: "token_or_action_changed"
    })
  })
