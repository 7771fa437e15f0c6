import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Struct from "effect/Struct"
import { loggedOr } from "../core/log.ts"
import { type CommandLine, locate, Processes } from "../core/processes.ts"
import { Settings } from "../core/settings.ts"
import { PATHS } from "../store/files.ts"
import { Store } from "../store/store.ts"
import { RunnerBackend } from "./backends/backend.ts"
import { isPresent } from "./backends/devices.ts"
import { provisioning } from "./backends/signing.ts"
import { ADVICE_ON } from "./causes.ts"
import { nextStepsOf, runSetup, type Setup, type SetupError } from "./context.ts"
import { discover } from "./discover.ts"
import { examineService, isMirroringRunning } from "./health.ts"
import { requireSource, WDA_COMMIT, WDA_VERSION } from "./jobs/source.ts"
import { type Computer, Diagnosis } from "./results.ts"
import { readConfig } from "./runner-config.ts"

const answerOf = (...command: CommandLine): Setup<string | null, never> =>
  Effect.map(Processes.run(command), (said) => said.trim()).pipe(loggedOr(`run ${command.join(" ")}`, null))

export const isSupportedNode = (version: string | null): boolean => {
  const [major = 0, minor = 0] = version?.match(/\d+/g)?.map(Number) ?? []
  return (major === 20 && minor >= 19) || (major === 22 && minor >= 12) || major >= 24
}

export const inspectComputer: Setup<Computer, never> = Effect.gen(function* () {
  const { env } = yield* Settings
  const said = yield* Effect.all(
    {
      xcode_version: answerOf("xcodebuild", "-version"),
      developer_dir: answerOf("xcode-select", "-p"),
      node_version: answerOf("node", "--version"),
      npm_version: answerOf("npm", "--version")
    },
    { concurrency: "unbounded" }
  )
  const binaries = Object.fromEntries(["xcodebuild", "xcrun", "git", "node", "npm"].map((name) => [name, locate(name, env)]))
  const checks = {
    macos: process.platform === "darwin",
    full_xcode: said.xcode_version !== null && said.developer_dir?.includes("CommandLineTools") === false,
    git: binaries.git !== null,
    node: isSupportedNode(said.node_version),
    npm: Number.parseInt(said.npm_version ?? "0", 10) >= 10
  }
  return { checks, ...said, binaries }
})

const NEEDS_A_MAC =
  "Building the runner, or using a simulator, takes a Mac with Xcode. From here, `iphone-use setup` starts a runner that is already on a phone, and --url http://127.0.0.1:PORT reaches one that is running."

/** The checks that do not count where the runner is not built. */
const FOR_BUILDING = ["macos", "full_xcode", "git", "npm", "pinned_source"] as const

/** What has to be installed before a runner can be built. */
export const missingForBuild = ({ checks }: Computer): ReadonlyArray<string> => [
  ...(checks.full_xcode ? [] : [checks.macos ? ADVICE_ON.xcode : NEEDS_A_MAC]),
  ...(checks.git ? [] : ["Install Git. On a Mac it comes with Xcode."])
]

/** Looks at this computer, the phone and the runner, and changes nothing. */
export const diagnose: Setup<Diagnosis, never> = Effect.gen(function* () {
  const files = yield* Store
  const read = yield* Effect.either(readConfig)
  const config = Either.getOrUndefined(read)
  const source = config?.source_dir ?? files.path(PATHS.source)
  const [computer, discovery, pinned, profile, mirroring, { service, trouble, upkeep }] = yield* Effect.all(
    [
      inspectComputer,
      Effect.either(discover),
      Effect.either(requireSource(source)),
      provisioning,
      isMirroringRunning,
      examineService
    ],
    { concurrency: "unbounded" }
  )
  const found = Either.getOrUndefined(discovery)
  const devices = [...(found?.devices ?? []), ...(found?.simulators ?? [])]
  const selected = devices.find(({ udid }) => udid === found?.selected_udid)
  const { paired, developer_mode } = (yield* RunnerBackend.runnerFor(selected)).checks(selected)
  const { prebuilt, signed } = yield* RunnerBackend.runnerFor(config)
  const builds = prebuilt === undefined
  const missing = builds ? missingForBuild(computer) : yield* prebuilt.missing
  const inspected = builds ? undefined : yield* prebuilt.inspect(selected, config)
  const checks = {
    ...computer.checks,
    ...inspected?.checks,
    configured: config !== undefined,
    selected_device_present: selected !== undefined && isPresent(selected),
    // A state that cannot be found out fails no check, and is listed among the manual ones.
    paired: paired ?? true,
    developer_mode: developer_mode ?? true,
    pinned_source: Either.isRight(pinned)
  }
  const when = (condition: boolean, ...steps: ReadonlyArray<string>): ReadonlyArray<string> => (condition ? steps : [])
  const problemIn = (outcome: Either.Either<unknown, SetupError>): ReadonlyArray<string> =>
    Either.isLeft(outcome) ? [[outcome.left.message, ...nextStepsOf(outcome.left)].join(" ")] : []
  const down = checks.configured && (checks.pinned_source || !builds) && service.health !== "responsive" && trouble === undefined
  const open = config?.open_to_network === true
  const nextSteps = [
    ...missing,
    ...when(!checks.node, "Install Node 20.19 or later (22.12 or later on 22, or 24 and up)."),
    ...when(builds && !checks.npm, "Install npm 10 or later."),
    ...problemIn(read),
    ...(inspected?.steps ?? []),
    // Without Xcode or go-ios no device can be listed, and saying so would only repeat the first step.
    ...when(builds ? checks.full_xcode : missing.length === 0, ...(found?.next_steps ?? problemIn(discovery))),
    ...when(builds && checks.configured, ...problemIn(pinned)),
    ...when(profile.expired === true && signed, ADVICE_ON.expired),
    ...when(down, `The runner is not answering. ${runSetup("start")}`),
    ...[trouble, upkeep].filter((step) => step !== undefined),
    ...when(mirroring, "iPhone Mirroring is running, and can hide the screen from the runner. Quit it."),
    ...when(open, "The runner is open to the phone's network. To close it: `iphone-use setup --loopback-only`.")
  ]
  return {
    ok: Object.values(builds ? checks : Struct.omit(checks, ...FOR_BUILDING)).every(Boolean),
    ...computer,
    checks,
    devices,
    selected_device: selected ?? null,
    iphone_mirroring_running: mirroring,
    open_to_network: open,
    provisioning: profile,
    source_dir: source,
    wda_version: WDA_VERSION,
    wda_commit: WDA_COMMIT,
    runtime: files.path(),
    service,
    next_steps: nextSteps,
    signing_note: "The runner is signed by the owner's own team in Xcode. A free one allows 3 apps, for 7 days at a time.",
    manual_checks: {
      apple_account_login: "user_check_required",
      certificate_trust: "user_check_required",
      phone_unlocked: "user_check_required",
      ...(paired === undefined && { paired: "user_check_required" }),
      ...(developer_mode === undefined && { developer_mode: "user_check_required" })
    }
  }
})
