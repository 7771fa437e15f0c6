import { Client } from "@modelcontextprotocol/sdk/client/index.js"
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js"
import { execFile, fork } from "node:child_process"
import { once } from "node:events"
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"

export const ROOT = join(import.meta.dirname, "../..")
export const LAUNCHER = join(ROOT, "bin/iphone-use.cjs")

const SCRATCH = mkdtempSync(join(tmpdir(), "iphone-use-bench-"))
process.once("exit", () => rmSync(SCRATCH, { recursive: true, force: true }))

export const newFolder = () => mkdtempSync(join(SCRATCH, "folder-"))

/** No variable of the developer's reaches what is measured. */
export const ENV = { PATH: process.env.PATH!, HOME: newFolder(), MOBILEMCP_DISABLE_TELEMETRY: "1" }

/** A way in to the built product, which always runs in a process apart from the phone's. */
export interface Caller {
  /** The text that a model would read. */
  text: (tool: string, input?: object) => Promise<string>
  close: () => Promise<unknown>
}

export const where = (url: string, stateDir: string) => ["--url", url, "--state-dir", stateDir]

export const connect = async (args: Array<string>, env: Record<string, string> = ENV) => {
  const client = new Client({ name: "bench", version: "0" })
  const transport = new StdioClientTransport({ command: process.execPath, args, env, stderr: "ignore" })
  await client.connect(transport)
  return { client, pid: transport.pid! }
}

export const mcp = (url: string, stateDir = newFolder()) => mcpWith(where(url, stateDir))

export const mcpWith = async (options: Array<string>) => {
  const { client, pid } = await connect([LAUNCHER, "mcp", ...options])
  const text: Caller["text"] = async (name, input = {}) =>
    ((await client.callTool({ name, arguments: { ...input } }, undefined, { timeout: 600_000 })) as any).content[0].text
  return { client, pid, text, close: () => client.close() }
}

export const cli = async (url: string, stateDir = newFolder()): Promise<Caller> => ({
  text: (tool, input = {}) =>
    new Promise((resolve) => {
      const args = [LAUNCHER, tool, JSON.stringify(input), ...where(url, stateDir)]
      execFile(process.execPath, args, { env: ENV }, (_, stdout) => resolve(stdout))
    }),
  close: async () => {}
})

export const library = async (url: string, stateDir = newFolder()): Promise<Caller> => {
  const child = fork(join(import.meta.dirname, "library-host.mjs"), [url, stateDir], { env: ENV, execArgv: [] })
  await once(child, "message")
  return {
    text: async (tool, input = {}) => {
      child.send({ tool, input })
      return (await once(child, "message"))[0]
    },
    close: async () => child.kill()
  }
}

/** Makes a call that has to succeed: the time of a failure says nothing. */
export const succeed = async (caller: Caller, tool: string, input?: object) => {
  const result = JSON.parse(await caller.text(tool, input))
  if (result.error !== undefined) throw new Error(`${tool} ${JSON.stringify(input)} failed: ${JSON.stringify(result.error)}`)
  return result
}
