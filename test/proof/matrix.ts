import { afterAll, beforeAll, expect, it } from "vitest"
import type { FaultKind, FaultOptions, LoggedRequest } from "../../src/virtual/virtual-phone.ts"
import { routes } from "../../src/wda/routes.ts"
import { seeded, SOAK } from "../support/property.ts"
import { FORM, SCENARIOS } from "./scenarios.ts"
import {
  dice,
  gate,
  isAtRest,
  isWrite,
  onArrival,
  openPhone,
  openStage,
  type Phone,
  STRUCK_ROUTES,
  routeOf,
  type Stage
} from "./stage.ts"

const FAULTS = {
  "a refused connection": ["refuse"],
  "a reset before": ["reset-before"],
  "a reset after": ["reset-after"],
  "a hang": ["hang"],
  "a late answer": ["late"],
  "a cut body": ["cut"],
  "a garbled body": ["garbage"],
  "an error before": ["error"],
  "an error after": ["error", { apply: true }],
  "an eviction before": ["evict"],
  "an eviction after": ["evict", { apply: true }],
  "a restart before": ["restart"],
  "a restart after": ["restart", { apply: true }]
} satisfies Record<string, [FaultKind, FaultOptions?]>

export type FaultName = keyof typeof FAULTS

/** Makes a fault strike the request with that number. Gives what takes it away again. */
const strike = (phone: Phone, stage: Stage, name: FaultName, at: number) => {
  const [kind, options] = FAULTS[name] as [FaultKind, FaultOptions?]
  const is = (nth: number) => (request: LoggedRequest) => request === phone.requests[nth]
  const undo: Array<() => void> = []
  if (kind === "hang" || kind === "late") {
    // The late request keeps its place in the queue until its sender has given up, and has ended or asked for more.
    const held = gate()
    const watch = onArrival(phone, (request) => {
      if (is(at)(request)) setImmediate(stage.expire)
      else if (phone.requests.length > at && routeOf(request) !== "screenshot") held.open()
    })
    undo.push(held.open, () => watch.clear())
    if (kind === "late") undo.push(phone.onRequest((request) => is(at)(request) && held.opened))
  }
  if (kind !== "late") {
    const fault = phone.fault(kind !== "refuse" ? is(at) : at === 0 ? "*" : is(at - 1), kind, options)
    undo.push(() => fault.clear())
  }
  return () => undo.forEach((step) => step())
}

const observationIn = (reply: any) => reply.observation ?? reply.error?.observation

const openMatrix = async () => {
  const { phone, device, close } = await openPhone()
  const initial = structuredClone(phone.state)

  /** Runs a scenario from a phone as good as new, and hands over what came of it before anything is cleaned up. */
  const play = async <A>(name: string, arm: (stage: Stage) => () => void, inspect: (played: any) => Promise<A> | A) => {
    const { tool, input, before, env } = SCENARIOS[name]!
    const stage = openStage(phone, env)
    try {
      phone.restart()
      Object.assign(phone.state, structuredClone(initial))
      device.alerts.length = 0
      phone.show(FORM)
      const call = stage.library()
      const extra = await before?.({ phone, stage, call })
      phone.clearLogs()
      const disarm = arm(stage)
      const reply = await call(tool, { ...input, ...(extra as object) }).finally(disarm)
      await phone.idle()
      return await inspect({ reply, requests: [...phone.requests], stage, call })
    } finally {
      await stage.close()
    }
  }

  const clean = new Map<string, ReadonlyArray<LoggedRequest>>()
  for (const [name, { fails }] of Object.entries(SCENARIOS)) {
    await play(
      name,
      () => () => {},
      ({ reply, requests }) => {
        expect(reply.error?.code, `${name}: ${reply.error?.message}`).toBe(fails)
        expect(requests.length, name).toBeGreaterThan(0)
        clean.set(name, requests)
      }
    )
  }

  /** Gives the rules that were broken. */
  const runCell = (name: string, at: number, fault: FaultName) =>
    play(
      name,
      (stage) => strike(phone, stage, fault, at),
      async ({ reply, requests, stage, call }) => {
        const broken: Array<string> = []
        const rule = (text: string, holds: unknown) => holds || broken.push(text)
        const { error } = reply
        const writes: Array<LoggedRequest> = requests.filter(isWrite)
        // A new session forgets that the app is in a window, so the one touch may take another route.
        const signature = ({ body, route }: LoggedRequest) =>
          name.endsWith("in a window") ? "" : `${route} ${JSON.stringify(body)}`
        const planned = clean.get(name)!.filter(isWrite).map(signature)
        const struck = fault === "a refused connection" ? undefined : requests[at]
        const inDoubt =
          struck !== undefined && isWrite(struck) && !(fault.includes("eviction") && routes[routeOf(struck)].sessionless)

        rule("the fault struck", fault === "a refused connection" ? requests.length === at : struck !== undefined)
        const left = [...planned]
        for (const write of writes) {
          const place = left.indexOf(signature(write))
          rule(`${write.route} arrives only as often as it does without a fault`, place >= 0)
          left.splice(0, place + 1)
        }
        rule("no write follows one that is in doubt", !inDoubt || writes.at(-1) === struck)
        rule("uncertain says whether a write is in doubt", (error?.uncertain ?? false) === inDoubt)
        if (error === undefined) {
          const stopped = reply.complete === false && reply.stop_reason !== undefined && "stopped_at" in reply
          rule(
            "a success did all its writes",
            stopped || (writes.length === planned.length && writes.every((write) => write.applied))
          )
          rule("a success is not claimed for a call that fails", SCENARIOS[name]!.fails === undefined)
        } else {
          rule("the error is a known one", typeof error.code === "string" && error.code !== "internal_error")
          rule("action_executed says whether a write arrived", error.action_executed === writes.length > 0)
          rule("no advice is to send it again", error.recovery?.replay_action !== true)
        }
        if ("from_step" in reply && inDoubt) rule("a flow goes on after the step in doubt", reply.from_step > reply.stopped_at)

        const hasSession =
          phone.state.sessionId !== null &&
          requests.some((each: LoggedRequest) => routeOf(each) === "applySettings" && each.applied)
        if (hasSession && !isAtRest(phone)) {
          const lastStep = requests.findLast((each: LoggedRequest) => /Session|Settings/.test(routeOf(each)))
          const untouched = routeOf(lastStep) === "createSession" || !lastStep.applied
          rule("changed settings are on record", untouched || stage.read("session.json").settings_restore)
          rule(
            "a success leaves no setting changed",
            error !== undefined || at >= requests.length - 1 || fault === "a refused connection"
          )
        }

        // Half of the next calls come from a runtime that remembers nothing.
        const next = (at + fault.length) % 2 === 0 ? call : stage.library()
        const press = () => next("pua_press_button", { name: "volumedown" })
        phone.clearLogs()
        const guarded = inDoubt && observationIn(reply) === undefined
        const first = await press()
        rule(
          `the next write is ${guarded ? "refused" : "sent"}, not ${first.error?.code}`,
          first.error?.code === (guarded ? "observation_required" : undefined)
        )
        rule("a refused write sends nothing", !guarded || phone.requests.length === 0)
        if (!guarded) rule("the next call restores the settings", isAtRest(phone))
        const seen = await next("pua_observe")
        rule(`the next observation works, not ${seen.error?.code}`, seen.outline)
        rule("settings are at rest in the end", isAtRest(phone) && stage.read("session.json").settings_restore === undefined)
        if (guarded) rule("an observation lifts the guard", (await press()).error === undefined)
        const where = `${name}, request ${at} (${routeOf(clean.get(name)![at]!)}), ${fault}, ${error?.code ?? "success"}`
        return broken.map((text) => `${where}: ${text}`)
      }
    )

  const points = [...clean].flatMap(([name, requests]) => requests.map((request, at) => ({ name, at, route: routeOf(request) })))
  return { points, runCell, close }
}

/** One test for each fault. It strikes each route in one seeded place, or with `SOAK`, every request of every scenario. */
export const testFaults = (faults: ReadonlyArray<FaultName>) => {
  let matrix: Awaited<ReturnType<typeof openMatrix>>
  beforeAll(async () => void (matrix = await openMatrix()))
  afterAll(() => matrix.close())
  it.each(faults)("keeps every rule under %s", { timeout: 60_000 * SOAK }, async (fault) => {
    const { pick } = dice(seeded(1).seed + Object.keys(FAULTS).indexOf(fault))
    const sample = () => STRUCK_ROUTES.map((route) => pick(matrix.points.filter((point) => point.route === route)))
    const broken: Array<string> = []
    for (const { name, at } of SOAK > 1 ? matrix.points : sample()) broken.push(...(await matrix.runCell(name, at, fault)))
    expect(broken.join("\n")).toBe("")
  })
  return () => matrix
}
