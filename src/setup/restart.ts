import * as Effect from "effect/Effect"
import { stop } from "./actions.ts"
import { type Setup, setupFailed } from "./context.ts"
import { RESTART_ELSEWHERE } from "./health.ts"
import { isRunner } from "./job-record.ts"
import { activeJobs, orphans } from "./ownership.ts"
import { awaitSilence, probeService } from "./probe.ts"

/** Whether there is a runner of ours to stop. It fails if what answers is someone else's. */
export const findOwnRunner: Setup<boolean> = Effect.gen(function* () {
  if ((yield* activeJobs).some(isRunner) || (yield* orphans).length > 0) return true
  if (!(yield* probeService).reachable) return false
  return yield* setupFailed("What answers was not started by this set-up, so it was left alone.", [RESTART_ELSEWHERE])
})

/**
 * Stops our runner, and waits until nothing answers on this computer's port. A phone's runner goes out of reach with its forwarder,
 * so it is the next worker that waits for that one.
 */
export const stopForRestart: Setup<void> = Effect.gen(function* () {
  yield* stop(undefined)
  if ((yield* activeJobs).length > 0 || !(yield* awaitSilence)) {
    return yield* setupFailed("The old runner was told to stop, and has not done so.", [
      "Run this again. If it stays so, restart the phone or the simulator."
    ])
  }
})
