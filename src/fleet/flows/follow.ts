// The runner's side of one chain's talk: it fills in the flows' logs from what the host tells, and lends them its computer.
import * as Clock from "effect/Clock"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { ActionUncertain, FleetUnreachable } from "../../core/errors.ts"
import { Origin, type OriginService } from "../../flows/origin.ts"
import { INTERRUPTED } from "../../flows/suite/attempt.ts"
import { beginRetry, type FlowLog, type Progress, putBack, type StepLog, stoppedBy } from "../../flows/suite/log.ts"
import type { Chain } from "../../flows/suite/select.ts"
import type { Job } from "../../flows/suite/worker.ts"
import { Store } from "../../store/store.ts"
import { keepCopies, type WithCopies } from "../copies.ts"
import { handingOver, type Parcel } from "../parcels.ts"
import { partsOf } from "../roll.ts"
import { type Handler, last, on, onTold, openTalk } from "../wire/answering.ts"
import { Broker, unreachable } from "../wire/broker.ts"
import { MayWrite, type Ticket } from "../wire/talk.ts"
import * as Ask from "./protocol.ts"

/** What the chains of a run share. */
export interface Dispatch {
  readonly progress: Progress
  /** The chains that no host has taken yet. */
  readonly waiting: Map<Ticket, Chain<Job>>
  readonly assign: (chain: Chain<Job>, phone: string) => Ask.Assignment
  /** Takes a phone out of the run, and says whether another is left. */
  readonly retire: (phone: string) => boolean
  readonly finish: (phone: string, finish: Ask.Finish) => Effect.Effect<void>
}

const onPngs = <A>(paths: ReadonlyArray<string>, work: Effect.Effect<A, { readonly message: string }>) =>
  Effect.either(
    paths.every((path) => /\.png$/i.test(path))
      ? Effect.mapError(work, ({ message }) => message)
      : Effect.fail("A flow's picture is a .png file.")
  )

const lending = ({ savePicture, findPicture, request }: OriginService, hasScripts: boolean): ReadonlyArray<Handler> => [
  on(Ask.SavePicture, ({ path, png }) => onPngs([path], savePicture(path, png))),
  on(Ask.FindPicture, (paths) => onPngs(paths, findPicture(paths))),
  ...(hasScripts ? [on(Ask.Request, (args) => Effect.either(request(args)))] : [])
]

/** A try that has begun and not ended. */
interface Running {
  readonly log: FlowLog
  readonly startedAt: number
  readonly planned: Array<StepLog>
  readonly ran: Array<StepLog>
  wrote: boolean
}

/** What a host has told so far. */
interface Told {
  phone?: string
  parcels: ReadonlyArray<Parcel>
  /** The number of the last flow that has begun. */
  reached: number
  running?: Running | undefined
  isMoved: boolean
}

/** The commands and files that a remedy names are the host's. */
const onHost = (phone: string) => (remedy: string) =>
  /`iphone-use |policy\.json/.test(remedy) ? `On ${partsOf(phone).host}: ${remedy}` : remedy

const handlersFor = Effect.fnUntraced(function* (chain: Chain<Job>, dispatch: Dispatch, told: Told) {
  const [store, { progress }] = [yield* Store, dispatch]
  const plans = chain.links.map(({ log }) => ({ log, planned: log.steps }))
  const hasScripts = chain.links.some(({ flow }) => flow.format === "maestro")
  const phone = (): string => told.phone ?? ""
  const assign = (name: string): Ask.Assignment => {
    const assignment = dispatch.assign(chain, name)
    Object.assign(told, { phone: name, parcels: assignment.parcels })
    return assignment
  }
  const begin = Effect.fnUntraced(function* (nth: number) {
    const { log, planned } = yield* Effect.fromNullable(plans[nth])
    if (nth === told.reached) beginRetry(log)
    Object.assign(log, { verdict: "error", result: INTERRUPTED, steps: planned, remains: undefined, remedies: undefined })
    log.device = told.phone
    told.reached = nth
    told.running = { log, startedAt: yield* Clock.currentTimeMillis, planned, ran: [], wrote: false }
    yield* progress.flowBegins(log)
  })
  const noteStep = Effect.fnUntraced(function* (step: StepLog) {
    const { log, planned, ran } = yield* Effect.fromNullable(told.running)
    if (step.status === "not_run") ran.push({ ...step, status: "stopped" })
    else ran.splice(-1, 1, step)
    log.steps = [...ran, ...planned.slice(step.step + 1)]
  })
  const end = Effect.fnUntraced(function* (packed: WithCopies) {
    const { log } = yield* Effect.fromNullable(told.running)
    const { value } = yield* Effect.provideService(keepCopies(packed, phone()), Store, store)
    const { remedies, ...attempt } = yield* Schema.decodeUnknown(Ask.Try)(value)
    Object.assign(log, attempt, { remedies: remedies?.map(onHost(phone())) })
    told.running = undefined
    yield* progress.flowEnds(log)
  })
  const finish = (given: Ask.Finish): Effect.Effect<void> => {
    told.isMoved = given.moved !== undefined
    return dispatch.finish(phone(), given)
  }
  return [
    on(Ask.WhichFlows, (name) => Effect.sync(() => assign(name))),
    handingOver(() => told.parcels),
    onTold(MayWrite, () => Effect.sync(() => told.running && (told.running.wrote = true))),
    onTold(Ask.Begins, begin),
    onTold(Ask.Stepped, noteStep),
    onTold(Ask.Ended, end),
    on(Ask.Retires, () => Effect.sync(() => dispatch.retire(phone()))),
    last(onTold(Ask.Finished, finish)),
    ...lending(yield* Origin, hasScripts)
  ]
})

const BEGUN = "The flow had begun, so it was not run again. The step that was under way may have changed the phone."

const reportLoss = Effect.fnUntraced(function* (
  chain: Chain<Job>,
  { phone, reached, running }: Told,
  how: string,
  progress: Progress
) {
  // Between two flows of a chain, it is the next one that could not run.
  const log = running?.log ?? chain.links[reached + 1]?.log
  if (log === undefined) return
  const { message } = unreachable(yield* Broker, `The host of ${phone ?? "its phone"} ${how}.`)
  const error = running?.wrote
    ? new ActionUncertain("action_uncertain", `${message} ${BEGUN}`)
    : new FleetUnreachable(`${message} The flow had sent nothing to the phone.`)
  const millis = running === undefined ? 0 : (yield* Clock.currentTimeMillis) - running.startedAt
  yield* progress.flowEnds(Object.assign(log, stoppedBy(error), { millis, device: phone }))
})

/** How many hosts may be lost with a chain before it has begun. */
const LOSSES = 3

/** Sees a chain to its end. It goes back to the queue only if it has not begun, or its host says that nothing was sent. */
export const follow = Effect.fnUntraced(function* (chain: Chain<Job>, dispatch: Dispatch) {
  for (let losses = 0; ;) {
    const told: Told = { parcels: [], reached: -1, isMoved: false }
    const broken = yield* Effect.gen(function* () {
      const { ticket, joined, ended } = yield* openTalk(yield* handlersFor(chain, dispatch, told))
      dispatch.waiting.set(ticket, chain)
      yield* Deferred.await(joined)
      dispatch.waiting.delete(ticket)
      return yield* Effect.as(ended, undefined)
    }).pipe(Effect.scoped, Effect.merge)
    if (told.isMoved && told.running !== undefined) putBack(Object.assign(told.running.log, { steps: told.running.planned }))
    else if (broken === undefined) return
    else if (told.reached >= 0 || ++losses === LOSSES) return yield* reportLoss(chain, told, broken, dispatch.progress)
  }
})
