// Real MCP clients of both eras: the SDK's first major version, and its second pinned to revision 2026-07-28.
import * as Modern from "@modelcontextprotocol/client"
import * as ModernStdio from "@modelcontextprotocol/client/stdio"
import { Client } from "@modelcontextprotocol/sdk/client/index.js"
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js"
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js"
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js"
import { onTestFinished, vi } from "vitest"
import { cleanEnv, LAUNCHER, spawnCli } from "./rig.ts"

export const ERAS = ["legacy", "modern"] as const
export type Era = (typeof ERAS)[number]

interface Options {
  name?: string
  capabilities?: object
  /** Answers the server's forms. */
  onForm?: (params: any) => object | Promise<object>
}

/** `raw` gives a tool's result as MCP has it, and `call` the JSON of its first block. */
const connect = async (era: Era, transport: any, { name = "test", capabilities = {}, onForm }: Options) => {
  const info = { name, version: "0" }
  const stated = { capabilities: { ...capabilities, ...(onForm && { elicitation: { form: {} } }) } }
  const client: any =
    era === "legacy"
      ? new Client(info, stated)
      : new Modern.Client(info, { ...stated, versionNegotiation: { mode: { pin: "2026-07-28" } } })
  if (onForm)
    client.setRequestHandler(era === "legacy" ? ElicitRequestSchema : "elicitation/create", ({ params }: any) => onForm(params))
  await client.connect(transport)
  onTestFinished(() => client.close())
  const raw = (tool: string, input: any = {}, options?: object): Promise<any> =>
    client.callTool({ name: tool, arguments: input }, ...(era === "legacy" ? [undefined, options] : [options]))
  const call = async (tool: string, input?: any, options?: object) =>
    JSON.parse((await raw(tool, input, options)).content[0].text)
  return { client, transport, raw, call }
}

/** `args` follow `iphone-use mcp`. */
export const overStdio = (era: Era, args: Array<string>, { env = {}, ...options }: Options & { env?: object } = {}) => {
  const command = { command: process.execPath, args: [LAUNCHER, "mcp", ...args], env: cleanEnv({ ...env }) }
  return connect(
    era,
    era === "legacy" ? new StdioClientTransport(command) : new ModernStdio.StdioClientTransport(command),
    options
  )
}

export const overHttp = (era: Era, { url, token }: { url: string; token: string }, options: Options & { fetch?: any } = {}) => {
  const init = { requestInit: { headers: { authorization: `Bearer ${token}` } }, fetch: options.fetch }
  const Transport = era === "legacy" ? StreamableHTTPClientTransport : Modern.StreamableHTTPClientTransport
  return connect(era, new Transport(new URL(url), init), options)
}

/** Starts `iphone-use serve`. `page` is the owner's address. */
export const startServe = async (args: Array<string>, env: Record<string, string> = {}) => {
  const { child, output, done } = spawnCli(["serve", "--json", ...args], { env })
  const page = () => /https?:\S+token=\w+/.exec(output.stderr)?.[0]
  await vi.waitUntil(() => child.exitCode !== null || (output.stdout.includes("\n") && page()), { timeout: 30_000, interval: 20 })
  if (child.exitCode !== null) throw new Error(`serve ended: ${output.stdout}${output.stderr}`)
  return { ...(JSON.parse(output.stdout) as { url: string; token: string }), page: page()!, child, output, done }
}
