import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { Settings } from "../core/settings.ts"
import type { SetupFailed } from "../core/errors.ts"
import { runSetup, type Setup } from "./context.ts"
import {
  answersTo,
  describeDevice,
  type Device,
  isBooted,
  isPresent,
  listPhones,
  listSimulators,
  obstaclesOf
} from "./devices.ts"
import { configIfAny } from "./runner-config.ts"

export interface Discovery {
  readonly ok: true
  readonly devices: ReadonlyArray<Device>
  /** Those that are booted, and the chosen one. */
  readonly simulators: ReadonlyArray<Device>
  readonly selected_udid: string | null
  readonly next_steps: ReadonlyArray<string>
}

export const CONNECT_A_PHONE =
  "Connect an iPhone by cable, unlock it and tap Trust. For a simulator: `iphone-use setup --simulator`."

const stepsFor = (selected: Device | undefined, attached: ReadonlyArray<Device>, configured: boolean): ReadonlyArray<string> => {
  if (selected !== undefined) return [...obstaclesOf(selected), ...(configured ? [] : [runSetup("configure")])]
  if (configured) return ["The configured phone is not among these. Connect it by cable, and unlock it."]
  return attached.length === 0
    ? [CONNECT_A_PHONE]
    : [`Several phones are attached. Choose one by its udid: ${attached.map(describeDevice).join("; ")}`]
}

/** Lists the devices. One is selected only if it is configured, named by `--device`, or the only one attached. */
export const discover: Setup<Discovery, SetupFailed> = Effect.gen(function* () {
  const { device: name } = yield* Settings
  const config = yield* configIfAny
  const [phones, simulators] = yield* Effect.all([Effect.either(listPhones), listSimulators], { concurrency: "unbounded" })
  const devices = config?.simulator === true ? Either.getOrElse(phones, () => []) : yield* phones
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
