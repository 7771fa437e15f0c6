import * as Effect from "effect/Effect"
import { spawn } from "node:child_process"
import { realpathSync } from "node:fs"
import { Settings } from "../core/settings.ts"
import type { SetupFailed } from "../core/errors.ts"
import { randomHex } from "../core/ids.ts"
import { launcherPath } from "../core/package.ts"
import { attempt, Store } from "../store/store.ts"
import { localUrl } from "../store/config-file.ts"
import { fingerprintOf } from "./build.ts"
import { type Setup, setupFailed } from "./context.ts"
import { isActive, type Job, jobFile, logFile, timestamp } from "./job-record.ts"
import { verifiedJobs, workerArguments } from "./ownership.ts"
import type { RunnerConfig } from "./runner-config.ts"

const INHERITED = ["PATH", "HOME", "TMPDIR", "LANG", "LC_ALL", "DEVELOPER_DIR", "USER", "LOGNAME", "USBMUXD_SOCKET_ADDRESS"]
const FINISHED_JOBS_KEPT = 20

const prune: Setup<void> = Effect.gen(function* () {
  const files = yield* Store
  const finished = (yield* verifiedJobs).filter((job) => !isActive(job))
  // The cooldown is read from the last recovery.
  const lastRecovery = finished.findLast((job) => job.action === "recover")
  for (const job of finished.slice(0, -FINISHED_JOBS_KEPT)) {
    if (job !== lastRecovery) yield* Effect.all([files.remove(logFile(job.id)), files.remove(jobFile(job.id))])
  }
})

export const busyWith = (job: Job): SetupFailed =>
  setupFailed(
    `A ${job.action} job is active for this phone.`,
    ['Wait for it to finish, or stop it: `iphone-use setup --stop`, or pua_setup with action "stop".'],
    { job_id: job.id }
  )

/** Starts a detached worker. The caller holds the set-up lock, which keeps the worker waiting until its record is written. */
export const launchJob = (action: Job["action"], config: RunnerConfig | undefined, extra: Partial<Job> = {}): Setup<Job> =>
  Effect.gen(function* () {
    const files = yield* Store
    const { env } = yield* Settings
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
    const pid = yield* attempt("start a worker", () => {
      const worker = spawn(process.execPath, [entrypoint, ...workerArguments(realpathSync(files.path()), queued)], {
        cwd: files.path(),
        detached: true,
        stdio: "ignore",
        env: Object.fromEntries(INHERITED.map((name) => [name, env[name]]))
      })
      worker.on("error", () => {}).unref()
      return worker.pid
    })
    if (pid === undefined)
      return yield* setupFailed(`${process.execPath} could not be started.`, ["Check that Node is still there."])
    const job = { ...queued, pid }
    yield* files.write(jobFile(job.id), job)
    return job
  }).pipe(Effect.uninterruptible)
