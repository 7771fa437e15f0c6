// Spreads checked flows over phones. Each phone takes the next flow as soon as it is free.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { Redaction } from "../../core/call.ts"
import type { IPhoneService } from "../../tools/iphone.ts"
import type { Flow } from "../file/load.ts"
import { maskFor } from "../run/secrets.ts"
import type { Progress, SuiteLog } from "./log.ts"
import type { Chain } from "./select.ts"
import { globalsFor, install, jobFor, runChain, type Worker } from "./worker.ts"

export interface SuiteOptions extends Pick<Worker, "evidence" | "progress" | "retries"> {
  /** A build to install on each phone before its first flow. */
  readonly build?: string | undefined
}

export const warn = ({ warnings }: SuiteLog, progress: Progress, warning: string): Effect.Effect<void> =>
  Effect.zipRight(
    Effect.sync(() => warnings.push(warning)),
    progress.warns(warning)
  )

/** Gives each flow its log, and tells of its warnings. The suite's time is noted when the scope closes. */
export const beginSuite = Effect.fnUntraced(function* (chains: ReadonlyArray<Chain<Flow>>, suite: SuiteLog, progress: Progress) {
  const flows = chains.flatMap(({ links }) => links)
  const secrets = flows.flatMap((flow) => [...flow.secrets.values()].flatMap((value) => value ?? []))
  const mask = maskFor(secrets)
  const queue = chains.map((chain) => ({ ...chain, links: chain.links.map((flow) => jobFor(flow, mask)) }))
  suite.flows = queue.flatMap(({ links }) => links.map(({ log }) => log))
  for (const warning of new Set(flows.flatMap((flow) => flow.warnings))) yield* warn(suite, progress, mask(warning))
  yield* Effect.addFinalizer(() => Effect.map(Clock.currentTimeMillis, (now) => (suite.millis = now - suite.startedAt)))
  return { queue, secrets, mask }
})

/** Fills in the suite's log. A phone that cannot be used takes no more flows. */
export const runSuite = Effect.fnUntraced(function* (
  chains: ReadonlyArray<Chain<Flow>>,
  phones: ReadonlyArray<IPhoneService>,
  suite: SuiteLog,
  options: SuiteOptions
) {
  const { queue, secrets, mask } = yield* beginSuite(chains, suite, options.progress)
  const usable = new Set<Worker>()
  for (const [at, phone] of phones.entries()) {
    const worker: Worker = {
      ...options,
      phone,
      device: phones.length === 1 ? undefined : phone.config.device,
      mayResume: suite.flows.length === 1,
      globals: yield* globalsFor(phone, at),
      exposure: { hasSecrets: secrets.length > 0, typedHidden: false, typedOpenly: false },
      prepared: options.build === undefined ? Effect.void : yield* Effect.cached(install(phone, options.build)),
      retire: Effect.sync(() => usable.delete(worker) && usable.size > 0)
    }
    usable.add(worker)
  }
  const work = Effect.fnUntraced(function* (worker: Worker) {
    while (usable.has(worker)) {
      const chain = queue.shift()
      if (chain === undefined) return
      const { moved } = yield* runChain(chain, worker)
      if (moved === undefined) continue
      queue.unshift(chain)
      yield* warn(suite, options.progress, moved)
    }
  })
  const round = Effect.suspend(() => Effect.forEach([...usable], work, { concurrency: "unbounded" }))
  // A flow can come back to the queue after the other phones have found it empty.
  yield* Effect.repeat(round, { while: () => queue.length > 0 && usable.size > 0 }).pipe(
    Effect.provideService(Redaction, { mask, savesPictures: false })
  )
}, Effect.scoped)
