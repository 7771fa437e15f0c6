import { jetstreamManager } from "@nats-io/jetstream"
import { connect } from "@nats-io/transport-node"
import { Effect, Exit, Logger, LogLevel, Scope } from "effect"
import { dirname, join } from "node:path"
import { onTestFinished, type TestContext, vi } from "vitest"
import { openLine } from "../../src/fleet/caller.ts"
import type { VirtualPhoneOptions } from "../../src/virtual/virtual-phone.ts"
import { workspace } from "../flows/support.ts"
import { launchBroker, NATS_SERVER } from "../support/broker.ts"
import { startServe } from "../support/clients.ts"
import { setUpRack } from "../support/rack.ts"
import { runCli, scratch } from "../support/rig.ts"

/** For tests that wait for a silent peer to be given up. */
export const IMPATIENT = { IPHONE_USE_FLEET_TIMEOUT_SECONDS: "3" }

/** Without nats-server the test is skipped, except in CI, where it fails. */
export const startBroker = async (context: TestContext, args = ["-js", "-sd", scratch()]) => {
  if (NATS_SERVER === undefined) {
    if (process.env.CI) throw new Error("CI needs nats-server on PATH.")
    console.warn(`Skipped, since there is no nats-server on PATH: ${context.task.name}`)
    context.skip()
  }
  const broker = await launchBroker(args)
  onTestFinished(broker.kill)
  return broker
}

/** A host process with virtual phones, which outlast it. */
export const startHost = async (
  url: string,
  name: string,
  names: Array<string>,
  { env = {}, ...options }: VirtualPhoneOptions & { env?: Record<string, string> } = {}
) => {
  const rack = await setUpRack(names, options)
  const start = () => startServe([...rack.where, "--fleet", url, "--host-name", name], env)
  const host = {
    ...rack,
    name,
    phone: rack.phones[0]!,
    serving: await start(),
    signal: (signal: NodeJS.Signals) => host.serving.child.kill(signal),
    kill: async () => (host.signal("SIGKILL"), host.serving.done),
    restart: async () => void (await host.kill(), (host.serving = await start()))
  }
  return host
}

export type Host = Awaited<ReturnType<typeof startHost>>

/** Commands at one shell. */
export const shellAt = (url: string, env: Record<string, string> = {}) => {
  const stateDir = join(scratch(), "state")
  const where = ["--fleet", url, "--state-dir", stateDir]
  const cli = (name: string, input: unknown = {}, ...more: Array<string>) =>
    runCli([name, JSON.stringify(input), ...where, ...more], { env })
  return {
    stateDir,
    where,
    cli,
    call: async (...args: Parameters<typeof cli>) => (await cli(...args)).json,
    run: (args: Array<string>, more: object = {}) => runCli(["run", ...args, ...where], { env: { ...env, ...more } })
  }
}

/** The line that `mcp --fleet` uses, with a connection of its own, in this process. */
export const callerAt = async (url: string, env: Record<string, string> = {}, device?: string) => {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value)
  const scope = Effect.runSync(Scope.make())
  const close = () => Effect.runPromise(Scope.close(scope, Exit.void))
  onTestFinished(close)
  const opening = openLine(url, { stateDir: join(scratch(), "state"), virtual: false, device }, "own")
  const { line } = await Effect.runPromise(opening.pipe(Scope.extend(scope), Logger.withMinimumLogLevel(LogLevel.Error)))
  const call = async (name: string, input: unknown = {}, options?: { signal: AbortSignal }): Promise<any> =>
    (await Effect.runPromise(line.call(name, input), options)).result
  return { line, call, close }
}

/** What a broker keeps, and all that passes through it from now on. */
export const lookInto = async (url: string) => {
  const connection = await connect({ servers: url, maxReconnectAttempts: -1, reconnectTimeWait: 100 })
  onTestFinished(() => connection.close())
  const streams = async () => (await jetstreamManager(connection)).streams.list().next()
  const record = (subject: string) => {
    const heard: Array<string> = []
    connection.subscribe(subject, { callback: (_, message) => void heard.push(message.string()) })
    return connection.flush().then(() => heard)
  }
  return { streams, record }
}

export const folderOf = (files: Record<string, string>) => dirname(workspace(files))

const marks: Array<string> = []

export const latitudeOf = (text: string) => (marks.includes(text) ? marks.indexOf(text) : marks.push(text) - 1) / 1000

/** The arguments of one write that can be told from every other: it moves the phone to a place that stands for the text. */
export const mark = (text: string) => ({ action: "set_location", latitude: latitudeOf(text), longitude: 0 })
export const markStep = (text: string) => `device: ${JSON.stringify(mark(text))}`

export const marksOn = ({ requests }: Host["phone"]) =>
  requests
    .filter(({ route }) => route.endsWith("simulatedLocation"))
    .map(({ body }: any) => marks[Math.round(body.latitude * 1000)]!)
