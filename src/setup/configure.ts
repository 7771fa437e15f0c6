import * as Effect from "effect/Effect"
import { Settings } from "../core/settings.ts"
import { filesAt, Store } from "../store/store.ts"
import { CONFIG_FILE, DEFAULT_PORT, isSameName } from "../store/config-file.ts"
import { withLock } from "../store/lock.ts"
import { type Setup, setupFailed } from "./context.ts"
import { answersTo, type Device, listPhones, listSimulators } from "./devices.ts"
import { withSetupLock } from "./job-record.ts"
import { busyWith } from "./launch.ts"
import { activeJobs } from "./ownership.ts"
import { freePortFrom } from "./ports.ts"
import {
  absolutePath,
  configIfAny,
  decodeConfig,
  DEVICE_PORT,
  MANAGED_SOURCE,
  otherPhones,
  type RunnerConfig
} from "./runner-config.ts"
import { listTeams } from "./signing.ts"
import { requireSource } from "./source.ts"

export type Wishes = {
  readonly [Name in Exclude<keyof RunnerConfig, "simulator" | "mjpeg_device_port">]?: RunnerConfig[Name] | undefined
}

const SETTINGS = ["udid", "team_id", "bundle_id", "source_dir", "local_port", "device_port"] as const
const FIRST_SIMULATOR_MJPEG_PORT = 19_100
const UUID = /^[\dA-F]{8}(-[\dA-F]{4}){3}-[\dA-F]{12}$/i

const phonesIfAny = Effect.orElseSucceed(listPhones, () => [])

/** A phone's udid is never a UUID. One is a simulator's, or the other id that devicectl gives a phone. */
const deviceBehind = (udid: string): Setup<Device | undefined, never> =>
  Effect.gen(function* () {
    if (!UUID.test(udid)) return undefined
    return (yield* listSimulators).find(answersTo(udid)) ?? (yield* phonesIfAny).find(answersTo(udid))
  })

const requireRealTeam = (id: string | undefined): Setup<void> =>
  Effect.flatMap(listTeams, (teams) => {
    const meant = teams.some((team) => team.id === id) ? undefined : teams.find((team) => team.personalCode === id)
    return id === undefined || meant === undefined
      ? Effect.void
      : setupFailed(`${id} is the code in a certificate's name, not a team id.`, [`Use ${meant.id}, that certificate's team.`])
  })

/** The configuration that these wishes come to, checked and not yet saved. */
export const planConfig = (wishes: Wishes): Setup<RunnerConfig> =>
  Effect.gen(function* () {
    if (wishes.udid === undefined) {
      return yield* setupFailed("Configuring needs a udid.", ["Choose one of the devices."], { devices: yield* phonesIfAny })
    }
    const found = yield* deviceBehind(wishes.udid)
    const udid = found?.udid ?? wishes.udid
    const { device, udid: chosen = udid } = yield* Settings
    if (!isSameName(chosen, udid)) {
      return yield* setupFailed(`--device names the phone ${chosen}, not ${udid}.`, ["Give the other phone a name of its own."])
    }
    const simulator = found?.simulator === true
    const previous = yield* configIfAny
    const others = yield* otherPhones
    const taken = others.flatMap(({ ports }) => ports)
    const usual = device === undefined ? DEFAULT_PORT : previous?.local_port
    const port =
      wishes.local_port ?? (usual !== undefined && !taken.includes(usual) ? usual : yield* freePortFrom(DEFAULT_PORT + 1, taken))
    const keptMjpegPort = previous?.udid === udid ? previous.mjpeg_device_port : undefined
    // A simulator shares the Mac's ports, and is reached with no forwarder between.
    const particulars = simulator
      ? {
          device_port: port,
          mjpeg_device_port: keptMjpegPort ?? (yield* freePortFrom(FIRST_SIMULATOR_MJPEG_PORT, [...taken, port])),
          simulator
        }
      : {
          team_id: wishes.team_id,
          bundle_id: wishes.bundle_id,
          device_port: wishes.device_port ?? DEVICE_PORT,
          mjpeg_device_port: keptMjpegPort
        }
    const managed = (yield* Store).path(MANAGED_SOURCE)
    const source = yield* absolutePath(wishes.source_dir ?? managed)
    const given = {
      udid,
      ...particulars,
      source_dir: source,
      local_port: port,
      open_to_network: wishes.open_to_network || undefined
    }
    const config = yield* Effect.mapError(decodeConfig(given, "config"), (problem) =>
      setupFailed(problem, ["Correct it, or run `iphone-use setup` with no options, which finds these by itself."])
    )
    yield* requireUnclaimed(config)
    if (!simulator) yield* requireRealTeam(config.team_id)
    if (source !== managed) yield* requireSource(source)
    return config
  })

/** Only `configure` changes a setting. A udid that `start` quietly ignored would start another phone than the one that was named. */
export const requireAsConfigured = (wishes: Wishes): Setup<void> =>
  Effect.gen(function* () {
    const config = yield* configIfAny
    const wished = { ...wishes, source_dir: wishes.source_dir && (yield* absolutePath(wishes.source_dir)) }
    const differing = config && SETTINGS.find((name) => wished[name] !== undefined && wished[name] !== config[name])
    if (differing !== undefined) {
      return yield* setupFailed(`${differing} is not the configured one, and only action "configure" changes it.`, [
        "Leave it out, or configure first."
      ])
    }
  })

/** Two states for one phone would mean two locks, and two phones on one port would get each other's touches. */
const requireUnclaimed = (config: RunnerConfig): Setup<void> =>
  Effect.gen(function* () {
    const ours = [config.local_port, ...(config.simulator === true ? [config.mjpeg_device_port] : [])]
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

export const saveConfig = (config: RunnerConfig): Setup<void> =>
  Effect.gen(function* () {
    const files = yield* Store
    const save = Effect.gen(function* () {
      const [active] = yield* activeJobs
      if (active !== undefined) return yield* busyWith(active)
      yield* requireUnclaimed(config)
      yield* files.writeBytes(CONFIG_FILE, `${JSON.stringify(config, undefined, 2)}\n`)
    }).pipe(withSetupLock, Effect.provideService(Store, files))
    // The outer lock is the root's, since another phone may be claiming the same port at this moment.
    yield* Effect.provideService(withLock("devices.lock")(save), Store, filesAt((yield* Settings).root))
  })
