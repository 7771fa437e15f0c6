import { Client } from "@modelcontextprotocol/sdk/client/index.js"
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js"
import { Effect, ManagedRuntime } from "effect"
import { spawn } from "node:child_process"
import { mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { onTestFinished } from "vitest"
import { layerWith } from "../../src/runtime/iphone.ts"
import { reply } from "./reply.ts"
import * as Virtual from "../../src/virtual/virtual-phone.ts"

export const LAUNCHER = join(import.meta.dirname, "../../bin/iphone-use.cjs")

export const APPS = {
  home: "com.apple.springboard",
  settings: "com.apple.Preferences",
  clock: "com.apple.mobiletimer",
  chat: "com.example.chat",
  ledger: "com.example.ledger",
  signIn: "com.example.signin",
  notes: "com.apple.mobilenotes",
  safari: "com.apple.mobilesafari",
  feed: "com.example.feed"
}

type Env = Record<string, string | undefined>

export const scratch = () => {
  const directory = mkdtempSync(join(tmpdir(), "iphone-use-test-"))
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }))
  return directory
}

/** No variable of the developer's may reach a real phone. Results are whole over MCP too, unless a test asks for lean ones. */
export const cleanEnv = (env: Env = {}) =>
  ({ PATH: process.env.PATH!, HOME: scratch(), IPHONE_USE_RESULTS: "full", ...env }) as Record<string, string>

/** Starts the built CLI. `done` gives its exit code and output, and `json` where stdout is a JSON document. */
export const spawnCli = (args: Array<string>, { env = {}, input }: { env?: Env; input?: string | Buffer } = {}) => {
  const child = spawn(process.execPath, [LAUNCHER, ...args], { env: cleanEnv(env) })
  onTestFinished(() => void child.kill("SIGKILL"))
  const output = { stdout: "", stderr: "" }
  child.stdout.setEncoding("utf8").on("data", (text) => (output.stdout += text))
  child.stderr.setEncoding("utf8").on("data", (text) => (output.stderr += text))
  child.stdin.on("error", () => {})
  if (input !== undefined) child.stdin.end(input)
  const done = new Promise<{ code: number | null; stdout: string; stderr: string; readonly json: any }>((resolve) =>
    child.on("close", (code) =>
      resolve({
        code,
        ...output,
        get json() {
          return JSON.parse(output.stdout)
        }
      })
    )
  )
  return { child, output, done }
}

export const runCli = (args: Array<string>, options: { env?: Env; input?: string | Buffer } = {}) =>
  spawnCli(args, { input: "", ...options }).done

/** A real MCP client on the built server. `call` gives the JSON of the result's text block. */
const connectMcp = async (args: Array<string>, { env = {}, capabilities = {} }: { env?: Env; capabilities?: object } = {}) => {
  const client = new Client({ name: "test", version: "0" }, { capabilities })
  const transport = new StdioClientTransport({ command: process.execPath, args: [LAUNCHER, "mcp", ...args], env: cleanEnv(env) })
  await client.connect(transport)
  onTestFinished(() => client.close())
  const raw = (name: string, input: any = {}, options?: object): Promise<any> =>
    client.callTool({ name, arguments: input }, undefined, options)
  const call = async (name: string, input?: any) => JSON.parse((await raw(name, input)).content[0].text)
  return { client, transport, raw, call }
}

export const startPhone = async (options: Virtual.VirtualPhoneOptions = {}) => {
  const runtime = ManagedRuntime.make(Virtual.layer(options))
  onTestFinished(() => runtime.dispose())
  return runtime.runPromise(Virtual.VirtualPhone)
}

/** The engine takes seconds to start, so unless a test asks for `ocr`, its pictures have no text. */
export const NO_OCR = { textReader: () => ({ read: () => Effect.succeed([]) }) }

/** The three ways in to the WebDriverAgent at `url`, sharing one state directory. Each gives the JSON that a caller would see. */
export const attach = (url: string, env: Env = {}, fastForward?: (millis: number) => void, ocr = false) => {
  const stateDir = join(scratch(), "state")
  const where = ["--url", url, "--state-dir", stateDir]
  const library = () => {
    const runtime = ManagedRuntime.make(layerWith({ url, stateDir, env, replace: ocr ? {} : NO_OCR }, fastForward))
    onTestFinished(() => runtime.dispose())
    const call = (name: string, input: any = {}, options?: { signal?: AbortSignal }): Promise<any> =>
      runtime.runPromise(
        Effect.map(reply(name, input), (document) => JSON.parse(JSON.stringify(document))),
        options
      )
    return { runtime, call }
  }
  return {
    stateDir,
    where,
    ...library(),
    /** Another runtime, which remembers nothing that the first does. */
    library,
    cli: (name: string, input: any = {}) =>
      runCli([name, typeof input === "string" ? input : JSON.stringify(input), ...where], { env }),
    mcp: (capabilities: object = {}) => connectMcp(where, { env, capabilities }),
    /** The directory exists once any call has been made. */
    writeState: (name: string, content: unknown) =>
      writeFileSync(join(stateDir, name), typeof content === "string" ? content : JSON.stringify(content))
  }
}

/** A virtual phone with the tools attached. Everything stops when the test ends. */
export const rig = async ({ env, ocr, ...options }: Virtual.VirtualPhoneOptions & { env?: Env; ocr?: boolean } = {}) => {
  const phone = await startPhone(options)
  const writes = () => phone.requests.filter((request) => request.write)
  const routes = () => phone.requests.map((request) => request.route)
  return { phone, writes, routes, ...attach(phone.url, env, options.latency ? undefined : phone.advance, ocr) }
}

export const lines = (observation: any): Array<string> => observation.outline.split("\n")

/** The ref of the first line that holds a text. */
export const refOf = (observation: any, text: string | RegExp): string => {
  const line = lines(observation).find((each) =>
    typeof text === "string" ? each.slice(each.indexOf(" ")).includes(text) : text.test(each)
  )
  if (line === undefined) throw new Error(`No line has ${text}:\n${observation.outline}`)
  return line.slice(0, line.indexOf(" "))
}
