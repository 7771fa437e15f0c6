import * as Effect from "effect/Effect"
import type { SetupFailed } from "../../core/errors.ts"
import { randomHex } from "../../core/ids.ts"
import { launcherPath } from "../../core/package.ts"
import { Processes } from "../../core/processes.ts"
import { Settings } from "../../core/settings.ts"
import { localUrl } from "../../store/config-file.ts"
import { type Job, jobFile } from "../../store/files.ts"
import { save, Store } from "../../store/store.ts"
import { type Setup, setupFailed } from "../context.ts"
import type { RunnerConfig } from "../runner-config.ts"
import { fingerprintOf } from "./build.ts"
import { realStateDir, verifiedJobs, workerArguments } from "./ownership.ts"
import { isActive, logFile, timestamp } from "./record.ts"

/** A worker gets no other variable, since the caller's may hold secrets. */
const INHERITED = ["PATH", "HOME", "TMPDIR", "LANG", "LC_ALL", "DEVELOPER_DIR", "USER", "LOGNAME", "USBMUXD_SOCKET_ADDRESS"]
const FINISHED_JOBS_KEPT = 20

const prune: Setup<void> = Effect.gen(function* () {
  const files = yield* Store
  const finished = (yield* verifiedJobs).filter((job) => !isActive(job))
  // The last recovery stays, because the time until the next may begin is read from it.
  const lastRecovery = finished.findLast((job) => job.action === "recover")
  for (const job of finished.slice(0, -FINISHED_JOBS_KEPT)) {
    if (job !== lastRecovery) yield* Effect.all([files.remove(logFile(job.id)), save(jobFile(job.id), undefined)])
  }
})

export const busyWith = (job: Job): SetupFailed =>
  setupFailed(
    `A ${job.action} job is active for this phone.`,
    ['Wait for it to finish, or stop it: `iphone-use setup --stop`, or pua_setup with action "stop".'],
    { job_id: job.id }
  )

/** Starts a detached worker. The caller holds the set-up lock, which keeps the worker waiting until its record is written. */
export const launchJob = Effect.fnUntraced(function* (action: Job["action"], config?: RunnerConfig, extra?: Partial<Job>) {
  const files = yield* Store
  yield* prune
  const entrypoint = launcherPath()
  const queued: Job = {
    id: randomHex(32),
    action,
    state: "queued",
    created_at: yield* timestamp,
    owner_token: randomHex(32),
    config: config ?? {},
    config_fingerprint: config && fingerprintOf(config),
    worker_entrypoint: entrypoint,
    base_url: localUrl(config?.local_port),
    ...extra
  }
  yield* files.writeBytes(logFile(queued.id), "")
  const withheld = Object.keys((yield* Settings).env).filter((name) => !INHERITED.includes(name))
  const pid = yield* Processes.detach({
    command: [process.execPath, entrypoint, ...workerArguments(yield* realStateDir, queued)],
    directory: files.path(),
    env: Object.fromEntries(withheld.map((name) => [name, undefined]))
  }).pipe(Effect.mapError(() => setupFailed(`${process.execPath} could not be started.`, ["Check that Node is still there."])))
  const job: Job = { ...queued, pid }
  yield* files.set(jobFile(job.id), job)
  return job
}, Effect.uninterruptible)
