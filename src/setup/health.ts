// The runner's health. WebDriverAgent answers /status outside its request queue, so a hung runner still says that it is ready.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { Processes } from "../core/processes.ts"
import { sameService } from "../store/config-file.ts"
import type { Job } from "../store/files.ts"
import { routes } from "../wda/routes.ts"
import { peek } from "../wda/wda.ts"
import { isTrueWithin, type Setup } from "./context.ts"
import { activeJobs } from "./jobs/ownership.ts"
import { isRunner, isStarting, millisOf } from "./jobs/record.ts"
import type { Service } from "./results.ts"
import { urlInUse } from "./runner-config.ts"

/** Asks WebDriverAgent for its status, which needs no session and shows nothing of the screen. */
export const probeService: Setup<Service, never> = peek(routes.status, 1.5).pipe(
  Effect.map((wda): Service => ({ reachable: true, ready: wda.ready === true, wda })),
  Effect.catchAll((error) =>
    Effect.map(urlInUse, (url): Service =>
      error.transport_error !== undefined || url === undefined
        ? { reachable: false, ready: false, error: error.message }
        : {
            reachable: true,
            ready: false,
            error: error._tag === "WdaError" ? error.message : `What answers at ${url}/status is not WebDriverAgent.`
          }
    )
  )
)

const isSilent = Effect.map(probeService, ({ reachable }) => !reachable)

/** A runner can answer for tens of seconds after its xcodebuild has gone. This gives it a minute, and says whether it stopped. */
export const awaitSilence: Setup<boolean, never> = isTrueWithin(60, isSilent, 500)

export const isMirroringRunning: Effect.Effect<boolean, never, Processes> = Effect.isSuccess(
  Processes.run(["pgrep", "-f", "/iPhone Mirroring.app/Contents/MacOS/iPhone Mirroring"], 3)
)

const QUEUE_SECONDS = 4
/** The first read after a reboot can take 9 s, and the phone may be asking for its passcode. */
const WARM_UP_MILLIS = 60_000
const HOUR_MILLIS = 3_600_000
const OLD_AGE_HOURS = 12

const RESTART = "`iphone-use setup --restart`"

export const RESTART_ELSEWHERE = `Restart it where it was started. If set-up started it, run ${RESTART} there, without --url or WDA_URL.`

const STARTING = "The runner is still starting. Enter the passcode if the phone asks for it, and look again in a minute."
const BUSY = "The runner is busy or hung: it answers /status and nothing else. Let a long call finish, and look again."

export interface Examined {
  readonly service: Service
  /** Why the runner cannot be used now, and what to do. */
  readonly trouble?: string
  /** Advice that is not urgent, about a runner that works. */
  readonly upkeep?: string
}

/** Our runner's job, if calls go to it. */
const ownRunner: Setup<Job | undefined, never> = Effect.zipWith(activeJobs, urlInUse, (jobs, url) =>
  jobs.findLast((job) => isRunner(job) && url !== undefined && sameService(url, job.base_url ?? ""))
)

/** Only a timeout means stuck. Any reply, even an error, has been through the queue. */
const queueIsStuck = Effect.match(peek(routes.lockedWithoutSession, QUEUE_SECONDS), {
  onSuccess: () => false,
  onFailure: ({ _tag }) => _tag === "PuaTimeout"
})

/** Checks whether a runner also takes requests. It restarts nothing, since a busy runner looks just like a hung one. */
export const examine = (service: Service): Setup<Examined, never> =>
  Effect.gen(function* () {
    const job = yield* ownRunner
    if (job !== undefined && isStarting(job)) return { service: service.ready ? { ...service, health: "starting" } : service }
    const since = job?.service_started_at
    const served = since === undefined ? undefined : (yield* Clock.currentTimeMillis) - millisOf(since)
    const warmingUp = served !== undefined && served < WARM_UP_MILLIS
    if (!service.ready) {
      const trouble = `The runner has stopped answering. Check the cable, and if it stays so, run ${RESTART}.`
      return served === undefined || warmingUp ? { service } : { service, trouble }
    }
    if (yield* queueIsStuck) {
      if (warmingUp) return { service: { ...service, health: "starting" }, trouble: STARTING }
      const remedy = job === undefined ? RESTART_ELSEWHERE : `Run ${RESTART}.`
      return { service: { ...service, health: "busy_or_hung" }, trouble: `${BUSY} Still the same? ${remedy}` }
    }
    const hours = Math.floor((served ?? 0) / HOUR_MILLIS)
    const upkeep = `The runner has served for ${hours} hours, and its memory grows. Between tasks, unlock the phone and run ${RESTART}.`
    return { service: { ...service, health: "responsive" }, ...(hours >= OLD_AGE_HOURS && { upkeep }) }
  })

export const examineService: Setup<Examined, never> = Effect.flatMap(probeService, examine)
