// What a fleet costs a call, and what it gains a suite. The broker is a real one, on loopback.
import { connect } from "@nats-io/transport-node"
import { launchBroker, NATS_SERVER } from "../support/broker.ts"
import { mcpWith, newFolder, where } from "./callers.ts"
import { type Findings, fixed, table, times } from "./figures.ts"
import { addedBy, serve } from "./http.ts"
import { virtualRack } from "./phones.ts"
import { residentMiB } from "./processes.ts"
import { secondsToRun, suiteOf } from "./several-phones.ts"

type Broker = Awaited<ReturnType<typeof launchBroker>>

const FLOWS = 60
const [HOSTS, PHONES_EACH] = [4, 5]

const withBroker = async (measure: (broker: Broker) => Promise<Findings>): Promise<Findings> => {
  if (NATS_SERVER === undefined) return (console.error("Skipped: there is no nats-server on PATH."), {})
  const broker = await launchBroker(["-js", "-sd", newFolder()])
  return measure(broker).finally(broker.kill)
}

export const fleetCalls = (): Promise<Findings> =>
  withBroker(async (broker) => {
    const through = async (url: string) => {
      const host = await serve([...where(url, newFolder()), "--fleet", broker.url, "--host-name", "bench"])
      const caller = await mcpWith(["--fleet", broker.url, "--state-dir", newFolder()])
      return { ...caller, close: async () => (await caller.close(), host.close()) }
    }
    return { rows: await addedBy({ "A call through a fleet": through }) }
  })

/** Each host gets a new name, since the last one may not have left yet. */
let joined = 0

const secondsOn = async ({ url }: Broker, hosts: number, phonesEach: number, folder: string, ...options: Array<string>) => {
  const racks = await Promise.all(Array.from({ length: hosts }, () => virtualRack(phonesEach, { latency: 1 })))
  const servers = await Promise.all(
    racks.map(({ stateDir }) => serve(["--state-dir", stateDir, "--fleet", url, "--host-name", `host${joined++}`]))
  )
  try {
    return await secondsToRun([folder, "--fleet", url, "--state-dir", newFolder(), ...options])
  } finally {
    await Promise.all([...servers, ...racks].map(async (each) => each.close()))
  }
}

/** What passes through the broker for each flow, with every phone at work. */
const trafficWith = async (broker: Broker, ...options: Array<string>) => {
  const watcher = await connect({ servers: broker.url })
  watcher.subscribe(">", { callback: () => {} })
  const flows = HOSTS * PHONES_EACH
  await secondsOn(broker, HOSTS, PHONES_EACH, suiteOf(flows), ...options)
  const { inMsgs, inBytes } = watcher.stats()
  await watcher.close()
  return [options[0] ?? "Plain", fixed(inMsgs / flows), fixed(inBytes / flows / 1000), fixed(residentMiB(broker.pid()))]
}

export const fleetSuite = (): Promise<Findings> =>
  withBroker(async (broker) => {
    const folder = suiteOf(FLOWS)
    const [many, one] = [await secondsOn(broker, HOSTS, PHONES_EACH, folder), await secondsOn(broker, 1, 1, folder)]
    const row = {
      measure: `A suite of ${FLOWS} flows on ${HOSTS * PHONES_EACH} phones of ${HOSTS} hosts, modelled s`,
      product: fixed(many, 1),
      baseline: `${fixed(one, 1)} (one phone)`,
      ratio: times(one / many),
      target: "18x",
      met: one / many >= 18
    }
    const traffic = [await trafficWith(broker), await trafficWith(broker, "--report", `${newFolder()}/report.html`)]
    const text = table(["Run", "Messages a flow", "kB a flow", "Broker, MiB"], traffic)
    return { rows: [row], tables: [{ title: "A fleet's traffic", text }] }
  })
