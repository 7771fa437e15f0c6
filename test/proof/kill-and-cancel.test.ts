import { Effect, Exit, Fiber } from "effect"
import { readdirSync, readFileSync } from "node:fs"
import { setTimeout as sleep } from "node:timers/promises"
import { beforeAll, describe, expect, it } from "vitest"
import { call } from "../../src/runtime/reply.ts"
import { seeded, SOAK } from "../support/property.ts"
import { spawnCli } from "../support/rig.ts"
import { ERRAND, expectRecovery, expectWholeFiles, formRig, type FormRig, holdRequest, PRESS } from "./aftermath.ts"
import { FORM } from "./scenarios.ts"
import { dice, isAtRest, isWrite, openPhone, openStage } from "./stage.ts"

/** Whether each request of the errand is a write. */
let course: Array<boolean>

beforeAll(async () => {
  const { phone, close } = await openPhone()
  const stage = openStage(phone)
  phone.show(FORM)
  phone.clearLogs()
  expect((await stage.library()("pua_batch", ERRAND)).complete).toBe(true)
  course = phone.requests.map(isWrite)
  await Promise.all([stage.close(), close()])
})

/** Seeded request numbers: in turn a write, a read after a write, and a request before any. */
const pointsFor = (name: string, count: number) => {
  const { pick } = dice(seeded(1).seed + name.length)
  const kinds = [
    (at: number) => course[at],
    (at: number) => at > course.indexOf(true) && !course[at],
    (at: number) => at < course.indexOf(true)
  ]
  return (nth: number) => pick([...course.keys()].filter(kinds[(nth + count) % 3]!))
}

const runs = (count: number) => Array.from({ length: count * SOAK }, (_, nth) => nth)

const line = (message: object) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`
const toolCall = (id: number, name: string, input: object) =>
  line({ id, method: "tools/call", params: { name, arguments: input } })

const startCli = ({ where }: FormRig) =>
  spawnCli(["pua_batch", JSON.stringify(ERRAND), ...where], { env: { WDA_IMAGE: "original" } })

const startMcp = ({ where }: FormRig) => {
  const server = spawnCli(["mcp", ...where], { env: { WDA_IMAGE: "original" } })
  server.child.stdin.write(toolCall(1, "pua_batch", ERRAND))
  return server
}

/** Where there is a `/proc`: the processes whose command line names this state directory. */
const survivors = ({ stateDir }: FormRig) =>
  (process.platform === "linux" ? readdirSync("/proc") : []).filter((pid) =>
    Effect.runSync(
      Effect.orElseSucceed(
        Effect.try(() => /^\d+$/.test(pid) && readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(stateDir)),
        () => false
      )
    )
  )

describe.each([
  ["the CLI", "SIGKILL", startCli],
  ["the CLI", "SIGTERM", startCli],
  ["the MCP server", "SIGKILL", startMcp],
  ["the MCP server", "SIGTERM", startMcp]
] as const)("%s, on %s,", (name, signal, start) => {
  const point = pointsFor(name + signal, signal === "SIGKILL" ? 0 : 1)
  it.each(runs(2))("ends at once during a request, and leaves all in order (%i)", async (nth) => {
    const rig = await formRig()
    const at = point(nth)
    const held = holdRequest(rig, at)
    const { child, done } = start(rig)
    await held.arrived
    expect(survivors(rig).length).toBe(process.platform === "linux" ? 1 : 0)
    child.kill(signal)
    expect((await done).stdout).toBe("")
    held.release()
    expect([rig.phone.requests.length, survivors(rig)]).toEqual([at + 1, []])
    await expectRecovery(rig)
  })
})

const delays = dice(seeded(1).seed)

it.each(runs(4))("leaves all in order when it is killed between requests (%i)", async (nth) => {
  const rig = await formRig()
  // The last request is held, so that the call cannot finish first.
  const [from, last] = [holdRequest(rig, delays.below(course.length - 1)), holdRequest(rig, course.length - 1)]
  const { child, done } = startCli(rig)
  await from.arrived
  from.release()
  await sleep(delays.below(15))
  child.kill(nth % 2 === 0 ? "SIGKILL" : "SIGTERM")
  await done
  last.release()
  await expectRecovery(rig, false)
})

describe("the MCP server", () => {
  const point = pointsFor("mcp", 0)

  it.each(runs(2))("finishes its call when stdin closes, and exits (%i)", async (nth) => {
    const rig = await formRig()
    const held = holdRequest(rig, point(nth))
    const { child, done } = startMcp(rig)
    await held.arrived
    await new Promise<void>((resolve) => child.stdin.end(resolve))
    held.release()
    const { code, json } = await done
    expect([code, JSON.parse(json.result.content[0].text).complete, isAtRest(rig.phone)]).toEqual([0, true, true])
    expect([rig.phone.requests.filter(isWrite).length, survivors(rig)]).toEqual([course.filter(Boolean).length, []])
    expect((await rig.call(...PRESS)).error).toBeUndefined()
    expectWholeFiles(rig.stateDir)
  })

  it.each(runs(3))("sends nothing further for a cancelled call, or for one that waited behind it (%i)", async (nth) => {
    const rig = await formRig()
    const at = point(nth)
    const held = holdRequest(rig, at)
    const { child, output } = startMcp(rig)
    child.stdin.write(toolCall(2, ...PRESS))
    await held.arrived
    for (const requestId of [2, 1]) child.stdin.write(line({ method: "notifications/cancelled", params: { requestId } }))
    // This takes its turn after both, and fails before it asks the phone for anything.
    child.stdin.write(toolCall(3, "pua_flow", { action: "run", name: "missing" }))
    await expect.poll(() => output.stdout).toContain("invalid_flow")
    held.release()
    await expectRecovery({ ...rig, library: () => (expect(rig.phone.requests.length).toBe(at + 1), rig.library()) })
    expect(JSON.parse(output.stdout).id).toBe(3)
  })
})

describe.each(["its fiber is interrupted", "its layer closes"])("a library call, when %s,", (how) => {
  const point = pointsFor(how, 0)
  it.each(runs(6))("ends, and sends nothing further (%i)", async (nth) => {
    const rig = await formRig()
    const at = point(nth)
    const held = holdRequest(rig, at)
    const fibers = [rig.runtime.runFork(call("pua_batch", ERRAND))]
    await held.arrived
    fibers.unshift(rig.runtime.runFork(call(...PRESS)))
    await sleep(0)
    await (how === "its layer closes" ? rig.runtime.dispose() : Effect.runPromise(Fiber.interruptAll(fibers)))
    held.release()
    const exits = await Effect.runPromise(Effect.forEach(fibers, Fiber.await))
    expect([exits.map(Exit.isInterrupted), rig.phone.requests.length]).toEqual([[true, true], at + 1])
    await expectRecovery(rig)
  })
})
