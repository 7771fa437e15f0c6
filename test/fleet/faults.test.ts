// Three host processes and a real broker. At seeded points a host is killed or frozen, the broker is killed or the caller is dropped.
import { FastCheck } from "effect"
import { setTimeout as sleep } from "node:timers/promises"
import { expect, it, type TestContext } from "vitest"
import { flowOf } from "../flows/support.ts"
import { seeded, SOAK } from "../support/property.ts"
import { spawnCli } from "../support/rig.ts"
import {
  callerAt,
  marksOn,
  mark,
  markStep,
  folderOf,
  type Host,
  IMPATIENT,
  lookInto,
  shellAt,
  startBroker,
  startHost
} from "./support.ts"

const FAULTS = ["kill the host", "freeze the host", "kill the broker", "drop the caller"] as const
const TIMEOUT = 120_000 * SOAK

/** Every fault comes in turn, on a seeded host, as the seeded request arrives at its phone. */
const plan = (rounds: number, lastRequest: number) =>
  FastCheck.sample(
    FastCheck.noBias(FastCheck.tuple(FastCheck.nat(2), FastCheck.nat(lastRequest))),
    seeded(rounds * FAULTS.length)
  ).map(([host, request], nth) => ({ nth, host, request, fault: FAULTS[nth % FAULTS.length]! }))

const startFleet = async (context: TestContext) => {
  const broker = await startBroker(context)
  const hosts = await Promise.all(["a", "b", "c"].map((name) => startHost(broker.url, name, ["phone"], { env: IMPATIENT })))
  const { call } = await callerAt(broker.url)
  /** The request waits for the fault. The function that this gives ends it, and says whether it struck. */
  const arm = (host: Host, { request, fault }: ReturnType<typeof plan>[number], drop: () => Promise<unknown>) => {
    const strikes = {
      "kill the host": host.kill,
      "freeze the host": () => host.signal("SIGSTOP"),
      "kill the broker": broker.restart
    }
    let [arrived, striking]: [number, unknown] = [0, undefined]
    const disarm = host.phone.onRequest(
      () => arrived++ === request && (striking = fault === "drop the caller" ? drop() : strikes[fault]())
    )
    return async () => {
      disarm()
      await striking
      if (fault === "kill the host" && striking) await host.restart()
      host.signal("SIGCONT")
      const areFree = async () => (await call("pua_phones")).phones?.map(({ state }: any) => state)
      await expect.poll(areFree, { timeout: 30_000 }).toEqual(["free", "free", "free"])
      return striking !== undefined
    }
  }
  return { broker, hosts, arm }
}

it(
  "no call's write arrives twice or after its caller gave up, and results agree with the phone",
  { timeout: TIMEOUT },
  async (context) => {
    const { broker, hosts, arm } = await startFleet(context)
    const struck = new Set<string>()
    for (const round of plan(1, 7)) {
      const [host, about] = [hosts[round.host]!, JSON.stringify(round)]
      const env = round.fault === "kill the broker" ? { IPHONE_USE_FLEET_TIMEOUT_SECONDS: "30" } : IMPATIENT
      const { call } = await callerAt(broker.url, env, `${host.name}/phone`)
      await expect.poll(async () => (await call("pua_observe")).error).toBeUndefined()
      host.phone.clearLogs()
      const texts = ["x", "y", "z"].map((letter) => `${round.nth}${letter}`)
      const batch = { steps: texts.map((text) => ({ op: "device", args: mark(text) })) }
      const stop = new AbortController()
      const mend = arm(host, round, () => (stop.abort(), calling))
      const calling: Promise<any> = call("pua_batch", batch, { signal: stop.signal }).catch(() => ({ dropped: true }))
      const { error, dropped } = await calling
      const arrived = marksOn(host.phone)
      if (await mend()) struck.add(round.fault)

      expect([marksOn(host.phone), arrived], about).toEqual([arrived, error || dropped ? texts.slice(0, arrived.length) : texts])
      if (round.fault === "kill the broker") expect(error, about).toBeUndefined()
      if (error) expect([error.action_executed, error.uncertain], about).toEqual([arrived.length > 0, arrived.length > 0])
      if (!(error || dropped) || arrived.length === 0) continue
      // Another's look at the screen does not let this conversation repeat what it never heard the end of.
      await (await callerAt(broker.url, IMPATIENT, `${host.name}/phone`)).call("pua_observe")
      expect([(await call("pua_batch", batch)).error.code, marksOn(host.phone)], about).toEqual(["observation_required", arrived])
    }
    expect(struck).toEqual(new Set(FAULTS))
  }
)

it("every flow is reported once, and none that has begun is run again", { timeout: TIMEOUT }, async (context) => {
  const { broker, hosts, arm } = await startFleet(context)
  const [shell, { streams }] = [shellAt(broker.url), await lookInto(broker.url)]
  const names = Array.from({ length: 6 }, (_, nth) => `flow${nth}`)
  const textsOf = (name: string) => [`${name}x`, `${name}y`]
  const folder = folderOf(Object.fromEntries(names.map((name) => [`${name}.yaml`, flowOf(textsOf(name).map(markStep))])))
  const everywhere = () => hosts.flatMap(({ phone }) => marksOn(phone))
  const struck = new Set<string>()
  for (const round of plan(1, 5)) {
    const about = JSON.stringify(round)
    for (const { phone } of hosts) phone.clearLogs()
    // The other phones are slow, so that the one with the fault gets its share.
    const others = hosts
      .filter((_, at) => at !== round.host)
      .map(({ phone }) => phone.onRequest(({ write }) => write && sleep(100)))
    const runner = spawnCli(["run", folder, "--json", ...shell.where], { env: IMPATIENT })
    const mend = arm(hosts[round.host]!, round, () => (runner.child.kill("SIGKILL"), runner.done))
    const done = await runner.done
    const arrived = marksOn(hosts[round.host]!.phone)
    if (await mend()) struck.add(round.fault)
    for (const stop of others) stop()

    expect([marksOn(hosts[round.host]!.phone), everywhere().length], about).toEqual([arrived, new Set(everywhere()).size])
    await expect.poll(streams).toEqual([])
    if (done.code === null) continue
    expect(
      done.json.flows.map(({ flow }: any) => flow),
      about
    ).toEqual(names)
    for (const { flow, verdict, error, device } of done.json.flows) {
      const seen = marksOn(hosts.find(({ name }) => device === `${name}/phone`)!.phone).filter((text) => text.startsWith(flow))
      expect(
        everywhere().filter((text) => text.startsWith(flow)),
        about
      ).toEqual(verdict === "passed" ? textsOf(flow) : seen)
      if (verdict !== "passed")
        expect([verdict, error.message, error.uncertain], about).toEqual([
          "error",
          expect.stringContaining(`host of ${device}`),
          seen.length > 0
        ])
    }
  }
  expect(struck).toEqual(new Set(FAULTS))
})
