import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { Setup } from "./context.ts"
import { isActive, isRunner, isStarting, type Job, readRecord } from "./job-record.ts"
import { type JobView, viewOf } from "./job-view.ts"
import { verified } from "./ownership.ts"
import { probeService, type Service } from "./probe.ts"

export interface Waited {
  readonly job: JobView
  readonly service: Service
  readonly wait_reason: "service_ready" | "job_finished" | "timeout"
  readonly retry_after_seconds: number
  readonly next_step: string
}

const FIRST_POLL_MILLIS = 100
const POLL_MILLIS = 500

export const followStep = (job: Pick<Job, "id">): string =>
  `Call pua_setup with action "status", job_id "${job.id}" and wait_seconds 20.`

const stepAfter = (job: Job): string => {
  if (job.state !== "succeeded") return `The job is ${job.state}. Follow its next_steps.`
  return job.action === "fetch"
    ? "Configure the phone if that is still to do, then build."
    : 'Call pua_setup with action "start".'
}

/** Polls until a job's runner answers, the job ends or the time is up. The job runs on regardless. */
export const waitFor = (first: Job, seconds: number): Setup<Waited, never> =>
  Effect.gen(function* () {
    const endAt = (yield* Clock.currentTimeMillis) + seconds * 1000
    for (let pause = FIRST_POLL_MILLIS; ; pause = Math.min(POLL_MILLIS, pause * 1.25)) {
      // The record comes first: an answer from before the job was serving may be the old runner's.
      const job = yield* verified((yield* readRecord(first.id)) ?? first)
      const left = endAt - (yield* Clock.currentTimeMillis)
      const over = !isActive(job) || left <= 0
      const service = isRunner(job) || over ? yield* probeService : undefined
      const ready = isRunner(job) && job.state === "running" && !isStarting(job) && service?.ready === true
      if (service !== undefined && (ready || over)) {
        const outcome = ready
          ? ({ wait_reason: "service_ready", retry_after_seconds: 0, next_step: "Call pua_ready." } as const)
          : isActive(job)
            ? ({ wait_reason: "timeout", retry_after_seconds: 1, next_step: followStep(job) } as const)
            : ({ wait_reason: "job_finished", retry_after_seconds: 0, next_step: stepAfter(job) } as const)
        return { job: yield* viewOf(job), service, ...outcome }
      }
      yield* Effect.sleep(Math.min(pause, left))
    }
  })
