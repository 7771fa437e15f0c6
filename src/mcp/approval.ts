// Asks the owner about a held touch, through a form in their host. The lock is free meanwhile.
import {
  inputRequired,
  type InputRequiredResult,
  inputResponse,
  ProtocolError,
  ProtocolErrorCode
} from "@modelcontextprotocol/server"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { RequestedAt } from "../core/call.ts"
import { randomHex } from "../core/ids.ts"
import { loggedOr } from "../core/log.ts"
import { answerHold, REFUSED, refusalOf, waitingHolds, withdrawApproval } from "../owner/approvals.ts"
import { questionAbout } from "../owner/holds/question.ts"
import type { Reply } from "../runtime/line.ts"
import type { Hold } from "../store/files.ts"
import type { IPhoneService } from "../tools/iphone.ts"
import type { Asker } from "./request.ts"

/** Leaves time for the touch itself before the host gives up on the call. The hold goes on waiting afterwards. */
const ANSWER_BY_MILLIS = 42_000
const QUESTIONS_KEPT = 16

// A box that has to be ticked, since a host may accept an empty form without showing it to anyone.
const formFor = (hold: Hold) => ({
  message: questionAbout(hold),
  requestedSchema: {
    type: "object" as const,
    properties: { approve: { type: "boolean" as const, title: `Allow this one ${hold.details ? "change" : "touch"}` } },
    required: ["approve"]
  }
})

/** A client that lists no elicitation mode can show a form; one that lists only `url` cannot. */
const showsForms = ({ capabilities: { elicitation: modes } }: Asker): boolean =>
  modes !== undefined && (modes.form !== undefined || modes.url === undefined)

const GO_ON = { next_step: "The owner has approved it. Go on from the step that was held.", replay_action: false }

/** The reply to a held call, changed to say what the owner answered. */
const answered = (reply: Reply, hold: Hold, approved: boolean): Reply => {
  const error = reply.error && {
    ...reply.error,
    approved,
    ...(approved ? { recovery: GO_ON } : { recovery: REFUSED, message: refusalOf(hold) })
  }
  return { ...reply, error, result: { ...reply.result, error } }
}

interface Answer {
  readonly action: string
  readonly content?: Readonly<Record<string, unknown>> | undefined
}

/** A call that was held, and how to make it again. */
interface Question {
  readonly reply: Reply
  readonly hold: Hold
  readonly call: Effect.Effect<Reply>
}

/** Makes a call. `identity` is the same for calls of one tool with the same arguments. */
export type WithApproval = (
  asker: Asker,
  identity: string,
  call: Effect.Effect<Reply>
) => Effect.Effect<Reply | InputRequiredResult, ProtocolError>

/** An approved call is repeated only if it had sent nothing yet; otherwise the model is told to go on from the held step. */
export const approvalsThrough = ({ provide }: IPhoneService): WithApproval => {
  const settle = Effect.fnUntraced(function* ({ reply, hold, call }: Question, answer: Answer | undefined) {
    if (answer === undefined || answer.action === "cancel") return reply
    const approved = answer.action === "accept" && answer.content?.approve === true
    // The owner may have approved in the preview while this prompt was open. Their last word counts.
    const recording = Effect.flatMap(answerHold(hold.id, approved, "elicitation"), (recorded) =>
      recorded || approved ? Effect.succeed(recorded) : Effect.as(withdrawApproval(hold.id, "elicitation"), true)
    )
    if (!(yield* loggedOr("record the owner's answer", false)(provide(recording)))) return reply
    return approved && !reply.error?.action_executed ? yield* call : answered(reply, hold, approved)
  })

  /** In the older revisions the server sends the form while the call waits. */
  const askMeanwhile = Effect.fnUntraced(function* ({ context }: Asker, question: Question) {
    const now = yield* Clock.currentTimeMillis
    const timeout = ANSWER_BY_MILLIS - (now - ((yield* RequestedAt) ?? now))
    if (timeout <= 0) return question.reply
    const answer = yield* Effect.tryPromise((signal) =>
      context.mcpReq.send({ method: "elicitation/create", params: formFor(question.hold) }, { signal, timeout })
    ).pipe(
      loggedOr("ask the owner", undefined),
      Effect.onInterrupt(() => question.reply.lost)
    )
    return yield* settle(question, answer)
  })

  /** From 2026-07-28 the form is the call's result, and the client sends the call again with the answer and this key. */
  const open = new Map<string, Question & { readonly identity: string }>()

  const askInResult = Effect.fnUntraced(function* (question: Question, identity: string) {
    const requestState = randomHex(24)
    open.set(requestState, { ...question, identity })
    for (const [oldest, { reply }] of [...open].slice(0, -QUESTIONS_KEPT))
      yield* Effect.tap(reply.lost, () => open.delete(oldest))
    return inputRequired({ requestState, inputRequests: { approval: inputRequired.elicit(formFor(question.hold)) } })
  })

  const takeAnswer = Effect.fnUntraced(function* ({ context: { mcpReq } }: Asker, identity: string, key: unknown) {
    const question = typeof key === "string" ? open.get(key) : undefined
    // Running the call afresh could send its earlier steps a second time.
    if (question?.identity !== identity)
      return yield* Effect.fail(
        new ProtocolError(ProtocolErrorCode.InvalidParams, "That question is no longer open. Observe the screen before going on.")
      )
    open.delete(String(key))
    const answer = inputResponse(mcpReq.inputResponses, "approval")
    return yield* settle(question, answer.kind === "elicit" ? answer : undefined)
  })

  return Effect.fnUntraced(function* (asker, identity, call) {
    const key = asker.context.mcpReq.requestState()
    if (key !== undefined) return yield* takeAnswer(asker, identity, key)
    // A client that starts again without an answer was never told which steps had been sent.
    for (const [abandoned, question] of open)
      if (question.identity === identity) yield* Effect.tap(question.reply.lost, () => open.delete(abandoned))
    const reply = yield* call
    if (reply.error?.code !== "approval_required" || !showsForms(asker)) return reply
    // A touch that the owner has just refused no longer waits, so they are not asked about it again.
    const hold = (yield* loggedOr("read the holds", [])(provide(waitingHolds))).find(({ id }) => id === reply.error?.hold?.id)
    if (hold === undefined) return reply
    return yield* asker.isModern ? askInResult({ reply, hold, call }, identity) : askMeanwhile(asker, { reply, hold, call })
  })
}
