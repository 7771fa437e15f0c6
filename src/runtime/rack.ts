// The phones that one program offers to its clients. Each is built at its first use, and shares nothing with the others.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Scope from "effect/Scope"
import type { InvalidConfiguration } from "../core/errors.ts"
import type { Skipping } from "../core/pace.ts"
import { Settings, type SettingsValues } from "../core/settings.ts"
import { makePageKey } from "../owner/live-view.ts"
import { namedDevices } from "../store/config-file.ts"
import { folderAt } from "../store/disk.ts"
import { PATHS } from "../store/files.ts"
import { settingsFor, UNNAMED } from "../store/phones.ts"
import { makePhone, type Phone, type PhoneOptions } from "./phone.ts"

export interface RackOptions extends PhoneOptions {
  readonly virtual?: boolean
  /** The names to offer. The default is the phone that `device` or `url` chooses, or else every one that has been set up. */
  readonly offered?: ReadonlyArray<string | undefined> | undefined
  /** A lone phone needs no reservation, even if it has a name. */
  readonly takesLonePhone?: boolean
}

export interface Rack {
  /** Where the calls of a client go until it reserves a phone. */
  readonly home: Phone
  /** `home` is not among the phones that were offered, so no call may go to it. */
  readonly needsChoice: boolean
  /** Clients can move from phone to phone. */
  readonly isOpen: boolean
  /** Looks afresh, so a phone that is set up later is found. */
  readonly phones: Effect.Effect<ReadonlyArray<Phone>>
  /** A phone by any spelling of its name or udid. It need not be one that is offered. */
  readonly get: (device: string | undefined) => Effect.Effect<Phone, InvalidConfiguration>
  /** It lasts as long as the phones. */
  readonly scope: Scope.Scope
}

/** What a phone is called in `pua_phones`. No name from `--device` can begin with a bracket. */
export const nameOf = ({ settings: { device, virtual } }: Phone, all: ReadonlyArray<Phone>): string => {
  if (device !== undefined) return device
  const name = virtual ? "virtual" : UNNAMED
  return all.some(({ settings }) => settings.device === name) ? `(${name})` : name
}

/** The unnamed phone counts if it has been set up or given an address, or if there is no other. */
const setUpNames = Effect.gen(function* () {
  const [{ root, url }, named] = [yield* Settings, yield* namedDevices]
  const hasUnnamed = url !== undefined || named.length === 0 || (yield* folderAt(root).stat(PATHS.config)) !== undefined
  return hasUnnamed ? [undefined, ...named] : named
})

export const makeRack = Effect.fnUntraced(function* (options: RackOptions, advance: Skipping["advance"] | undefined) {
  const [scope, pageKey] = [yield* Effect.scope, makePageKey()]
  const [built, oneAtATime] = [new Map<string, Phone>(), Effect.unsafeMakeSemaphore(1).withPermits(1)]
  const build = Effect.fnUntraced(function* (settings: SettingsValues) {
    const phone =
      built.get(settings.stateDir) ?? (yield* Scope.extend(makePhone(settings, options.replace, advance, pageKey), scope))
    built.set(settings.stateDir, phone)
    return phone
  }, oneAtATime)
  const byName = new Map<string | undefined, Phone>()
  const get: Rack["get"] = Effect.fnUntraced(function* (device) {
    const phone = byName.get(device) ?? (yield* Effect.flatMap(settingsFor({ ...options, device }), build))
    byName.set(device, phone)
    return phone
  })
  const isPinned = options.virtual === true || (options.device ?? options.url) !== undefined
  const offered = options.offered ?? (isPinned ? [options.device] : undefined)
  // A name that cannot be one is refused now, and not left out of the list.
  if (offered !== undefined && offered.length > 1) yield* Effect.forEach(offered, get)
  const first = yield* get(offered?.length === 1 ? offered[0] : undefined)
  const names =
    offered === undefined ? Effect.provide(setUpNames, Context.make(Settings, first.settings)) : Effect.succeed(offered)
  const phones =
    offered?.length === 1
      ? Effect.succeed([first])
      : Effect.map(
          Effect.flatMap(names, (all) => Effect.allSuccesses(all.map(get))),
          (all) => [...new Set(all)]
        )
  const [lone, ...others] = options.takesLonePhone ? yield* phones : []
  const home = lone !== undefined && others.length === 0 ? lone : first
  const needsChoice = offered !== undefined && offered.length > 1 && !(yield* phones).includes(home)
  return { home, needsChoice, isOpen: offered?.length !== 1, phones, get, scope } satisfies Rack
})
