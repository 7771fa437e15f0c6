import assert from "node:assert/strict"
import { execFileSync, spawn } from "node:child_process"
import { once } from "node:events"
import { rmSync } from "node:fs"
import { join } from "node:path"
import { createInterface } from "node:readline"
import { setTimeout as sleep } from "node:timers/promises"
import { connect, ENV, LAUNCHER, mcp, newFolder, succeed, where } from "./callers.ts"
import { type Findings, fixed, median, type Row, timed, times } from "./figures.ts"
import { virtualPhone } from "./phones.ts"

const ROUNDS = 21
const SETTINGS = "com.apple.Preferences"

// Clocks start once `spawn` returns. Forking this large process would add the same to every run, and flatter the ratios.
const runToEnd = async (args: Array<string>) => {
  const child = spawn(process.execPath, args, { env: ENV, stdio: "ignore" })
  const { result, ms } = await timed(() => once(child, "exit"))
  assert.equal(result[0], 0, `${args.join(" ")} failed`)
  return ms
}

const untilListed = async (args: Array<string>) => {
  const child = spawn(process.execPath, args, { env: ENV, stdio: ["pipe", "pipe", "ignore"] })
  const start = performance.now()
  const replies = createInterface(child.stdout)[Symbol.asyncIterator]()
  const send = (message: object) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`)
  const clientInfo = { name: "bench", version: "0" }
  send({ id: 1, method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo } })
  await replies.next()
  send({ method: "notifications/initialized" })
  send({ id: 2, method: "tools/list" })
  const { value } = await replies.next()
  const ms = performance.now() - start
  assert(JSON.parse(value).result.tools.length > 0)
  // As many hosts do. Nothing may depend on a clean exit.
  child.kill("SIGKILL")
  await once(child, "exit")
  return ms
}

/** The first server after an installation leaves a code cache for the next. */
const firstStart = async () => {
  const { client } = await connect([LAUNCHER, "mcp"])
  await client.listTools()
  await client.close()
}

/** The runs take turns, so that a change in the machine's load falls on all alike. */
export const startUp = async (mobileMcp: string | undefined): Promise<Findings> => {
  const phone = await virtualPhone({ app: SETTINGS })
  const stateDir = newFolder()
  const place = where(phone.url, stateDir)
  const tap = async (input: object) => {
    // Without the note of the last tap, this one does not wait for the screen to stop after it.
    rmSync(join(stateDir, "writes.json"), { force: true })
    phone.advance(3000)
    const { result, phoneMs } = await phone.measure(() => runToEnd([LAUNCHER, "pua_tap", JSON.stringify(input), ...place]))
    return result - phoneMs
  }
  const runs: Record<"node" | "point" | "selector" | "mcp" | "mobile", Array<number>> = {
    node: [],
    point: [],
    selector: [],
    mcp: [],
    mobile: []
  }
  await firstStart()
  for (let round = 0; round < ROUNDS; round++) {
    runs.node.push(await runToEnd(["-e", "0"]))
    runs.selector.push(await tap({ selector: { label: "Airplane Mode" } }))
    runs.point.push(await tap({ x: 200, y: 80 }))
    runs.mcp.push(await untilListed([LAUNCHER, "mcp"]))
    if (mobileMcp !== undefined) runs.mobile.push(await untilListed([mobileMcp]))
  }
  await phone.close()
  const node = median(runs.node)
  const row = (measure: string, ms: number, other = ""): Row => ({
    measure,
    product: `${fixed(ms)} ms`,
    baseline: `\`node -e 0\` ${fixed(node)} ms${other}`,
    ratio: times(ms / node, 1),
    target: "at most 6x",
    met: ms / node <= 6
  })
  const mobile = mobileMcp === undefined ? "" : `, mobile-mcp ${fixed(median(runs.mobile))} ms`
  return {
    rows: [
      row("One CLI tap on a point, in a new process", median(runs.point)),
      row("One CLI tap on a label, in a new process", median(runs.selector)),
      row("MCP, spawn to `tools/list`", median(runs.mcp), mobile)
    ]
  }
}

export const residentMiB = (pid: number) =>
  Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)], { encoding: "utf8" })) / 1024

const idleMiB = (pid: number) => sleep(1000).then(() => residentMiB(pid))

/** What mobile-mcp 1.0.4 took on Linux x64 with Node 20.20, for when it is not at hand. */
const RECORDED_MIB = 77

const mobileMcpIdle = async (script: string) => {
  const { client, pid } = await connect([script])
  await client.listTools()
  return idleMiB(pid).finally(() => client.close())
}

const CALLS: Array<[string, object]> = [
  ["pua_observe", {}],

  ["pua_find", { selector: { label: "General" } }],
  ["pua_wait", { selector: { label: "Battery" } }],
  ["pua_metrics", {}]
]
// A tap waits half a second for the screen, so there are fewer of them.
const TAP: [string, object] = ["pua_tap", { selector: { label: "Airplane Mode" }, observe: "diff" }]
const MANY = 10_000

export const memory = async (mobileMcp: string | undefined): Promise<Findings> => {
  const theirs = mobileMcp === undefined ? RECORDED_MIB : await mobileMcpIdle(mobileMcp)
  const phone = await virtualPhone({ app: SETTINGS })
  await firstStart()
  const server = await mcp(phone.url)
  await server.client.listTools()
  const idle = await idleMiB(server.pid)

  const samples = []
  for (let made = 1; made <= MANY; made++) {
    await succeed(server, ...(made % 50 === 0 ? TAP : CALLS[made % CALLS.length]!))
    phone.clearLogs()
    if (made % 100 === 0) samples.push(residentMiB(server.pid))
  }
  await Promise.all([server.close(), phone.close()])
  // The heap and the compiled code reach their working size within the first quarter.
  const [early, late] = [median(samples.slice(25, 50)), median(samples.slice(75))]
  const row = (measure: string, ours: number): Row => ({
    measure,
    product: `${fixed(ours)} MiB`,
    baseline: `mobile-mcp ${fixed(theirs)} MiB idle${mobileMcp === undefined ? " (recorded)" : ""}`,
    ratio: fixed(ours / theirs, 2),
    target: "within a tenth",
    met: ours <= theirs * 1.1
  })
  return {
    rows: [
      row("Resident memory, idle", idle),

      {
        measure: "Resident memory, calls 7,500 to 10,000",
        product: `${fixed(late)} MiB`,
        baseline: `calls 2,500 to 5,000: ${fixed(early)} MiB`,
        ratio: fixed(late / early, 2),
        target: "flat (1.05)",
        met: late / early <= 1.05
      }
    ]
  }
}
