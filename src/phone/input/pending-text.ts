import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { InputContinuationExpired, type ReadError } from "../../core/errors.ts"
import { SCREEN_FILES } from "../../store/artifacts.ts"
import { Store } from "../../store/store.ts"
import { Session } from "../../wda/session.ts"
import { honours, issueTicket, ticketFields } from "../continuation.ts"
import { foregroundApp } from "../read/viewport.ts"
import { focusedElement } from "../target/lookup.ts"
import type { PhoneContext } from "../conversation.ts"
import { TypedField } from "./read-back.ts"

const { name: FILE, millis: LIFETIME } = SCREEN_FILES.pendingText

const Typing = Schema.Struct({
  /** The arguments of the call that began it. */
  input: Schema.Unknown,
  /** How many chunks have been typed. */
  chunks: Schema.Number,
  /** What the field held before, when the text is appended and has to be read back. */
  oldText: Schema.String,
  field: TypedField
})

export type Typing = typeof Typing.Type

const Pending = Schema.Struct({ typing: Typing, session: Schema.Unknown, app: Schema.String, ...ticketFields })

/** Keeps unfinished typing for any process to go on with. The file is private, and is deleted when used or expired. */
export const suspendTyping = (typing: Typing): Effect.Effect<string, ReadError, PhoneContext> =>
  Effect.gen(function* () {
    const pending: typeof Pending.Type = {
      typing,
      app: yield* foregroundApp,
      session: (yield* Session).id,
      ...(yield* issueTicket(LIFETIME))
    }
    yield* (yield* Store).write(FILE, pending)
    return pending.token
  })

const expired = (reason: string, why: string, details = {}): InputContinuationExpired =>
  new InputContinuationExpired(`The rest of the text was discarded, because ${why}.`, { reason, ...details })

/** A token works once, and only while the same field has the focus and nothing else has been done to the phone. */
export const resumeTyping = (token: string): Effect.Effect<Typing, InputContinuationExpired | ReadError, PhoneContext> =>
  Effect.gen(function* () {
    const files = yield* Store
    const pending = yield* files.read(FILE, Pending)
    yield* files.remove(FILE)
    if (pending === undefined || !(yield* honours(pending, token))) {
      return yield* expired("token_or_action_changed", "the token is wrong or has expired, or another action came between")
    }
    const [app, focus] = yield* Effect.mapError(Effect.all([foregroundApp, focusedElement]), ({ code }) =>
      expired("context_unavailable", "the phone could not be asked what has the focus", { cause: { code } })
    )
    if (pending.session !== (yield* Session).id) return yield* expired("session_changed", "WebDriverAgent has a new session")
    if (app !== pending.app) return yield* expired("app_changed", "another app is in front")
    return focus?.id === pending.typing.field.id
      ? pending.typing
      : yield* expired("focus_changed", "the field no longer has the focus")
  })
