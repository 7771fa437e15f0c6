import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { Store } from "../store/store.ts"
import { adviceOn } from "./causes.ts"
import { logTail } from "./job-log.ts"
import { isActive, type Job, logFile, millisOf } from "./job-record.ts"
import { scrub } from "./scrub.ts"
import { WAY_OUT } from "./source.ts"

export interface JobView extends Omit<Job, "owner_token" | "config" | "recovery_target" | "advice" | "config_fingerprint"> {
  readonly log_path: string
  readonly log_tail: string
  readonly next_steps: ReadonlyArray<string>
}

export const OUT_OF_REACH: ReadonlyArray<string> = [
  "The runner has started, and cannot be reached. Check that the phone is connected by cable, not only by Wi-Fi.",
  `If it is, a possible cause is that the runner is bound to the phone's loopback address. ${WAY_OUT}`
]

const REACH_GRACE_MILLIS = 4000

export const isOutOfReach = (job: Pick<Job, "listening_at" | "service_started_at">, now: number): boolean =>
  job.listening_at !== undefined && job.service_started_at === undefined && now - millisOf(job.listening_at) > REACH_GRACE_MILLIS

/** A job as callers see it. */
export const viewOf = (job: Job): Effect.Effect<JobView, never, Store> =>
  Effect.gen(function* () {
    const {
      owner_token: _token,
      config: _config,
      recovery_target: _target,
      config_fingerprint: _build,
      advice = [],
      ...shown
    } = job
    const path = (yield* Store).path(logFile(job.id))
    const tail = logTail(path)
    const steps = [
      ...advice,
      // A good build names its profile and certificate too.
      ...(job.state === "succeeded" ? [] : adviceOn(`${job.error ?? ""}\n${tail}`)),
      ...(isActive(job) && isOutOfReach(job, yield* Clock.currentTimeMillis) ? OUT_OF_REACH : []),
      ...(job.state === "interrupted" ? ["Its worker has gone without a word. Run the same action again."] : [])
    ]
    return {
      ...shown,
      ...(job.error !== undefined && { error: scrub(job.error) }),
      log_path: path,
      log_tail: tail,
      next_steps: steps.length === 0 && job.state === "failed" ? [`Read the log: ${path}`] : [...new Set(steps)]
    }
  })
