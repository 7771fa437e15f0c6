import * as Effect from "effect/Effect"
import { Settings } from "../core/settings.ts"
import { DEFAULT_PORT } from "../store/config-file.ts"
import { RunnerBackend } from "./backends/backend.ts"
import { answersTo, describeDevice, isPresent, listSimulators, obstaclesOf, UNKNOWN } from "./backends/devices.ts"
import { listTeams } from "./backends/signing.ts"
import { ADVICE_ON } from "./causes.ts"
import { otherPhones, planConfig } from "./configure.ts"
import { setupFailed } from "./context.ts"
import { freePortFrom } from "./ports.ts"
import type { Device } from "./results.ts"
import { absolutePath, bundleIdFor, type RunnerConfig } from "./runner-config.ts"

/** The person who is being guided. */
export interface Guide {
  readonly say: (line: string) => Effect.Effect<void>
  /** Gives the index of the answer, or nothing if nobody is there to ask. */
  readonly ask: (question: string, answers: ReadonlyArray<string>) => Effect.Effect<number | undefined>
}

/** What was decided on the command line. The rest is kept from last time, found, or asked. */
export interface Choices {
  /** A udid, or a device's own name. */
  readonly udid: string | undefined
  readonly simulator: boolean
  readonly team: string | undefined
  readonly bundleId: string | undefined
  readonly sourceDir: string | undefined
  readonly developerImage?: string | undefined
  readonly port: number | undefined
  readonly openToNetwork: boolean | undefined
  /** Rebuild or restart even if that does not look necessary. */
  readonly rebuild: boolean
  readonly restart: boolean
}

const oneOf = Effect.fnUntraced(function* <A>(
  guide: Guide,
  noun: string,
  flag: string,
  items: ReadonlyArray<A>,
  describe: (item: A) => string
) {
  const choices = items.map(describe)
  const item = items[items.length === 1 ? 0 : ((yield* guide.ask(`Which ${noun}?`, choices)) ?? -1)]
  if (item !== undefined) return item
  return yield* setupFailed(`There is more than one ${noun}, and none was chosen.`, [`Choose one with ${flag}.`], { choices })
})

/** The devices that could be meant: by `--udid`, else the configured one, else by `--device`, else those at hand. */
const candidates = Effect.fnUntraced(function* (choices: Choices, previous: RunnerConfig | undefined) {
  const [asked, before] = [
    yield* RunnerBackend.runnerFor({ simulator: choices.simulator }),
    yield* RunnerBackend.runnerFor(previous)
  ]
  // --simulator passes over a configured device of another kind.
  const kept = choices.udid === undefined && (!choices.simulator || asked === before) ? previous : undefined
  const simulators = yield* listSimulators
  const phones = yield* (kept?.simulator === true ? before : asked).listPhones
  const called = (name: string, others: ReadonlyArray<Device>): ReadonlyArray<Device> =>
    (phones.some(answersTo(name)) ? phones : others).filter(answersTo(name))
  const wanted = choices.udid ?? kept?.udid
  if (wanted !== undefined) {
    if (called(wanted, simulators).length > 0) return called(wanted, simulators)
    return yield* setupFailed(`No device is known as ${wanted}.`, [ADVICE_ON.absent, "To use another, name it with --udid."], {
      choices: phones.filter(isPresent).map(describeDevice)
    })
  }
  const { device: name } = yield* Settings
  // A nickname such as "iPhone 15" is also a simulator's name, which must not win over the phone on the desk.
  const named =
    name === undefined ? [] : called(name, choices.simulator ? simulators : simulators.filter(({ udid }) => udid === name))
  if (named.length > 0) return named
  const offered = yield* asked.offer(phones, simulators)
  const claimed = (yield* otherPhones).map(({ udid }) => udid)
  const unclaimed = offered.filter(({ udid }) => !claimed.includes(udid))
  return unclaimed.length > 0 ? unclaimed : offered
})

const chooseTeam = Effect.fnUntraced(function* (guide: Guide) {
  const teams = yield* listTeams
  if (teams.length === 0) {
    return yield* setupFailed("No signing team was found.", [ADVICE_ON.signIn, "If you know the team's id, give it with --team."])
  }
  return (yield* oneOf(guide, "signing team", "--team ID", teams, ({ name, id }) => `${name} ${id}`)).id
})

/** Settles the device, the team, the bundle id and the port, asking only where more than one would do. */
export const chooseConfig = Effect.fnUntraced(function* (guide: Guide, choices: Choices, previous: RunnerConfig | undefined) {
  const device = yield* oneOf(guide, "device", "--udid UDID", yield* candidates(choices, previous), describeDevice)
  yield* guide.say(`Device: ${describeDevice(device)}`)
  const obstacles = obstaclesOf(device)
  if (obstacles.length > 0)
    return yield* setupFailed(`${device.name === UNKNOWN ? "The phone" : device.name} cannot be used yet.`, obstacles)
  const { signed, prebuilt } = yield* RunnerBackend.runnerFor(device)
  const team = signed ? (choices.team?.trim().toUpperCase() ?? previous?.team_id ?? (yield* chooseTeam(guide))) : undefined
  const taken = (yield* otherPhones).flatMap(({ ports }) => ports)
  const unnamed = (yield* Settings).device === undefined
  const sameRunner = prebuilt === undefined ? team === previous?.team_id : device.udid === previous?.udid
  const config = yield* planConfig({
    udid: device.udid,
    team_id: team,
    bundle_id: choices.bundleId ?? (sameRunner ? previous?.bundle_id : undefined) ?? (team && bundleIdFor(team)),
    source_dir: choices.sourceDir ?? previous?.source_dir,
    developer_image: choices.developerImage && (yield* absolutePath(choices.developerImage)),
    local_port: choices.port ?? previous?.local_port ?? (unnamed ? yield* freePortFrom(DEFAULT_PORT, taken) : undefined),
    device_port: (yield* RunnerBackend.runnerFor(previous)).forwarded ? previous?.device_port : undefined,
    // The owner's consent was for one phone, and does not pass to its successor.
    open_to_network: choices.openToNetwork ?? (previous?.udid === device.udid && previous.open_to_network)
  })
  if (team !== undefined) yield* guide.say(`Signing: team ${team}, as ${config.bundle_id}`)
  if (prebuilt === undefined) return config
  yield* Effect.zipRight(prebuilt.vouch(config, previous, guide), guide.say(`Runner: ${config.bundle_id}`))
  return yield* prebuilt.provideImage(config, guide)
})
