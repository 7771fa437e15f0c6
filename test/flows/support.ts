import { Effect, ManagedRuntime, TestContext } from "effect"
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { onTestFinished } from "vitest"
import { loadFlow, type LoadOptions } from "../../src/flows/file/load.ts"
import { asPlan } from "../../src/flows/run/actions.ts"
import { replay } from "../../src/flows/run/replay.ts"
import { UNWATCHED, type Watcher } from "../../src/flows/run/watcher.ts"
import { layerTest, VirtualPhone, type VirtualPhoneOptions } from "../../src/testing.ts"
import { IPhone } from "../../src/tools/iphone.ts"
import { rig, runCli, scratch } from "../support/rig.ts"

export const flowOf = (steps: Array<string>, head = "") =>
  `version: 1\n${head}steps:\n${steps.map((step) => `  - ${step}\n`).join("")}`

/** A rig with flows of its own. `controls` are the keys of what was pressed; drags that scroll are not among them. */
export const flowRig = async (options: Parameters<typeof rig>[0] = {}) => {
  const base = await rig(options)
  const store = (name: string, text: string) => {
    mkdirSync(join(base.stateDir, "flows"), { recursive: true })
    writeFileSync(join(base.stateDir, "flows", `${name}.yaml`), text)
    return join(base.stateDir, "flows", `${name}.yaml`)
  }
  const run = (name: string, more = {}) => base.call("pua_flow", { action: "run", name, ...more })
  return {
    ...base,
    store,
    run,
    play: (steps: Array<string>, more = {}) => (store("flow", flowOf(steps)), run("flow", more)),
    save: (name: string, more = {}) => base.call("pua_flow", { action: "save", name, ...more }),
    command: (args: Array<string>, env = {}) => runCli(["run", ...args, ...base.where], { env }),
    controls: () => base.phone.touches.filter(({ kind }) => kind !== "drag").map(({ control }) => control?.key)
  }
}

export const textOf = (path: string) => readFileSync(path, "utf8")

export const filesUnder = (folder: string) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))

/** A flow of Maestro's. */
export const maestroOf = (commands: Array<string>, head = "", appId = "com.example.signin") =>
  `appId: ${appId}\n${head}---\n${commands.map((command) => `- ${command}\n`).join("")}`

/** Writes files into a new folder, and gives the path of the first. */
export const workspace = (files: Record<string, string>) => {
  const folder = scratch()
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), text)
  }
  return join(folder, Object.keys(files)[0]!)
}

/** A virtual phone on which no wait takes real time. `play` runs a flow as `iphone-use run` does, and notes each step's end. */
export const instantRig = async (options: VirtualPhoneOptions = {}, policy?: object) => {
  const runtime = ManagedRuntime.make(layerTest(options))
  onTestFinished(() => runtime.dispose())
  const [phone, tools] = await runtime.runPromise(Effect.all([VirtualPhone, IPhone]))
  mkdirSync(tools.config.stateDir, { recursive: true })
  if (policy) writeFileSync(join(tools.config.stateDir, "policy.json"), JSON.stringify(policy))
  const ends: Array<string> = []
  const watcher: Watcher = {
    ...UNWATCHED,
    ends: (_, { within = [], summary }, { status }) =>
      Effect.sync(() => void ends.push(`${status} ${[...within, summary].join(" > ")}`))
  }
  const play = (flow: string, others: Record<string, string> = {}, given: LoadOptions = { env: {} }): Promise<any> =>
    runtime.runPromise(
      loadFlow(workspace({ "flow.yaml": flow, ...others }), given).pipe(
        Effect.flatMap((loaded) => tools.run(asPlan(replay(loaded, watcher)), { budgetSeconds: Infinity })),
        Effect.match({ onSuccess: ({ result }) => result, onFailure: (error) => ({ refused: error.message }) }),
        Effect.map((result) => JSON.parse(JSON.stringify(result))),
        Effect.provide(TestContext.TestContext)
      )
    )
  const controls = () => phone.touches.filter(({ kind }) => kind !== "drag").map(({ control }) => control?.key)
  return { phone, play, ends, controls, stateDir: tools.config.stateDir }
}

/** The lines of the error for some files, of which the first is the flow, without their folder. */
export const mistakesIn = (files: Record<string, string>, options: LoadOptions = {}) => {
  const path = workspace(files)
  return Effect.runSync(Effect.flip(loadFlow(path, options)))
    .message.replaceAll(`${dirname(path)}/`, "")
    .split("\n")
}
