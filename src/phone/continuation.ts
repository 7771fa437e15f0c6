// Typing and list exports that one call began, and that another finishes.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type * as Schema from "effect/Schema"
import { InputContinuationExpired, type StateUnavailable } from "../core/errors.ts"
import type { CallContext } from "../core/failure.ts"
import { randomHex } from "../core/ids.ts"
import { type Collection, PENDING_LIST, PENDING_TEXT, type StateFile, type Typing, UNFINISHED_MILLIS } from "../store/files.ts"
import { seal, unseal } from "../store/sealed.ts"
import { load, save, type Store } from "../store/store.ts"
import { foregroundApp } from "../wda/active-apps.ts"
import { readJournal } from "../wda/journal.ts"
import { sessionId } from "../wda/wda.ts"
import { isUnseenInput, UNSEEN } from "./input/unseen-input.ts"
import { focusedElement } from "./target/lookup.ts"

/** What is saved beside unfinished work, so that any process can tell whether it may go on with it. */
interface Ticket {
  readonly token: string
  readonly expires_at: number
  readonly writes: number
}

type PendingFile<Work, Encoded> = StateFile<Work | { readonly sealed: string } | undefined> & {
  readonly Work: Schema.Schema<Work, Encoded>
}

const suspend = Effect.fnUntraced(function* <Work, Encoded>(file: PendingFile<Work, Encoded>, work: Omit<Work, keyof Ticket>) {
  const expires_at = (yield* Clock.currentTimeMillis) + UNFINISHED_MILLIS
  const ticket: Ticket = { token: randomHex(12), expires_at, writes: (yield* readJournal).writes }
  return yield* Effect.as(save(file, { sealed: seal({ ...work, ...ticket }, ticket.token) }), ticket.token)
})

/** The work that this token was given for, if the file still holds it. */
const pendingFor = Effect.fnUntraced(function* <Work extends Ticket, Encoded>(file: PendingFile<Work, Encoded>, token: string) {
  const stored = yield* load(file)
  const work = stored !== undefined && "sealed" in stored ? unseal(file.Work, stored.sealed, token) : stored
  return work?.token === token ? work : undefined
})

/** A token is valid until it expires, and only while nothing else has been done to the phone. */
const isValid = Effect.fnUntraced(function* ({ expires_at, writes }: Ticket) {
  return expires_at > (yield* Clock.currentTimeMillis) && writes === (yield* readJournal).writes
})

export const suspendCollection = (collection: Collection): Effect.Effect<string, StateUnavailable, Store> =>
  suspend(PENDING_LIST, { collection })

/** A token works once, in any process, and only while nothing else has been done to the phone. */
export const resumeCollection = Effect.fnUntraced(function* (token: string) {
  const pending = yield* pendingFor(PENDING_LIST, token)
  if (pending !== undefined) yield* save(PENDING_LIST, undefined)
  if (pending !== undefined && (yield* isValid(pending))) return pending.collection
  return yield* new InputContinuationExpired("The token is wrong or has expired, or another action came between.", {
    reason: "token_or_action_changed"
  })
})

/** Keeps unfinished typing for any process to go on with. The file is deleted when used or expired. */
export const suspendTyping = Effect.fnUntraced(function* (typing: Typing) {
  return yield* suspend(PENDING_TEXT, { typing, app: yield* foregroundApp, session: yield* sessionId })
})

const expired = (reason: string, why: string, details: CallContext = {}): InputContinuationExpired =>
  new InputContinuationExpired(`The rest of the text was discarded, because ${why}.`, { reason, ...details })

/** A token works once, and only while the same field has the focus and nothing else has been done to the phone. */
export const resumeTyping = Effect.fnUntraced(function* (token: string) {
  const pending = yield* pendingFor(PENDING_TEXT, token)
  yield* save(PENDING_TEXT, undefined)
  if (pending === undefined || !(yield* isValid(pending))) {
    return yield* expired("token_or_action_changed", "the token is wrong or has expired, or another action came between")
  }
  const [app, focus] = yield* Effect.mapError(Effect.all([foregroundApp, focusedElement]), ({ code }) =>
    expired("context_unavailable", "the phone could not be asked what has the focus", { cause: { code } })
  )
  if (pending.session !== (yield* sessionId)) return yield* expired("session_changed", "WebDriverAgent has a new session")
  if (app !== pending.app) return yield* expired("app_changed", "another app is in front")
  const { typing } = pending
  const field = "field" in typing ? typing.field : { ...UNSEEN, id: typing.element }
  return (field.id === UNSEEN.id ? yield* isUnseenInput(focus) : focus?.id === field.id)
    ? { ...typing, field }
    : yield* expired("focus_changed", "the field no longer has the focus")
})
