import * as Effect from "effect/Effect"
import { Settings } from "../core/settings.ts"
import { DEFAULT_PORT } from "../store/config-file.ts"
import { ADVICE_ON } from "./causes.ts"
import { planConfig } from "./configure.ts"
import { type Setup, setupFailed } from "./context.ts"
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
import { CONNECT_A_PHONE } from "./discover.ts"
import { freePortFrom } from "./ports.ts"
import { otherPhones, type RunnerConfig } from "./runner-config.ts"
import { listTeams } from "./signing.ts"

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
  readonly port: number | undefined
  readonly openToNetwork: boolean | undefined
}

const oneOf = <A>(guide: Guide, noun: string, flag: string, items: ReadonlyArray<A>, describe: (item: A) => string): Setup<A> =>
  Effect.gen(function* () {
    const choices = items.map(describe)
    const item = items[items.length === 1 ? 0 : ((yield* guide.ask(`Which ${noun}?`, choices)) ?? -1)]
    return (
      item ??
      (yield* setupFailed(`There is more than one ${noun}, and none was chosen.`, [`Choose one with ${flag}.`], { choices }))
    )
  })

const candidates = (choices: Choices, previous: RunnerConfig | undefined): Setup<ReadonlyArray<Device>> =>
  Effect.gen(function* () {
    const simulators = yield* listSimulators
    const kept = choices.simulator && previous?.simulator !== true ? undefined : previous
    const wanted = choices.udid ?? kept?.udid
    const phones = choices.simulator || (choices.udid === undefined && kept?.simulator === true) ? [] : yield* listPhones
    const called = (name: string): ReadonlyArray<Device> => {
      const named = phones.filter(answersTo(name))
      return named.length > 0 ? named : simulators.filter(answersTo(name))
    }
    if (wanted !== undefined) {
      if (called(wanted).length > 0) return called(wanted)
      return yield* setupFailed(`No device is known as ${wanted}.`, [ADVICE_ON.absent, "To use another, name it with --udid."], {
        choices: phones.filter(isPresent).map(describeDevice)
      })
    }
    const { device: name } = yield* Settings
    // A nickname such as "iPhone 15" is also a simulator's name, which must not win over the phone on the desk.
    const named =
      name === undefined ? [] : called(name).filter((each) => choices.simulator || !each.simulator || each.udid === name)
    if (named.length > 0) return named
    const booted = simulators.filter(isBooted)
    const attached = choices.simulator ? (booted.length > 0 ? booted : simulators) : phones.filter(isPresent)
    const claimed = (yield* otherPhones).map(({ udid }) => udid)
    const unclaimed = attached.filter(({ udid }) => !claimed.includes(udid))
    if (attached.length > 0) return unclaimed.length > 0 ? unclaimed : attached
    return yield* choices.simulator
      ? setupFailed("There is no iOS Simulator.", ["Install one under Xcode > Settings > Components."])
      : setupFailed("No iPhone is attached.", [CONNECT_A_PHONE])
  })

const chooseTeam = (guide: Guide): Setup<string> =>
  Effect.gen(function* () {
    const teams = yield* listTeams
    if (teams.length === 0) {
      return yield* setupFailed("No signing team was found.", [
        ADVICE_ON.signIn,
        "If you know the team's id, give it with --team."
      ])
    }
    return (yield* oneOf(guide, "signing team", "--team ID", teams, ({ name, id }) => `${name} ${id}`)).id
  })

/** Bundle ids are unique across all of Apple's teams, so the team's id goes into it. */
const bundleIdFor = (team: string): string => `dev.iphone-use.team-${team.toLowerCase()}.runner`

/** Settles the device, the team, the bundle id and the port, asking only where more than one would do. */
export const chooseConfig = (guide: Guide, choices: Choices, previous: RunnerConfig | undefined): Setup<RunnerConfig> =>
  Effect.gen(function* () {
    const device = yield* oneOf(guide, "device", "--udid UDID", yield* candidates(choices, previous), describeDevice)
    yield* guide.say(`Device: ${describeDevice(device)}`)
    const obstacles = obstaclesOf(device)
    if (obstacles.length > 0) return yield* setupFailed(`${device.name} cannot be used yet.`, obstacles)
    const team = device.simulator
      ? undefined
      : (choices.team?.trim().toUpperCase() ?? previous?.team_id ?? (yield* chooseTeam(guide)))
    const taken = (yield* otherPhones).flatMap(({ ports }) => ports)
    const unnamed = (yield* Settings).device === undefined
    const config = yield* planConfig({
      udid: device.udid,
      team_id: team,
      bundle_id:
        choices.bundleId ?? (team === previous?.team_id ? previous?.bundle_id : undefined) ?? (team && bundleIdFor(team)),
      source_dir: choices.sourceDir ?? previous?.source_dir,
      local_port: choices.port ?? previous?.local_port ?? (unnamed ? yield* freePortFrom(DEFAULT_PORT, taken) : undefined),
      device_port: previous?.simulator === true ? undefined : previous?.device_port,
      // The owner opened one phone, not whichever comes after it.
      open_to_network: choices.openToNetwork ?? (previous?.udid === device.udid && previous.open_to_network)
    })
    if (team !== undefined) yield* guide.say(`Signing: team ${team}, as ${config.bundle_id}`)
    return config
  })
