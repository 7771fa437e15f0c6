import * as Effect from "effect/Effect"
import { loggedOr } from "../core/log.ts"
import { Settings } from "../core/settings.ts"
import { type ConfigFields, DEFAULT_PORT, isSameName } from "../store/config-file.ts"
import { PATHS } from "../store/files.ts"
import { knownPhones } from "../store/phones.ts"
import { makeStore, Store, withLock } from "../store/store.ts"
import { RunnerBackend } from "./backends/backend.ts"
import { answersTo, listSimulators } from "./backends/devices.ts"
import { listTeams } from "./backends/signing.ts"
import { setupFailed } from "./context.ts"
import { busyWith } from "./jobs/launch.ts"
import { activeJobs } from "./jobs/ownership.ts"
import { withSetupLock } from "./jobs/record.ts"
import { requireSource } from "./jobs/source.ts"
import { freePortFrom } from "./ports.ts"
import { absolutePath, configIfAny, decodeConfig, DEVICE_PORT, type RunnerConfig } from "./runner-config.ts"

export type Wishes = {
  readonly [Name in Exclude<keyof RunnerConfig, "simulator" | "go_ios" | "mjpeg_device_port">]?: RunnerConfig[Name] | undefined
}

const SETTINGS = ["udid", "team_id", "bundle_id", "source_dir", "local_port", "device_port"] as const
const UUID = /^[\dA-F]{8}(-[\dA-F]{4}){3}-[\dA-F]{12}$/i

const phonesIfAny = Effect.flatMap(RunnerBackend.runnerFor(), ({ listPhones }) => listPhones.pipe(loggedOr("list phones", [])))

/** A real phone's udid is never a UUID. A UUID is a simulator's udid, or the second id that devicectl gives a real phone. */
const deviceBehind = Effect.fnUntraced(function* (udid: string) {
  if (!UUID.test(udid)) return undefined
  return (yield* listSimulators).find(answersTo(udid)) ?? (yield* phonesIfAny).find(answersTo(udid))
})

/** The ports of this computer that a phone's settings take up. */
const localPortsOf = (settings: ConfigFields) =>
  Effect.map(RunnerBackend.runnerFor(settings), ({ forwarded }) =>
    [settings.local_port ?? DEFAULT_PORT, ...(forwarded ? [] : [settings.mjpeg_device_port])].map(Number)
  )

/** The other phones that are set up under the same root, each with the option that chooses it. */
export const otherPhones = Effect.gen(function* () {
  const { device } = yield* Settings
  const others = (yield* knownPhones).filter(({ name }) => name !== device)
  return yield* Effect.forEach(others, ({ name, settings }) => {
    const chosenBy = name === undefined ? "no --device" : `--device ${JSON.stringify(name)}`
    return Effect.map(localPortsOf(settings), (ports) => ({ chosenBy, udid: settings.udid, ports }))
  })
})

const requireRealTeam = Effect.fnUntraced(function* (id: string) {
  const teams = yield* listTeams
  const meant = teams.find((team) => team.personalCode === id)
  if (meant === undefined || teams.some((team) => team.id === id)) return
  yield* setupFailed(`${id} is the code in a certificate's name, not a team id.`, [`Use ${meant.id}, that certificate's team.`])
})

/** Builds and checks the configuration that was asked for, without saving it. */
export const planConfig = Effect.fnUntraced(function* (wishes: Wishes) {
  if (wishes.udid === undefined) {
    return yield* setupFailed("Configuring needs a udid.", ["Choose one of the devices."], { devices: yield* phonesIfAny })
  }
  const found = yield* deviceBehind(wishes.udid)
  const udid = found?.udid ?? wishes.udid
  const { device, udid: chosen = udid } = yield* Settings
  if (!isSameName(chosen, udid)) {
    return yield* setupFailed(`--device names the phone ${chosen}, not ${udid}.`, ["Give the other phone a name of its own."])
  }
  const previous = yield* configIfAny
  const taken = (yield* otherPhones).flatMap(({ ports }) => ports)
  const usual = device === undefined ? DEFAULT_PORT : previous?.local_port
  const port =
    wishes.local_port ?? (usual !== undefined && !taken.includes(usual) ? usual : yield* freePortFrom(DEFAULT_PORT + 1, taken))
  const managed = (yield* Store).path(PATHS.source)
  const source = yield* absolutePath(wishes.source_dir ?? managed)
  const proposed = {
    udid,
    team_id: wishes.team_id,
    bundle_id: wishes.bundle_id,
    source_dir: source,
    local_port: port,
    device_port: wishes.device_port ?? DEVICE_PORT,
    mjpeg_device_port: previous?.udid === udid ? previous.mjpeg_device_port : undefined,
    developer_image: wishes.developer_image ?? (previous?.udid === udid ? previous.developer_image : undefined),
    open_to_network: wishes.open_to_network || undefined
  }
  const repair = ["Correct it, or run `iphone-use setup` with no options, which finds these by itself."]
  const config = yield* decodeConfig(yield* (yield* RunnerBackend.runnerFor(found)).adapt(proposed, taken), "config", repair)
  yield* requireUnclaimed(config)
  if (config.team_id !== undefined) yield* requireRealTeam(config.team_id)
  if (source !== managed) yield* requireSource(source)
  return config
})

/** Only `configure` changes a setting, so other actions refuse a different one. Ignoring a udid would start the wrong phone. */
export const requireAsConfigured = Effect.fnUntraced(function* (wishes: Wishes) {
  const config = yield* configIfAny
  const wished = { ...wishes, source_dir: wishes.source_dir && (yield* absolutePath(wishes.source_dir)) }
  const differing = config && SETTINGS.find((name) => wished[name] !== undefined && wished[name] !== config[name])
  if (differing !== undefined) {
    return yield* setupFailed(`${differing} is not the configured one, and only action "configure" changes it.`, [
      "Leave it out, or configure first."
    ])
  }
})

/** Refuses a phone or a port that another state directory uses: the phone would have two locks, or touches would go astray. */
const requireUnclaimed = Effect.fnUntraced(function* (config: RunnerConfig) {
  const ours = yield* localPortsOf(config)
  for (const { chosenBy, udid, ports } of yield* otherPhones) {
    if (isSameName(udid, config.udid)) {
      return yield* setupFailed(`This phone is already set up, with ${chosenBy}.`, [`Use it with ${chosenBy}.`])
    }
    const shared = ports.find((port) => ours.includes(port))
    if (shared !== undefined) {
      return yield* setupFailed(`Port ${shared} belongs to the phone that is used with ${chosenBy}.`, [
        "Choose another local_port, or leave it out to be given a free one."
      ])
    }
  }
})

export const saveConfig = Effect.fnUntraced(function* (config: RunnerConfig) {
  const files = yield* Store
  const save = Effect.gen(function* () {
    const [active] = yield* activeJobs
    if (active !== undefined) return yield* busyWith(active)
    yield* requireUnclaimed(config)
    yield* files.writeBytes(PATHS.config, `${JSON.stringify(config, undefined, 2)}\n`)
  }).pipe(withSetupLock, Effect.provideService(Store, files))
  // This lock is shared by all phones, since another phone may be claiming the same port at this moment.
  yield* Effect.provideService(withLock(PATHS.devicesLock)(save), Store, makeStore((yield* Settings).root))
})
