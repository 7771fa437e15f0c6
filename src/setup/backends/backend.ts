import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { SetupFailed } from "../../core/errors.ts"
import { type Invocation, locate, type Processes } from "../../core/processes.ts"
import { Settings, type SettingsValues } from "../../core/settings.ts"
import { ConfigFields, configured, localUrl, sameService } from "../../store/config-file.ts"
import type { Job } from "../../store/files.ts"
import type { Store, StoreService } from "../../store/store.ts"
import { Wda } from "../../wda/wda.ts"
import type { Guide } from "../choices.ts"
import type { Setup, SetupError } from "../context.ts"
import type { Log, Watcher } from "../jobs/log.ts"
import type { Device } from "../results.ts"
import type { RunnerConfig } from "../runner-config.ts"
import type { AppManager } from "./manager.ts"

export interface App {
  readonly name: string
  readonly bundle_id: string
}

type AppListing<R> = Effect.Effect<ReadonlyArray<App>, { readonly message: string }, R>

/** A port on this computer, or on a phone at the end of a cable. */
export type StreamAddress = { readonly port: number } & ({ readonly host: string } | { readonly udid: string })

/** What is particular to the phone that calls go to. */
export interface PhoneTraits {
  /** The name of its model, if that is known without asking. */
  readonly model: Effect.Effect<string | undefined, never, Store>
  /** Finds out `model` for later, which can take seconds. */
  readonly learnModel: Effect.Effect<void, never, Store | Processes>
  /** Where its screen stream is, given WebDriverAgent's address. */
  readonly stream: (url: string) => StreamAddress | undefined
  /** Whether it says by itself where its stream is, so that `WDA_MJPEG_URL` does not apply. */
  readonly announcesStream: boolean
  /** The runner's ports on the phone's own network. None, if it has no network of its own. */
  readonly networkPorts: ReadonlyArray<number>
  readonly hasAppStore: boolean
  /** Set if it lists its apps by itself. Otherwise they come from `Runner.listApps`. */
  readonly ownApps?: AppListing<Wda>
  /** What it can do for the app under test. It is missing for a phone that set-up does not know. */
  readonly appManager?: Effect.Effect<AppManager> | undefined
}

/** Runs the runner until it ends, showing each line of its output to `watch`. */
export type Launch = (watch: Watcher) => Setup<void>

/** What set-up does in place of fetching and building, where another computer has put the runner on the phone. */
export interface Prebuilt {
  /** What has to be installed on this computer first. */
  readonly missing: Setup<ReadonlyArray<string>, never>
  /** Fails unless the runner is taken to keep off the phone's network. Without a `guide`, nobody can be asked. */
  readonly vouch: (config: RunnerConfig, previous: RunnerConfig | undefined, guide?: Guide) => Setup<void>
  readonly provideImage: (config: RunnerConfig, guide: Guide) => Setup<RunnerConfig>
  /** Doctor's checks, and what to do about those of the phone that fail. */
  readonly inspect: (
    phone: Device | undefined,
    config: RunnerConfig | undefined
  ) => Setup<{ readonly checks: Readonly<Record<string, boolean>>; readonly steps: ReadonlyArray<string> }, never>
  /** Starts what launching needs, for as long as the job lasts. */
  readonly launcher: (
    config: RunnerConfig,
    log: Log
  ) => Effect.Effect<Launch, SetupError, Scope.Scope | Settings | Store | Processes>
}

/** How WebDriverAgent is configured, built and reached on one kind of phone. */
export interface Runner {
  /** Whether a build needs a signing team and a bundle id. */
  readonly signed: boolean
  /** Set if the runner is not built on this computer. */
  readonly prebuilt?: Prebuilt
  /** Whether the worker forwards a local port to the runner. If not, the runner listens on this computer itself. */
  readonly forwarded: boolean
  /** What the owner has to do while it starts, if anything. */
  readonly whileStarting?: string
  /** The real phones that it can be put on. */
  readonly listPhones: Effect.Effect<ReadonlyArray<Device>, SetupFailed, Processes | Settings>
  /** The devices to offer when none was named. It fails if there are none. */
  readonly offer: (phones: ReadonlyArray<Device>, simulators: ReadonlyArray<Device>) => Setup<ReadonlyArray<Device>>
  /** Doctor's checks of a device. `undefined` is a state that cannot be found out, and is left to the owner. */
  readonly checks: (device: Device | undefined) => Readonly<Record<"paired" | "developer_mode", boolean | undefined>>
  /** Fits a proposed configuration to this kind of phone, using none of the ports that are `taken`. */
  readonly adapt: (proposed: RunnerConfig, taken: ReadonlyArray<number>) => Setup<RunnerConfig>
  /** The program that builds the runner, or the one that launches it and lives as long as it does. */
  readonly invocation: (files: StoreService, config: RunnerConfig, step: "build" | "launch") => Invocation
  readonly profileExpired: Setup<boolean, never>
  /** Makes the runner reachable at `local_port` until the scope closes. */
  readonly forward: (config: RunnerConfig, log: Log) => Effect.Effect<void, { readonly message: string }, Scope.Scope>
  /** Whether what listens on `port` is the runner of this job, whose worker leads `group`. */
  readonly ownsPort: (port: number, job: Job, group: number) => Setup<boolean, never>
  readonly listApps: (udid: string) => AppListing<Processes | Settings>
}

/** What WebDriverAgent's `/status` says of the phone behind it. */
export interface PhoneStatus {
  readonly virtual?: unknown
  readonly mjpeg_port?: unknown
}

/** What a configuration or a listed device says of its kind. */
export type KindOfPhone = { readonly [Field in "udid" | "simulator" | "go_ios"]?: unknown }

/** All that differs between kinds of phone. The kind is chosen at each use, since `configure` can change it while a server runs. */
export interface RunnerBackendService {
  /** For the phone that calls go to. A virtual phone that was reached by its URL is known only by its `status`. */
  readonly phoneInUse: (status?: PhoneStatus) => Effect.Effect<PhoneTraits, never, Settings | Store>
  /** For a configuration or a listed device. With neither, it is for a real phone, by the means that this computer has. */
  readonly runnerFor: (phone?: KindOfPhone) => Effect.Effect<Runner>
}

export class RunnerBackend extends Effect.Tag("iphone-use/RunnerBackend")<RunnerBackend, RunnerBackendService>() {}

/** A kind of phone that set-up can put a runner on is a module with these exports, and a case in `kindOf`. */
interface Kind {
  readonly runner: Runner
  readonly traits: (phone: ConfigFields) => PhoneTraits
}

const kindOf = (phone: KindOfPhone): Effect.Effect<Kind> =>
  Effect.promise<Kind>(() => {
    if (phone.simulator === true) return import("./simulator.ts")
    return phone.go_ios === true ? import("./go-ios/go-ios.ts") : import("./xcode.ts")
  })

const hasXcode = (env: SettingsValues["env"]): boolean => process.platform === "darwin" || locate("xcrun", env) !== null

export const makeBackend = ({ env }: SettingsValues): RunnerBackendService => ({
  runnerFor: (phone = {}) =>
    Effect.map(kindOf(phone.udid === undefined ? { ...phone, go_ios: !hasXcode(env) } : phone), ({ runner }) => runner),
  phoneInUse: Effect.fnUntraced(function* (status: PhoneStatus = {}) {
    const { url, virtual } = yield* Settings
    if (virtual || status.virtual === true) return (yield* Effect.promise(() => import("./virtual.ts"))).traits(status)
    const settings = yield* configured
    // config.json says nothing about a phone at another URL.
    const phone = url === undefined || sameService(url, localUrl(settings.local_port)) ? settings : {}
    return (yield* kindOf(phone)).traits(phone)
  })
})
