// Managing the app under test: what a kind of phone has to provide, and how programs are run for it.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { Call } from "../../core/call.ts"
import { ActionUncertain, AppCommandFailed, type ReadError, type WriteError } from "../../core/errors.ts"
import type { PermissionChange } from "../../core/permissions.ts"
import type { CommandFailed, Processes } from "../../core/processes.ts"
import type { Settings } from "../../core/settings.ts"
import { requireNotPaused } from "../../owner/pause.ts"
import type { Policy } from "../../owner/policy.ts"
import type { Store } from "../../store/store.ts"
import { requireWritesAllowed, sendOnce, stillOpening } from "../../wda/once.ts"
import type { Wda } from "../../wda/wda.ts"

type Services = Settings | Store | Wda | Processes | Call | Policy

export type Change = Effect.Effect<void, WriteError | AppCommandFailed, Services>
export type Lookup<A, R = never> = Effect.Effect<A, ReadError | AppCommandFailed, Services | R>

/** An `.app` folder or an `.ipa` file. */
export interface Build {
  readonly path: string
  readonly bundleId: string
  readonly name: string
  readonly version: string | undefined
  /** What it was built for, if it says. */
  readonly platform: "iPhoneOS" | "iPhoneSimulator" | undefined
  /** Differs once it has been built again. */
  readonly fingerprint: string
}

export interface Place {
  readonly latitude: number
  readonly longitude: number
}

/** What one kind of phone can do for the app under test. A member is missing where it cannot. */
export interface AppManager {
  /** The kind, as a sentence begins with it. */
  readonly kind: string
  /** The builds that it runs, if not all. */
  readonly platform?: Build["platform"]
  readonly install?: (build: Build) => Change
  readonly uninstall?: (bundleId: string) => Change
  /** Erases an app's data and permissions, and leaves it installed. Without this, a build has to be installed again. */
  readonly clear?: (bundleId: string) => Change
  /** `undefined` for a change that it cannot make. WebDriverAgent can still make iOS ask again. */
  readonly permit?: (change: PermissionChange) => ((bundleId: string) => Change) | undefined
  /** The lines of the app's own process, oldest first. */
  readonly log?: (bundleId: string, seconds: number) => Lookup<ReadonlyArray<string>>
  /** The texts of recent `.ips` reports that may be this app's, newest first. Each is fetched only when it is run. */
  readonly crashReports?: (bundleId: string, since: number) => Lookup<ReadonlyArray<Lookup<string>>, Scope.Scope>
  /** These two are for a phone that has a better way than WebDriverAgent's. */
  readonly locate?: (place: Place | undefined) => Change
  readonly appearance?: { readonly get: Lookup<string>; readonly set: (name: "light" | "dark") => Change }
  readonly clearKeychain?: Change
  readonly addMedia?: (path: string) => Change
}

/** A crash is `Name-2027-01-02-030405.ips`. The folder is mostly other reports, whose names have a dot or one of these words. */
export const CRASH_FILE = /^(Retired\/)?(?!-|JetsamEvent|Analytics|Siri|stacks|log-)[^/.]+-\d{4}(-\d+)+(\.\d+)?\.ips$/

const LONGEST_SECONDS = 300

/** How long a program may run: a large build takes minutes to install, where the call has them. */
export const secondsLeft: Effect.Effect<number, never, Call> = Effect.zipWith(Call, Clock.currentTimeMillis, ({ endAt }, now) =>
  Math.max(1, Math.min(LONGEST_SECONDS, Math.floor((endAt - now) / 1000)))
)

/** What `devicectl`, `simctl` and go-ios say when they have changed nothing. Any other failure may have come halfway. */
const REFUSED = new RegExp(
  [
    "unable to find utility|device was not found|invalid device|unable to lookup in current state",
    "provisioning profile|code signature|integrity could not be verified|free developer profile|not a valid bundle",
    "device not found|failed connecting to (zipconduit|installationproxy)|not properly signed"
  ].join("|"),
  "i"
)

export const commandFailed = ({ message }: { readonly message: string }): AppCommandFailed => new AppCommandFailed(message)

const writeFailed = (failure: CommandFailed): AppCommandFailed | ActionUncertain =>
  failure.reason === "missing" || (failure.reason === "exit" && REFUSED.test(failure.message))
    ? commandFailed(failure)
    : new ActionUncertain(
        "action_uncertain",
        `${failure.message.replace(/\.?$/, ".")} It may have taken effect, and was not run again.`
      )

/** Runs a program that changes the phone, under the same rules as a write to WebDriverAgent. One for an app can quit it. */
export const changeBy = (
  request: string,
  app: string | undefined,
  run: (seconds: number) => Effect.Effect<unknown, CommandFailed, Processes | Settings>
): Change =>
  Effect.gen(function* () {
    yield* Effect.zipRight(requireWritesAllowed, requireNotPaused)
    const about = app === undefined ? { request, opens: yield* stillOpening } : { request, subject: { app }, opens: "" }
    yield* sendOnce(about, Effect.mapError(Effect.flatMap(secondsLeft, run), writeFailed))
  })
