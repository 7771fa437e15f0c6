// `run --fleet`: keeps a suite's flows in the queue for as long as there is a phone that could take them.
import * as Effect from "effect/Effect"
import * as Record from "effect/Record"
import { resolve } from "node:path"
import { InvalidArgument } from "../../core/errors.ts"
import { logged, loggedOr } from "../../core/log.ts"
import { type Environment, expandHome } from "../../core/settings.ts"
import type { Flow } from "../../flows/file/load.ts"
import type { Exposure } from "../../flows/report/camera.ts"
import { stoppedBy, type SuiteLog } from "../../flows/suite/log.ts"
import type { Chain } from "../../flows/suite/select.ts"
import { beginSuite, type SuiteOptions, warn } from "../../flows/suite/suite.ts"
import { describeParcel, requireParcel } from "../parcels.ts"
import { callRoll, findPhone } from "../roll.ts"
import { BEATS, Broker, unreachable } from "../wire/broker.ts"
import { type Dispatch, follow } from "./follow.ts"
import { mayUse, RUNS } from "./protocol.ts"
import { deleteQueue, stockQueue, sweepQueues } from "./queue.ts"

export interface FleetRunOptions extends SuiteOptions {
  /** The phones to keep to. Without any, the run may use them all. */
  readonly devices: ReadonlyArray<string>
  readonly params: Readonly<Record<string, string>>
  readonly env: Environment
}

/** A host or the broker that is restarting gets three times as long as one that is in the middle of a flow. */
const BEATS_WITHOUT_HOSTS = 3 * BEATS
const BEATS_BEFORE_WARNING = 3

const WAITING = "Every phone that this run may use is reserved, busy or paused. It waits for one."

const phonesThatAnswer = Effect.map(callRoll({ probe: false }), (all) =>
  all.flatMap(({ name, answers }) => (answers ? [name] : []))
)

/** Fills in the suite's log. It fails only before any flow has been offered. */
export const runOnFleet = Effect.fnUntraced(function* (
  chains: ReadonlyArray<Chain<Flow>>,
  suite: SuiteLog,
  options: FleetRunOptions
) {
  const broker = yield* Broker
  const { progress, evidence, retries, params } = options
  const flows = chains.flatMap(({ links }) => links)
  yield* sweepQueues
  const notice = { run: broker.id, only: yield* Effect.forEach(options.devices, findPhone), leftOut: new Array<string>() }
  let present: ReadonlyArray<string> = yield* phonesThatAnswer
  const isAnyUsable = (): boolean => present.some((name) => mayUse(notice, name))
  const hasOnePhone = (notice.only.length || present.length) === 1
  if (!hasOnePhone && flows.some(({ from }) => from > 0))
    return yield* new InvalidArgument("--from-step goes on where one phone stopped, so name that phone with --device.")
  const build = options.build === undefined ? undefined : resolve(expandHome(options.build, options.env))
  const located = new Set(flows.flatMap(({ sources }) => [...sources.located.values()]).filter((path) => path !== build))
  const parcels = [
    ...(build === undefined ? [] : [yield* requireParcel(build)]),
    ...(yield* Effect.forEach(located, describeParcel))
  ]
  yield* Effect.addFinalizer(() => Effect.when(deleteQueue(broker.id), broker.isConnected))
  yield* stockQueue(() => [])

  const { queue, secrets } = yield* beginSuite(chains, suite, progress)
  const isRead = (value: string | undefined, name: string): value is string =>
    value !== undefined && (name.startsWith("MAESTRO_") || secrets.includes(value))
  const common = { build, params, env: Record.filter(options.env, isRead), secrets, evidence, retries }
  /** The phones in the order in which they took their first flow. */
  const exposures = new Map<string, Exposure>()
  let [unfinished, idleBeats, loneBeats, areAllUnfit] = [queue.length, 0, 0, false]
  const dispatch: Dispatch = {
    progress,
    waiting: new Map(),
    assign: ({ links, stopsAtFailure = false }, phone) => {
      const exposure = exposures.get(phone) ?? { hasSecrets: secrets.length > 0, typedHidden: false, typedOpenly: false }
      // Until the host says otherwise, a secret that these flows type may be anywhere on that phone's screen.
      exposures.set(phone, { ...exposure, typedOpenly: exposure.typedOpenly || links.some(({ flow }) => flow.secrets.size > 0) })
      ;[idleBeats, areAllUnfit] = [0, false]
      const named = new Set([build, ...links.flatMap(({ flow }) => [...flow.sources.located.values()])])
      return {
        ...common,
        flows: links.map(({ flow: { path, from, sources } }) => ({ path, from, ...sources })),
        parcels: parcels.filter(({ path }) => named.has(path)),
        mayResume: hasOnePhone && flows.length === 1,
        shard: [...exposures.keys()].indexOf(phone),
        exposure,
        stopsAtFailure
      }
    },
    retire: (phone) => {
      notice.leftOut.push(phone)
      areAllUnfit = !isAnyUsable()
      return !areAllUnfit
    },
    finish: (phone, { moved, exposure }) => {
      exposures.set(phone, exposure)
      return moved === undefined ? Effect.void : warn(suite, progress, moved)
    }
  }
  const { waiting } = dispatch

  // A roll call is slow while a host is frozen, so it does not hold up the queue.
  const keepRoll = Effect.map(loggedOr("call the roll", [])(phonesThatAnswer), (names) => (present = names))
  yield* Effect.forkScoped(Effect.forever(Effect.delay(keepRoll, broker.beatMillis)))
  const offer = Effect.suspend(() =>
    Effect.zipRight(
      logged("stock the queue")(stockQueue(() => [...waiting.keys()])),
      broker.publish(RUNS, JSON.stringify(notice))
    )
  )
  const areAllTaken = Effect.map(loggedOr("call the roll", [])(callRoll({ probe: true })), (all) => {
    const states = all.flatMap(({ name, state }) => (mayUse(notice, name) && state !== "offline" ? [state] : []))
    return states.length > 0 && !states.includes("free") && waiting.size === unfinished
  })
  const tend = Effect.gen(function* () {
    while (waiting.size < queue.length) yield* Effect.sleep(1)
    for (;;) {
      if (waiting.size > 0 && broker.isConnected()) yield* offer
      yield* Effect.sleep(broker.beatMillis)
      idleBeats = waiting.size === unfinished ? idleBeats + 1 : 0
      loneBeats = isAnyUsable() ? 0 : loneBeats + 1
      if (idleBeats > 0 && areAllUnfit) return
      if (idleBeats > 0 && loneBeats >= BEATS_WITHOUT_HOSTS) break
      if (idleBeats > BEATS_BEFORE_WARNING && !suite.warnings.includes(WAITING) && (yield* areAllTaken))
        yield* warn(suite, progress, WAITING)
    }
    // As when a phone of this computer cannot be used, the next flow has the error and the rest are not run.
    const log = [...waiting.values()][0]?.links[0]?.log
    const error = unreachable(broker, "No host is left that has a phone for this run.")
    if (log !== undefined) yield* progress.flowEnds(Object.assign(log, stoppedBy(error)))
  })
  const followed = Effect.forEach(queue, (chain) => Effect.map(follow(chain, dispatch), () => unfinished--), {
    concurrency: "unbounded"
  })
  yield* Effect.race(followed, tend)
}, Effect.scoped)
