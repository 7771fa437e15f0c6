// Jobs as callers see them and wait for them.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { reportProgress } from "../../core/call.ts"
import * as Struct from "effect/Struct"
import { scrub } from "../../core/scrub.ts"
import type { Job } from "../../store/files.ts"
import { Store } from "../../store/store.ts"
import { adviceOn } from "../causes.ts"
import { probeService } from "../health.ts"
import { HIDDEN, type JobView, type Waited } from "../results.ts"
import { configIfAny } from "../runner-config.ts"
import { isBuiltHere } from "./build.ts"
import { logTail } from "./log.ts"
import { verified } from "./ownership.ts"
import { isActive, isRunner, isStarting, logFile, millisOf, readRecord } from "./record.ts"
import { WAY_OUT } from "./source.ts"

const OUT_OF_REACH: ReadonlyArray<string> = [
  "The runner has started, and cannot be reached. Check that the phone is connected by cable, not only by Wi-Fi.",
  `If it is, a possible cause is that the runner is bound to the phone's loopback address. ${WAY_OUT}`
]

const REACH_GRACE_MILLIS = 4000

export const isOutOfReach = (job: Pick<Job, "listening_at" | "service_started_at">, now: number): boolean =>
  job.listening_at !== undefined && job.service_started_at === undefined && now - millisOf(job.listening_at) > REACH_GRACE_MILLIS

export const viewOf = Effect.fnUntraced(function* (job: Job) {
  const path = (yield* Store).path(logFile(job.id))
  const tail = yield* logTail(path)
  // Only xcodebuild's log is searched for causes. go-ios's failures come with their advice, and it cannot undo the binding.
  const byXcode = job.action === "fetch" || (yield* isBuiltHere(yield* configIfAny))
  const steps = [
    ...(job.advice ?? []),
    // A good build's log mentions profiles and certificates too, which would be taken for signing problems.
    ...(job.state === "succeeded" || !byXcode ? [] : adviceOn(`${job.error ?? ""}\n${tail}`)),
    ...(isActive(job) && isOutOfReach(job, yield* Clock.currentTimeMillis) ? OUT_OF_REACH.slice(0, byXcode ? undefined : 1) : []),
    ...(job.state === "interrupted" ? ["Its worker has gone without a word. Run the same action again."] : [])
  ]
  return {
    ...Struct.omit(job, ...HIDDEN),
    ...(job.error !== undefined && { error: scrub(job.error) }),
    log_path: path,
    log_tail: tail,
    next_steps: steps.length === 0 && job.state === "failed" ? [`Read the log: ${path}`] : [...new Set(steps)]
  } satisfies JobView
})

const FIRST_POLL_MILLIS = 100
const POLL_MILLIS = 500

export const followStep = (job: Job): string => `Call pua_setup with action "status", job_id "${job.id}" and wait_seconds 20.`

const stepAfter = (job: Job): string => {
  if (job.state !== "succeeded") return `The job is ${job.state}. Follow its next_steps.`
  if (job.action === "fetch") return "Configure the phone if that is still to do, then build."
  return 'Call pua_setup with action "start".'
}

const outcomeOf = (job: Job, ready: boolean): Omit<Waited, "job" | "service"> => {
  if (ready) return { wait_reason: "service_ready", retry_after_seconds: 0, next_step: "Call pua_ready." }
  if (isActive(job)) return { wait_reason: "timeout", retry_after_seconds: 1, next_step: followStep(job) }
  return { wait_reason: "job_finished", retry_after_seconds: 0, next_step: stepAfter(job) }
}

/** Polls until a job's runner answers, the job ends or the time is up. The job runs on regardless. */
export const waitFor = Effect.fnUntraced(function* (first: Job, seconds: number) {
  const endAt = (yield* Clock.currentTimeMillis) + seconds * 1000
  for (let pause = FIRST_POLL_MILLIS; ; pause = Math.min(POLL_MILLIS, pause * 1.25)) {
    // The record is read before the probe: an answer from before the job was serving may be the old runner's.
    const job = yield* verified((yield* readRecord(first.id)) ?? first)
    const left = endAt - (yield* Clock.currentTimeMillis)
    const over = !isActive(job) || left <= 0
    if (isRunner(job) || over) {
      const service = yield* probeService
      const ready = isRunner(job) && job.state === "running" && !isStarting(job) && service.ready
      if (ready || over) return { job: yield* viewOf(job), service, ...outcomeOf(job, ready) } satisfies Waited
    }
    yield* reportProgress(`The ${job.action} job is ${job.state}`)
    yield* Effect.sleep(Math.min(pause, left))
  }
})
