import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Processes from "../core/processes.ts"
import * as Settings from "../core/settings.ts"
import * as RunnerBackend from "../setup/backends/backend.ts"
import { runJob } from "../setup/jobs/worker.ts"
import { filesAt, Store } from "../store/store.ts"
import * as Transport from "../wda/transport.ts"
import type { Subcommand } from "./subcommand.ts"
import { exitWith, printError } from "./terminal.ts"

const fail = (message: string): Effect.Effect<void> => Effect.zipRight(printError(message), exitWith(2))

/** The entry of a job's detached process. It is not for people, so it is not among the commands. */
const worker: Subcommand = ([stateDir, id = "", token, flag, url]) => {
  if (!stateDir || !/^[\da-f]{32}$/.test(id) || !token || flag !== "--base-url" || !url) {
    return fail("--worker is for the jobs that iphone-use starts by itself.")
  }
  const services = Layer.mergeAll(Layer.succeed(Store, filesAt(stateDir)), Transport.layer, Processes.layer, RunnerBackend.layer)
  return runJob(id, token).pipe(
    Effect.provide(Layer.provideMerge(services, Settings.layer({ stateDir, url }))),
    Effect.catchAll(({ message }) => fail(message))
  )
}

export default worker
