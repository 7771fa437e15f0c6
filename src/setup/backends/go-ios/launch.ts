// Launching the runner, in a worker. Whatever is started here ends with the worker's group.
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Schema from "effect/Schema"
import type { SetupFailed } from "../../../core/errors.ts"
import { loggedOr } from "../../../core/log.ts"
import { type Invocation, Processes } from "../../../core/processes.ts"
import { List, Text } from "../../../core/shapes.ts"
import { PATHS } from "../../../store/files.ts"
import { RUNNER_SUFFIX } from "../../../store/formats.ts"
import { Store } from "../../../store/store.ts"
import { isTrueWithin, setupFailed } from "../../context.ts"
import { onDisk } from "../../disk.ts"
import type { Log, Watcher } from "../../jobs/log.ts"
import { marksOf } from "../../jobs/marks.ts"
import { listeningHost } from "../../jobs/serve.ts"
import { anyFreePort } from "../../ports.ts"
import { LOOPBACK, type RunnerConfig, runnerVariables } from "../../runner-config.ts"
import type { Runner } from "../backend.ts"
import { ADVICE, explained } from "./advice.ts"
import { mountImage } from "./image.ts"
import { valuesOf } from "./phones.ts"
import { askIos, commandFor, isError, parseLogLine, variablesFor, wordsOf } from "./program.ts"

/** From iOS 17, XCTest is reached only through a tunnel. Up to 17.4.0, go-ios can make one only as root. */
export const tunnelFor = (version: string): "none" | "root" | "userspace" => {
  const [major = 0, minor = 0, patch = 0] = version.split(".").map(Number)
  if (major < 17) return "none"
  return major === 17 && (minor < 4 || (minor === 4 && patch === 0)) ? "root" : "userspace"
}

/** go-ios does nothing, and exits with 0, unless it is given all three names. */
export const invocation: Runner["invocation"] = (files, config) => ({
  command: commandFor(
    config.udid,
    "runwda",
    `--bundleid=${config.bundle_id}${RUNNER_SUFFIX}`,
    `--testrunnerbundleid=${config.bundle_id}${RUNNER_SUFFIX}`,
    "--xctestconfig=WebDriverAgentRunner.xctest",
    "--log-output=-",
    ...runnerVariables({ ...config, open_to_network: false }).map(([name, value]) => `--env=${name}=${value}`),
    marksOf(files.path()).runwda
  ),
  directory: files.path(),
  env: {}
})

/** Every command warns of this when there is no tunnel, needed or not. */
const NO_AGENT = /^go-ios agent is not running|^failed to get tunnel info$/

/**
 * Runs a program that stays, and fails with its last complaint when it ends. Only complaints are logged: the rest of the output
 * includes the runner's own, which tells what is on the screen and what is typed.
 */
const keep = Effect.fnUntraced(function* (program: Invocation, log: Log, watch?: Watcher) {
  log(`$ ${program.command.join(" ")}`)
  let [complaint, error] = ["", ""]
  const running = (yield* Processes).follow(program, (line) => {
    const entry = line.startsWith("panic: ") ? { level: "error", msg: line } : parseLogLine(line)
    if (entry !== undefined && !/^(info|debug)$/i.test(entry.level) && !NO_AGENT.test(entry.msg)) {
      if (wordsOf(entry) !== complaint) log((complaint = wordsOf(entry)))
      if (isError(entry)) error = complaint
    }
    return watch?.(line)
  })
  const ended = (how: string) => explained({ message: `${how} ${error}`.trim() }, ["Unlock the phone, and start again."])
  yield* Effect.mapError(running, (failure) => (failure._tag === "CommandFailed" ? ended(failure.message) : failure))
  return yield* ended("ios has ended.")
})

const Tunnels = Schema.suspend(() => Schema.NullOr(List(Schema.Struct({ udid: Text }))))
const TUNNEL_SECONDS = 30

/** Starts a tunnel for this phone alone. `open` waits until it can be used, as it can again after the phone is plugged back in. */
const startTunnel = Effect.fnUntraced(function* (udid: string, log: Log) {
  const [files, port] = [yield* Store, yield* anyFreePort]
  yield* onDisk("make a folder", (fs) => fs.makeDirectory(files.path(PATHS.tunnelKeys), { recursive: true, mode: 0o700 }))
  const command = commandFor(udid, "tunnel", "start", "--userspace", marksOf(files.path()).tunnel)
  const agent = yield* Effect.forkScoped(keep({ command, directory: files.path(), env: yield* variablesFor(port) }, log))
  const isOpen = askIos(Tunnels, commandFor(udid, "tunnel", "ls"), 10, port).pipe(
    Effect.map((tunnels) => tunnels?.some((tunnel) => tunnel.udid === udid) === true),
    loggedOr("list go-ios's tunnels", false)
  )
  // go-ios looks for the phone once a second, starting a second after it is launched.
  const opened = Effect.filterOrFail(isTrueWithin(TUNNEL_SECONDS, Effect.delay(isOpen, "1 second"), 0), Boolean, () =>
    setupFailed(`go-ios made no tunnel to the phone in ${TUNNEL_SECONDS} s.`, [
      "Unlock the phone, check its cable, and start again."
    ])
  )
  return { port, open: Effect.raceFirst(opened, Fiber.join(agent)) }
})

/** A runner that is too old to know `USE_IP` would take requests from anyone on the phone's network. */
const watchForNetwork = (line: string): SetupFailed | undefined =>
  [undefined, LOOPBACK].includes(listeningHost(line))
    ? undefined
    : setupFailed("The runner listens on the phone's network, so it was stopped.", [ADVICE.runner])

export const launcher = Effect.fnUntraced(function* (config: RunnerConfig, log: Log) {
  if (config.bundle_id === undefined) return yield* setupFailed("No runner has been chosen.", ["Run `iphone-use setup`."])
  const { ProductVersion: version = "" } = yield* Effect.mapError(valuesOf(config.udid), (failure) => explained(failure))
  if (tunnelFor(version) === "root") return yield* setupFailed(`The phone has iOS ${version}.`, [ADVICE.update])
  const tunnel = tunnelFor(version) === "none" ? undefined : yield* startTunnel(config.udid, log)
  const program = { ...invocation(yield* Store, config, "launch"), env: yield* variablesFor(tunnel?.port) }
  return (watch: Watcher) =>
    Effect.zipRight(
      Effect.all([mountImage(config), tunnel?.open ?? Effect.void]),
      keep(program, log, (line) => watchForNetwork(line) ?? watch(line))
    )
})
