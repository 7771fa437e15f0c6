import * as Effect from "effect/Effect"
import { Redaction } from "../../core/call.ts"
import type { Need } from "../../core/permissions.ts"
import { whyNot } from "../../setup/backends/abilities.ts"
import { catchUp } from "../../steps/keep-up.ts"
import type { Finished } from "../../steps/plan.ts"
import { invalidFlow } from "../file/files.ts"
import type { Flow } from "../file/load.ts"
import { type FlowStep, requiredSteps } from "../file/nodes.ts"
import type { Exposure } from "../report/camera.ts"
import type { FlowResult } from "../results.ts"
import { makeScript } from "../script/script.ts"
import { type Course, makeRunner } from "./runner.ts"
import { PictureRules } from "./screenshots.ts"
import { describeStop } from "./stop.ts"
import { inFrame, lookBack, type Walk, walkNode } from "./walk.ts"
import { UNWATCHED, type Watcher } from "./watcher.ts"

export type { StepEnd, Watcher } from "./watcher.ts"

export interface ReplayOptions {
  /** Variables for Maestro's scripts that depend on the phone, such as `MAESTRO_DEVICE_UDID`. */
  readonly globals?: Readonly<Record<string, string>> | undefined
  /** How far a run's secrets have got onto the screen, which decides whether a picture may be saved. */
  readonly exposure?: Exposure | undefined
}

/** Fails with every step that this kind of phone cannot do. */
const requireAbilities = Effect.fnUntraced(function* ({ path }: Flow, steps: ReadonlyArray<FlowStep>) {
  const [earlier, mistakes] = [new Array<Need>(), new Map<string, Parameters<typeof invalidFlow>[1][number]>()]
  const answers = new Map<string, string | undefined>()
  for (const {
    file = path,
    line,
    summary,
    traits: { needs = [] }
  } of steps) {
    // Asking costs a request, and a subflow that launches the app can be included many times.
    const asked = JSON.stringify([needs, earlier.some((need) => "path" in need && need.path !== undefined)])
    const why = answers.has(asked) ? answers.get(asked) : yield* whyNot(needs, earlier)
    answers.set(asked, why)
    if (why !== undefined)
      mistakes.set(`${file}:${line} ${why}`, { file, line, field: "", problem: `${summary} cannot be done. ${why}` })
    earlier.push(...needs)
  }
  if (mistakes.size > 0) return yield* invalidFlow(path, [...mistakes.values()])
})

const walkFlow = Effect.fnUntraced(function* (walk: Walk) {
  const { flow } = walk
  const courseAt = (at: number): Course => ({ at, within: [], isLast: true })
  let completed = 0
  const body = Effect.gen(function* () {
    for (const node of flow.steps.slice(flow.from)) {
      const halt = yield* walkNode(node, courseAt(flow.from + completed), walk)
      if (halt !== undefined) return halt
      completed++
    }
    return undefined
  })
  const frame = { ...flow, line: 1, summary: "env" }
  const halt = yield* inFrame(frame, courseAt(flow.from), courseAt(flow.stepCount - 1), walk, body)
  return halt === undefined ? yield* lookBack(walk) : { halt, observation: undefined }
})

/** Runs a checked flow while the lock is held, and stops at the first thing that it did not expect. */
export const replay = Effect.fnUntraced(function* (
  flow: Flow,
  watcher: Watcher = UNWATCHED,
  { globals, exposure }: ReplayOptions = {}
) {
  const steps = [flow.before, ...flow.steps.slice(flow.from), flow.after].flatMap(requiredSteps)
  yield* requireAbilities(flow, steps)
  // A flow that begins by opening its app does not start from the screen that its caller last saw.
  if (steps[0]?.traits.opens) yield* catchUp
  const runner = yield* makeRunner(flow, watcher)
  const { halt, observation: atTheEnd } = yield* makeScript({ ...globals, ...flow.variables }, flow.trusted).pipe(
    Effect.flatMap((script) => walkFlow({ flow, runner, script })),
    Effect.provideService(PictureRules, { anywhere: flow.trusted, exposure }),
    Effect.scoped
  )
  const stopped = halt && (halt.described ?? (yield* describeStop(halt.ending, halt, flow)))
  const result: FlowResult = (yield* Redaction).mask({
    flow: flow.name,
    complete: halt === undefined,
    completed_steps: (halt?.at ?? flow.stepCount) - flow.from,
    total_steps: flow.stepCount,
    ...runner.gathered(),
    ...(stopped ?? (atTheEnd && { observation: atTheEnd }))
  })
  const { error, observation } = result
  return { result, error, observation, picture: observation?.image } satisfies Finished
})
