// Sends one call to the host of a phone, and says truly what became of it.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { OnProgress, RequestedAt } from "../../core/call.ts"
import { resolve } from "node:path"
import { advised } from "../../core/advice.ts"
import { ActionUncertain, type StateUnavailable, type ToolError } from "../../core/errors.ts"
import { toWire, type WireError } from "../../core/failure.ts"
import { expandHome } from "../../core/settings.ts"
import { AnyObject, maybe, struct } from "../../core/shapes.ts"
import type { Reply } from "../../runtime/line.ts"
import { errorReply } from "../../runtime/pipeline.ts"
import { keepCopies, mapPaths } from "../copies.ts"
import { handingOver, requireParcel } from "../parcels.ts"
import { hostSubject, partsOf } from "../roll.ts"
import { last, on, onTold, openTalk } from "../wire/answering.ts"
import { Broker, unreachable } from "../wire/broker.ts"
import { ErrorOnWire } from "../wire/errors.ts"
import { MayWrite } from "../wire/talk.ts"
import { type Order, type Outcome, Progressed, Replied, WhichCall } from "./protocol.ts"

/** A reply that was made here, and by no phone. */
export const ownReply = (result: object): Reply => ({
  result,
  error: undefined,
  ok: true,
  picture: undefined,
  exports: [],
  wrote: false,
  lost: Effect.void
})

export const failedReply = (given: ToolError): Reply => {
  const error = advised(given)
  return { ...ownReply(errorReply(error).result), error: toWire(error), ok: false, wrote: error.action_executed }
}

const Value = struct(() => ({ result: AnyObject, error: maybe(ErrorOnWire) }))

const toReply = Effect.fnUntraced(function* ({ reply, ok, wrote, picture, mimeType = "", exports }: Outcome, phone: string) {
  const { value, pathOf } = yield* keepCopies(reply, phone)
  // Decoding would put the fields in another order than a local call gives them.
  const { result, error } = yield* Effect.filterOrFail(Effect.succeed(value), Schema.is(Value))
  const bytes = reply.copies.find(({ path }) => path === picture)?.bytes
  return {
    result,
    error: error as WireError | undefined,
    ok,
    wrote,
    picture: picture === undefined || bytes === undefined ? undefined : { path: pathOf(picture), mimeType, bytes },
    exports: exports.map(pathOf)
  } satisfies Omit<Reply, "lost">
})

const TAKING_FILES = ["pua_app", "pua_device", "pua_batch"]

/** A `path` in a call is the caller's, as it would be without a fleet. */
const withParcels = Effect.fnUntraced(function* ({ tool, input: given }: Pick<Order, "tool" | "input">) {
  const paths = new Set<string>()
  const note = (path: string): string => (paths.add(path), path)
  const input = TAKING_FILES.includes(tool) ? mapPaths(given, (path) => note(resolve(expandHome(path, process.env)))) : given
  return { input, parcels: yield* Effect.forEach(paths, requireParcel) }
})

/**
 * `beforeWrite` runs before the host is first allowed to change the phone. A call that got no further than that fails as one
 * that was not sent, whatever became of its host.
 */
export const send = Effect.fnUntraced(function* (
  phone: string,
  order: Omit<Order, "phone" | "parcels" | "waitedMillis">,
  beforeWrite: Effect.Effect<void, StateUnavailable>
) {
  const [broker, report, now] = [yield* Broker, yield* OnProgress, yield* Clock.currentTimeMillis]
  const [{ host, phone: name }, since] = [partsOf(phone), (yield* RequestedAt) ?? now]
  const sent = { ...order, ...(yield* withParcels(order)), phone: name }
  const seen: { mayHaveWritten: boolean; outcome?: Outcome; unsaved?: StateUnavailable } = { mayHaveWritten: false }
  const permit = Effect.tapBoth(beforeWrite, {
    onSuccess: () => Effect.sync(() => (seen.mayHaveWritten = true)),
    onFailure: (error) => Effect.sync(() => (seen.unsaved = error))
  })
  const handlers = [
    on(WhichCall, () => Effect.map(Clock.currentTimeMillis, (at) => ({ ...sent, waitedMillis: at - since }))),
    handingOver(() => sent.parcels),
    onTold(MayWrite, () => (seen.mayHaveWritten ? Effect.void : permit)),
    onTold(Progressed, (message) => Effect.sync(() => report(message))),
    last(onTold(Replied, (outcome) => Effect.sync(() => (seen.outcome = outcome))))
  ]
  const talking = Effect.flatMap(openTalk(handlers, hostSubject(host, "call")), ({ ended }) => ended)
  // What was seen is read only once the talk is closed, and can no longer change.
  const why = Either.getOrElse(Either.flip(yield* Effect.either(Effect.scoped(talking))), () => "")
  const failed = (what: string) => {
    const { message } = unreachable(broker, `The host of ${phone} ${what}.`)
    return seen.mayHaveWritten
      ? new ActionUncertain("action_uncertain", `${message} The action may have been sent, and was not sent again.`)
      : (seen.unsaved ?? unreachable(broker, `${message} Nothing was sent to the phone.`))
  }
  if (seen.outcome === undefined) return yield* failed(why)
  const reply = yield* Effect.mapError(toReply(seen.outcome, phone), () => failed("sent something that could not be used"))
  return { reply, standing: seen.outcome.standing }
})
