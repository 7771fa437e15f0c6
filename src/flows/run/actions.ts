/** The workings behind `pua_flow` and the library's flow functions, loaded at first use. */
import * as Effect from "effect/Effect"
import type { InvalidFlow, StateUnavailable } from "../../core/errors.ts"
import type { PhoneContext } from "../../phone/conversation.ts"
import { Store } from "../../store/store.ts"
import type { Plan } from "../../tools/tool.ts"
import { loadFlow, type RunOptions } from "../file/load.ts"
import { type FlowResult, replay } from "./replay.ts"
import { locateFlow, savedPath } from "../file/saved.ts"

export { listFlows, saveFlow } from "../file/saved.ts"

export const runSaved = (
  name: string,
  options: RunOptions
): Effect.Effect<FlowResult, InvalidFlow | StateUnavailable, PhoneContext> =>
  Store.pipe(
    Effect.flatMap((files) => savedPath(files, name)),
    Effect.flatMap((path) => loadFlow(path, options)),
    Effect.flatMap((flow) => replay(flow))
  )

/** A replay as a call for the pipeline, which holds the lock around it. */
export const asPlan = (run: Effect.Effect<FlowResult, never, PhoneContext>): Plan<FlowResult, never> => ({
  tool: "pua_flow",
  appOnly: false,
  input: {},
  access: "reads",
  run
})

/** Checks a flow, given by its path or its saved name, before anything is opened. */
export const planFlow = (
  stateDir: string,
  pathOrName: string,
  options: RunOptions
): Effect.Effect<Plan<FlowResult, never>, InvalidFlow> =>
  locateFlow(stateDir, pathOrName).pipe(
    Effect.flatMap((path) => loadFlow(path, options)),
    Effect.map((flow) => asPlan(replay(flow)))
  )
