import * as Effect from "effect/Effect"
import { resolveSettings } from "../../core/settings.ts"
import { makeServices } from "../../runtime/phone.ts"
import { runJob } from "../../setup/jobs/worker.ts"
import type { Subcommand } from "../subcommand.ts"
import { failWith } from "../terminal.ts"

/** The entry of a job's detached process. */
const worker: Subcommand = ([stateDir, id = "", token, flag, url]) => {
  if (!stateDir || !/^[\da-f]{32}$/.test(id) || !token || flag !== "--base-url" || !url) {
    return failWith(2, "--worker is for the jobs that iphone-use starts by itself.")
  }
  return Effect.flatMap(resolveSettings({ stateDir, url }), makeServices).pipe(
    Effect.flatMap((services) => Effect.provide(runJob(id, token), services)),
    Effect.scoped,
    Effect.catchAll(({ message }) => failWith(2, message))
  )
}

export default worker
