import * as Effect from "effect/Effect"
import type { Processes } from "../core/processes.ts"
import { Settings } from "../core/settings.ts"
import { RunnerBackend } from "../setup/backends/backend.ts"
import type { Store } from "../store/store.ts"

export const modelName: Effect.Effect<string, never, Settings | Store | RunnerBackend> = Effect.gen(function* () {
  return (yield* (yield* RunnerBackend.phoneInUse()).model) ?? (yield* Settings).device ?? "iPhone"
})

export const learnModel: Effect.Effect<void, never, Settings | Store | RunnerBackend | Processes> = Effect.flatMap(
  RunnerBackend.phoneInUse(),
  (phone) => phone.learnModel
)
