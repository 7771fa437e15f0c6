import type { Server } from "@modelcontextprotocol/sdk/server/index.js"
import { ElicitResultSchema, type RequestId } from "@modelcontextprotocol/sdk/types.js"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { toWire } from "../core/failure.ts"
import { loggedOr } from "../core/log.ts"
import { answerHold } from "../owner/approvals.ts"
import type { Finished } from "../steps/plan.ts"
import { IPhone } from "../tools/iphone.ts"

/** Leaves time for the touch itself before the host gives up on the call. The hold goes on waiting afterwards. */
const ANSWER_BY_MILLIS = 42_000

// A box that has to be ticked, since a host may accept an empty form without showing it to anyone.
const FORM = {
  type: "object",
  properties: { approve: { type: "boolean", title: "Allow this one touch" } },
  required: ["approve"]
} as const

/** Whether the client can show a form. One that lists no elicitation mode can; one that lists only `url` cannot. */
const showsForms = (server: Server): boolean => {
  const modes = server.getClientCapabilities()?.elicitation
  return modes !== undefined && (modes.form !== undefined || modes.url === undefined)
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
  if (error?._tag !== "ApprovalRequired" || error.hold === undefined || !showsForms(server) || timeout <= 0) return reply
  const { hold, action_executed } = error
  const message = `The agent wants to touch ${JSON.stringify(hold.label)} in ${hold.app} on your iPhone. This may not be undone.`
  const answer = yield* Effect.tryPromise((signal) =>
    server.request({ method: "elicitation/create", params: { message, requestedSchema: FORM } }, ElicitResultSchema, {
      signal,
      timeout,
      relatedRequestId: requestId
    })
  ).pipe(loggedOr("ask the owner", undefined))
  if (answer === undefined || answer.action === "cancel") return reply
  const approved = answer.action === "accept" && answer.content?.approve === true
  const recorded = yield* loggedOr(
    "record the owner's answer",
    false
  )((yield* IPhone).provide(answerHold(hold.id, approved, "elicitation")))
  if (!recorded) return reply
  if (approved && !action_executed) return yield* call
  const next_step = approved
    ? "The owner has approved it. Go on from the step that was held."
    : "The owner said no. Do not try it again."
  return {
    ...reply,
    result: { ...reply.result, error: { ...toWire(error), approved, recovery: { next_step, replay_action: false } } }
  }
})
