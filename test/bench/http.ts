// What `iphone-use serve` costs: time for a call, fairness among many clients, and memory.
import * as Modern from "@modelcontextprotocol/client"
import { Client } from "@modelcontextprotocol/sdk/client/index.js"
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js"
import { spawn } from "node:child_process"
import { once } from "node:events"
import { setTimeout as sleep } from "node:timers/promises"
import { type Caller, ENV, LAUNCHER, mcp, newFolder, succeed, where } from "./callers.ts"
import { type Findings, fixed, median, type Row, timed } from "./figures.ts"
import { virtualPhone, virtualRack } from "./phones.ts"
import { residentMiB } from "./processes.ts"

const ERAS = ["2025-11-25", "2026-07-28"] as const
const SETTINGS = "com.apple.Preferences"
const PHONES = 20

export const serve = async (args: Array<string>) => {
  const child = spawn(process.execPath, [LAUNCHER, "serve", "--json", ...args], { env: ENV, stdio: ["ignore", "pipe", "ignore"] })
  const stop = () => child.kill()
  process.once("exit", stop)
  child.once("exit", () => process.off("exit", stop))
  const { url, token } = JSON.parse(String((await once(child.stdout, "data"))[0]))
  const connect = async (era: (typeof ERAS)[number] = ERAS[1], name = "bench"): Promise<Caller> => {
    const [info, init] = [{ name, version: "0" }, { requestInit: { headers: { authorization: `Bearer ${token}` } } }]
    const isOld = era === ERAS[0]
    const client: any = isOld ? new Client(info) : new Modern.Client(info, { versionNegotiation: { mode: { pin: era } } })
    const transport: any = new (isOld ? StreamableHTTPClientTransport : Modern.StreamableHTTPClientTransport)(new URL(url), init)
    await client.connect(transport)
    return {
      text: async (tool, input = {}) => (await client.callTool({ name: tool, arguments: input })).content[0].text,
      close: async () => (isOld && (await transport.terminateSession()), client.close())
    }
  }
  return { pid: child.pid!, connect, close: () => child.kill() }
}

const TIMED: Array<[string, object]> = [
  ["pua_observe", {}],
  ["pua_press_button", { name: "volumeup" }],
  ["pua_observe", { mode: "screenshot" }]
]

/**
 * The most that each way in adds to stdio's median for any of three calls. A way has a phone of its own, and stdio has the first.
 * They take turns, so that they share the machine's moods.
 */
export const addedBy = async (ways: Record<string, (url: string) => Promise<Caller>>): Promise<Array<Row>> => {
  const openers = [(url: string) => mcp(url), ...Object.values(ways)]
  const phones = await Promise.all(openers.map(() => virtualPhone({ app: SETTINGS })))
  const callers = await Promise.all(openers.map((open, at) => open(phones[at]!.url)))
  const medians: Array<Array<number>> = []
  for (const [tool, input] of TIMED) {
    const samples = callers.map((): Array<number> => [])
    for (let round = 0; round < 150; round++)
      for (const [at, caller] of callers.entries())
        samples[at]!.push((await phones[at]!.measure(() => succeed(caller, tool, input))).ownMs)
    medians.push(samples.map((each) => median(each.slice(50))))
  }
  await Promise.all(callers.map((caller) => caller.close()))
  await Promise.all(phones.map((phone) => phone.close()))
  return Object.keys(ways).map((measure, at) => {
    const [stdio = 0, ...others] = medians.toSorted((a, b) => b[at + 1]! - b[0]! - (a[at + 1]! - a[0]!))[0]!
    const added = others[at]! - stdio
    return {
      measure,
      product: `${fixed(others[at]!, 1)} ms`,
      baseline: `stdio ${fixed(stdio, 1)} ms`,
      ratio: `${fixed(added, 1)} ms more`,
      target: "at most 5 ms more",
      met: added <= 5
    }
  })
}

const inEra = (era: (typeof ERAS)[number]) => async (url: string) => {
  const server = await serve(where(url, newFolder()))
  const caller = await server.connect(era)
  return { ...caller, close: async () => (await caller.close(), server.close()) }
}

const addedTime = () => addedBy(Object.fromEntries(ERAS.map((era) => [`A call over HTTP, revision ${era}`, inEra(era)])))

/** Each client has a job of three writes that carry its number. A phone was shared if its log has a job in pieces. */
const competition = async (): Promise<Row> => {
  const CLIENTS = 200
  const rack = await virtualRack(PHONES, { app: SETTINGS })
  const servers = [await serve(["--state-dir", rack.stateDir]), await serve(["--state-dir", rack.stateDir])]
  const compete = async (nth: number) => {
    const caller = await servers[nth % 2]!.connect(ERAS[(nth >> 1) % 2], `client ${nth}`)
    while (JSON.parse(await caller.text("pua_phones", { action: "reserve" })).error?.code === "device_busy")
      await sleep(1000 + nth * 5)
    for (let step = 0; step < 3; step++)
      await succeed(caller, "pua_device", { action: "set_location", latitude: 0, longitude: nth / 2 })
    await succeed(caller, "pua_phones", { action: "release" })
    await caller.close()
  }
  const { ms } = await timed(() => Promise.all(Array.from({ length: CLIENTS }, (_, nth) => compete(nth))))
  const stretches = rack.phones.flatMap(({ requests }) =>
    requests
      .filter(({ route }) => route.endsWith("simulatedLocation"))
      .map(({ body }) => JSON.stringify(body))
      .filter((writer, at, all) => writer !== all[at - 1])
  )
  await Promise.all([rack, ...servers].map(async (each) => each.close()))
  return {
    measure: `${CLIENTS} clients of two servers compete for ${PHONES} phones`,
    product: `${stretches.length - CLIENTS} jobs interrupted`,
    baseline: `all served in ${fixed(ms / 1000, 1)} s`,
    ratio: "",
    target: "none",
    met: stretches.length === CLIENTS
  }
}

const JOB: Array<[string, object]> = [
  ["pua_phones", { action: "reserve" }],
  ["pua_observe", {}],
  ["pua_find", { selector: { label: "Wi-Fi" } }],
  ["pua_observe", { mode: "screenshot" }],
  ...Array.from({ length: 20 }, (): [string, object] => ["pua_observe", {}]),
  ["pua_phones", { action: "release" }]
]

/** The resident size as 10,000 calls are made, in jobs by clients that come and go, one for each phone at a time. */
const residentWith = async (count: number) => {
  const rack = await virtualRack(count, { app: SETTINGS })
  const server = await serve(["--state-dir", rack.stateDir])
  const samples: Array<number> = []
  let jobs = 0
  const work = async () => {
    while (jobs < 10_000 / JOB.length) {
      const nth = jobs++
      const caller = await server.connect(ERAS[nth % 2], `client ${nth}`)
      for (const [tool, input] of JOB) await succeed(caller, tool, input)
      await caller.close()
      for (const phone of rack.phones) phone.clearLogs()
      if (nth % 4 === 0) samples.push(residentMiB(server.pid))
    }
  }
  await Promise.all(rack.phones.map(work))
  server.close()
  await rack.close()
  return { early: median(samples.slice(25, 50)), late: median(samples.slice(75)) }
}

const serverMemory = async (): Promise<Array<Row>> => {
  const [one, many] = [await residentWith(1), await residentWith(PHONES)]
  const each = ((many.late - one.late) * 1.048_576) / (PHONES - 1)
  return [
    {
      measure: `A server's memory with ${PHONES} busy phones`,
      product: `${fixed(many.late)} MiB`,
      baseline: `one phone: ${fixed(one.late)} MiB`,
      ratio: `${fixed(each, 1)} MB a phone`,
      target: "at most 10 MB a phone",
      met: each <= 10
    },
    {
      measure: "The same, calls 7,500 to 10,000",
      product: `${fixed(many.late)} MiB`,
      baseline: `calls 2,500 to 5,000: ${fixed(many.early)} MiB`,
      ratio: fixed(many.late / many.early, 2),
      target: "flat (1.05)",
      met: many.late / many.early <= 1.05
    }
  ]
}

export const overHttp = async (): Promise<Findings> => ({
  rows: [...(await addedTime()), await competition(), ...(await serverMemory())]
})
