/** Implements `pua_flow` and the library's flow functions. It is loaded at first use. */
import * as Effect from "effect/Effect"
import type { InvalidFlow } from "../../core/errors.ts"
import type { Finished, Plan, Work } from "../../steps/plan.ts"
import { Store } from "../../store/store.ts"
import { loadFlow, type RunOptions } from "../file/load.ts"
import { locateFlow, savedFile } from "../file/saved.ts"
import { FlowResult } from "../results.ts"
import { replay } from "./replay.ts"

export { omitSteps, showFlow } from "../saved/edit.ts"
export { listFlows, listSome } from "../saved/list.ts"
export { saveFlow } from "../saved/save.ts"

export const runSaved = Effect.fnUntraced(function* (name: string, options: RunOptions) {
  const { path } = yield* savedFile(yield* Store, name)
  return yield* replay(yield* loadFlow(path, options))
})

/** A replay as a call for the pipeline, which holds the lock around it. */
export const asPlan = (run: Work<Finished<FlowResult>, InvalidFlow>): Plan<FlowResult, InvalidFlow> => ({
  tool: "pua_flow",
  access: "reads",
  run
})

/** Checks a flow, given by its path or its saved name, before anything is opened. */
export const planFlow = (
  stateDir: string,
  pathOrName: string,
  options: RunOptions
): Effect.Effect<Plan<FlowResult, InvalidFlow>, InvalidFlow> =>
  locateFlow(stateDir, pathOrName).pipe(
    Effect.flatMap((path) => loadFlow(path, options)),
    Effect.map((flow) => asPlan(replay(flow)))
  )
