import * as Effect from "effect/Effect"
import { loggedOr } from "../core/log.ts"
import { Settings } from "../core/settings.ts"
import { RunnerBackend } from "./backends/backend.ts"
import { answersTo, describeDevice, isBooted, isPresent, listSimulators, obstaclesOf } from "./backends/devices.ts"
import { ADVICE_ON } from "./causes.ts"
import { runSetup, type Setup } from "./context.ts"
import type { Device, Discovery } from "./results.ts"
import { configIfAny } from "./runner-config.ts"

const stepsFor = (selected: Device | undefined, attached: ReadonlyArray<Device>, configured: boolean): ReadonlyArray<string> => {
  if (selected !== undefined) return [...obstaclesOf(selected), ...(configured ? [] : [runSetup("configure")])]
  if (configured) return ["The configured phone is not among these. Connect it by cable, and unlock it."]
  return attached.length === 0
    ? [ADVICE_ON.noPhone]
    : [`Several phones are attached. Choose one by its udid: ${attached.map(describeDevice).join("; ")}`]
}

/** Lists the devices. One is selected only if it is configured, named by `--device`, or the only one attached. */
export const discover: Setup<Discovery> = Effect.gen(function* () {
  const { device: name } = yield* Settings
  const config = yield* configIfAny
  const usual = yield* RunnerBackend.runnerFor()
  // Failing to list real phones is no obstacle when a device of another kind is configured.
  const needed = usual === (yield* RunnerBackend.runnerFor(config))
  const phones = needed ? usual.listPhones : usual.listPhones.pipe(loggedOr("list phones", []))
  const [devices, simulators] = yield* Effect.all([phones, listSimulators], { concurrency: "unbounded" })
  const all = [...devices, ...simulators]
  const attached = devices.filter(isPresent)
  const named = name === undefined ? [] : all.filter(answersTo(name))
  const candidates = config === undefined ? (named.length > 0 ? named : attached) : all.filter(answersTo(config.udid))
  const selected = candidates.length === 1 ? candidates[0] : undefined
  return {
    ok: true,
    devices,
    simulators: simulators.filter((each) => isBooted(each) || each === selected),
    selected_udid: selected?.udid ?? config?.udid ?? null,
    next_steps: stepsFor(selected, candidates, config !== undefined)
  }
})
