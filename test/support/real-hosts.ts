// The real Codex and Claude Code, in a home folder of their own. Whatever they would send to the internet goes to a server that hangs up.
import { execFile, spawn } from "node:child_process"
import { mkdirSync, symlinkSync } from "node:fs"
import { createServer } from "node:net"
import { join } from "node:path"
import { createInterface } from "node:readline"
import { promisify } from "node:util"

export type HostName = "codex" | "claude"

const CODEX_QUESTION = [
  { id: 1, method: "initialize", params: { clientInfo: { name: "test", version: "0" } } },
  { method: "initialized" },
  { id: 2, method: "mcpServerStatus/list", params: {} }
]

/** How each is asked what a new chat would have. Neither needs an account for that. */
const ASKING = {
  codex: {
    words: ["app-server"],
    input: CODEX_QUESTION.map((message) => `${JSON.stringify(message)}\n`).join(""),
    toolsIn: ({ id, result }: any) => id === 2 && result.data.flatMap((server: any) => Object.keys(server.tools))
  },
  claude: {
    words: ["--print", "hello", "--output-format", "stream-json", "--verbose"],
    input: undefined,
    toolsIn: ({ subtype, tools }: any) => subtype === "init" && tools.map((name: string) => name.split("__").at(-1))
  }
}

export const openHost = async (name: HostName, program: string, home: string) => {
  const nowhere = createServer((socket) => socket.destroy()).unref()
  await new Promise<void>((resolve) => nowhere.listen(0, "127.0.0.1", resolve))
  const [bin, outside] = [join(home, "bin"), `http://127.0.0.1:${(nowhere.address() as any).port}`]
  mkdirSync(bin)
  symlinkSync(program, join(bin, name))
  const env = {
    HOME: home,
    PATH: `${bin}:${process.env.PATH}`,
    HTTPS_PROXY: outside,
    NO_PROXY: "127.0.0.1",
    ANTHROPIC_BASE_URL: outside,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1"
  }
  const run = async (...words: Array<string>) => (await promisify(execFile)(name, words, { env, cwd: home })).stdout

  /** The names of the tools that the host gets from its servers. */
  const tools = async (): Promise<Array<string>> => {
    const { words, input, toolsIn } = ASKING[name]
    const child = spawn(name, words, { env, cwd: home, stdio: ["pipe", "pipe", "ignore"], timeout: 60_000 })
    const ended = new Promise((resolve) => child.on("close", resolve))
    if (input !== undefined) child.stdin.write(input)
    else child.stdin.end()
    let found: Array<string> | false = false
    for await (const line of createInterface({ input: child.stdout })) {
      found ||= toolsIn(JSON.parse(line))
      if (found) child.stdin.end()
    }
    await ended
    return found || []
  }
  return { env, run, tools }
}
