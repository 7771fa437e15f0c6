import type { Server } from "@modelcontextprotocol/sdk/server/index.js"
import { ElicitResultSchema, type RequestId } from "@modelcontextprotocol/sdk/types.js"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { ApprovalRequired } from "../core/errors.ts"
import { toWire, withDetails } from "../core/failure.ts"
import { loggedOr } from "../core/log.ts"
import { answerHold, REFUSED, refusalOf, waitingHolds, withdrawApproval } from "../owner/approvals.ts"
import { questionAbout } from "../owner/holds/question.ts"
import type { Finished } from "../steps/plan.ts"
import type { Hold } from "../store/files.ts"
import { IPhone } from "../tools/iphone.ts"

/** Leaves time for the touch itself before the host gives up on the call. The hold goes on waiting afterwards. */
const ANSWER_BY_MILLIS = 42_000

// A box that has to be ticked, since a host may accept an empty form without showing it to anyone.
const formFor = ({ details }: Hold) =>
  ({
    type: "object",
    properties: { approve: { type: "boolean", title: `Allow this one ${details ? "change" : "touch"}` } },
    required: ["approve"]
  }) as const

/** Whether the client can show a form. One that lists no elicitation mode can; one that lists only `url` cannot. */
const showsForms = (server: Server): boolean => {
  const modes = server.getClientCapabilities()?.elicitation
  return modes !== undefined && (modes.form !== undefined || modes.url === undefined)
}

const GO_ON = { next_step: "The owner has approved it. Go on from the step that was held.", replay_action: false }

/** The reply to a held call, changed to say what the owner answered. */
const answered = (reply: Finished, error: ApprovalRequired, hold: Hold, approved: boolean): Finished => {
  const told = approved
    ? withDetails(error, { approved, recovery: GO_ON })
    : withDetails(error, { approved, recovery: REFUSED }, refusalOf(hold))
  return { ...reply, error: told, result: { ...reply.result, error: toWire(told) } }
}

/**
 * Makes a call. If a touch is held and the host can show a form, it asks the user, without holding the lock. An approved call
 * is repeated only if it had sent nothing yet; otherwise the model is told to go on from the held step.
 */
export const withApproval = Effect.fnUntraced(function* (
  server: Server,
  requestId: RequestId,
  call: Effect.Effect<Finished, never, IPhone>
) {
  const startedAt = yield* Clock.currentTimeMillis
  const reply = yield* call
  const timeout = ANSWER_BY_MILLIS - ((yield* Clock.currentTimeMillis) - startedAt)
  const { error } = reply
  if (error?._tag !== "ApprovalRequired" || !showsForms(server) || timeout <= 0) return reply
  const { provide } = yield* IPhone
  // A touch that the owner has just refused no longer waits, so they are not asked about it again.
  const hold = (yield* loggedOr("read the holds", [])(provide(waitingHolds))).find(({ id }) => id === error.hold?.id)
  if (hold === undefined) return reply
  const params = { message: questionAbout(hold), requestedSchema: formFor(hold) }
  const answer = yield* Effect.tryPromise((signal) =>
    server.request({ method: "elicitation/create", params }, ElicitResultSchema, { signal, timeout, relatedRequestId: requestId })
  ).pipe(loggedOr("ask the owner", undefined))
  if (answer === undefined || answer.action === "cancel") return reply
  const approved = answer.action === "accept" && answer.content?.approve === true
  // The owner may have approved in the preview while this prompt was open. Their last word counts.
  const recording = Effect.flatMap(answerHold(hold.id, approved, "elicitation"), (recorded) =>
    recorded || approved ? Effect.succeed(recorded) : Effect.as(withdrawApproval(hold.id, "elicitation"), true)
  )
  if (!(yield* loggedOr("record the owner's answer", false)(provide(recording)))) return reply
  return approved && !error.action_executed ? yield* call : answered(reply, error, hold, approved)
})
