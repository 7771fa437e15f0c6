import { spawn } from "node:child_process"
import { once } from "node:events"
import type { Duplex } from "node:stream"
import { expect, it, onTestFinished } from "vitest"
import { cleanEnv, LAUNCHER, scratch } from "../support/rig.ts"

/** Starts its arguments on the pipe that it was given as descriptor 3, which this test keeps open. */
const HOST = `require("child_process").spawn(process.argv[1], process.argv.slice(2), { stdio: [3, 3, "ignore"] })`

it.each([
  ["itself", [], {}],
  ["through npx's shell", ["sh", "-c", '"$@"; true', "sh"], { npm_command: "exec" }]
])("exits when the host that started it %s is killed, although stdin stays open", async (_, wrapper, env) => {
  const server = [process.execPath, LAUNCHER, "mcp", "--state-dir", scratch()]
  const host = spawn(process.execPath, ["-e", HOST, ...wrapper, ...server], {
    env: cleanEnv(env),
    stdio: ["ignore", "ignore", "ignore", "pipe"]
  })
  const pipe = host.stdio[3] as Duplex
  onTestFinished(() => void (host.kill("SIGKILL"), pipe.destroy()))
  pipe.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" })}\n`)
  expect(JSON.parse(String(await once(pipe, "data")))).toMatchObject({ id: 1, result: {} })
  host.kill("SIGKILL")
  // The pipe ends once every process that holds its other end has exited.
  await once(pipe.resume(), "end")
})
