import { Clock, Effect } from "effect"
import { describe, expect, it } from "vitest"
import { runFlow } from "../../src/index.ts"
import { reply } from "../support/reply.ts"
import { buttonRow } from "../../src/virtual/builders.ts"
import { APPS } from "../support/rig.ts"
import { flowOf, flowRig } from "./support.ts"

const tap = (label: string) => `tap: { selector: { label: ${label} } }`
const AT_ONCE = "\n    timeout: 0"
const OPTIONAL = `${AT_ONCE}\n    optional: true`
const BLANK = '<XCUIElementTypeApplication type="XCUIElementTypeApplication" x="0" y="0" width="393" height="852"/>'

describe("a replay", () => {
  it("sends nothing if its last step has a mistake", async () => {
    const { play, phone } = await flowRig({ app: APPS.settings })
    const { error } = await play([tap("General"), "tap: { selector: { lable: About } }"])
    expect(error).toMatchObject({ code: "invalid_flow", mistakes: [{ line: 4, field: "steps[1].tap.selector.lable" }] })
    expect(phone.requests).toEqual([])
  })

  it("waits for a page that comes late, and does not swipe the page before it", async () => {
    const { play, phone } = await flowRig()
    const late = () => void setTimeout(() => phone.show({ title: "Done", rows: [buttonRow("Close")] }), 1200)
    phone.show({ title: "Long", rows: [buttonRow("Go", late), ...Array.from({ length: 30 }, (_, at) => buttonRow(`Row ${at}`))] })
    expect((await play([tap("Go"), `${tap("Close")}\n    timeout: 20`])).complete).toBe(true)
    expect(phone.touches.map(({ control }) => control?.key)).toEqual(["Go", "Close"])
  })

  it("finds a row that is above and out of the tree, and scrolls to what it expects", async () => {
    const { play, controls } = await flowRig({ app: APPS.settings })
    const steps = ["tap: { selector: { label: Apps }, expect: { label: Zodiac } }", tap("Almanac")]
    expect((await play(steps)).complete).toBe(true)
    expect(controls()).toEqual(["Apps", "Almanac"])
  })

  it("skips an optional step only when its target is absent from a readable screen", async () => {
    const { play, phone, controls } = await flowRig({ app: APPS.signIn, whatsNew: true })
    const steps = [tap("Continue") + OPTIONAL, `alert: { button: Allow }${OPTIONAL}`]
    expect(await play([tap("Sign In") + OPTIONAL])).toMatchObject({ stop_reason: "occluded_target" })
    expect(await play(steps)).toMatchObject({ complete: true, skipped: [1] })
    phone.showAlert({ title: "Notify you?", buttons: ["Allow"], system: true, inSource: false })
    expect(await play(steps)).toMatchObject({ complete: true, skipped: [0] })
    expect(controls()[0]).toBe("Continue")
    expect(phone.state.answers).toHaveLength(1)
    const fault = phone.fault("GET /source", "garbage", { times: 9 })
    expect(await play(steps)).toMatchObject({ stopped_at: 0, stop_reason: "invalid_response" })
    fault.clear()
    phone.showSource(BLANK)
    expect(await play(steps)).toMatchObject({ stopped_at: 0, error: { unreadable: true } })
  })

  it("asserts what is present, gone and shown, and proves nothing on an unreadable screen", async () => {
    const { play, phone } = await flowRig({ app: APPS.settings })
    const check = (label: string, more = "") => `assert: { selector: { label: ${label} }${more} }${AT_ONCE}`
    const holds = [
      tap("Display & Brightness"),
      check("True Tone", ", value: on"),
      check("Bold Text", ", value: off"),
      check("Dark", ", value: Light"),
      check("Brightness", ", value: 50%"),
      check("Airplane Mode", ", gone: true"),
      "gesture: { kind: back }",
      tap("General"),
      tap("About"),
      check("iOS Version", ", value: 18.0")
    ]
    expect(await play(holds)).toMatchObject({ complete: true })
    expect((await play([check("iOS Version", ", value: 18")])).error.message).toBe('The value is "18.0", not "18".')
    expect((await play([check("Name", ", gone: true")])).stop_reason).toBe("postcondition_failed")
    expect((await play([check("Names")])).nearest[0]).toMatch(/cell Name/)
    phone.showAlert({ title: "Low Battery", system: true })
    expect((await play([check("Name", ", gone: true")])).stop_reason).toBe("screen_unreadable")
    phone.showSource(BLANK)
    for (const more of ["", ", gone: true"]) expect((await play([check("Name", more)])).complete).toBe(false)
  })

  it("never repeats an uncertain write, and points past it", async () => {
    const { play, phone, controls } = await flowRig({ app: APPS.settings })
    const steps = [tap("General"), tap("About")]
    phone.fault("write", "reset-after")
    const stopped = await play(steps)
    expect(stopped).toMatchObject({ stopped_at: 0, from_step: 1, error: { uncertain: true, step_executed: true } })
    expect(stopped.observation.outline).toMatch(/title General/)
    expect(await play(steps, { from_step: stopped.from_step })).toMatchObject({ complete: true, completed_steps: 1 })
    expect(controls()).toEqual(["General", "About"])
  })

  it("keeps to the policy, and stops at a hold that an agent can go on from", async () => {
    const { play, phone, writeState } = await flowRig()
    const steps = [`launch_app: { bundle_id: ${APPS.ledger} }`, tap("Pay") + OPTIONAL]
    const held = await play(steps)
    expect(held).toMatchObject({
      stopped_at: 1,
      from_step: 1,
      stop_reason: "approval_required",
      error: { action_executed: true }
    })
    expect([held.nearest[0], held.observation.outline]).toEqual([
      expect.stringMatching(/button Pay/),
      expect.stringMatching(/Balance due/)
    ])
    writeState("policy.json", { read_only: true })
    expect(await play(steps)).toMatchObject({ stopped_at: 0, stop_reason: "policy_denied" })
    expect(phone.state.payments).toBe(0)
  })

  it("stops at the call budget and goes on with from_step, while the library's Effect has no budget", async () => {
    const { store, run, runtime, phone, writes } = await flowRig()
    const path = store("long", flowOf(Array(5).fill("press_button: { name: volumeup }")))
    // Every write takes a quarter of a minute on this clock.
    const now = () => Date.now() + writes().length * 15_000
    const slow = Object.assign(Object.create(Clock.make()), { unsafeCurrentTimeMillis: now, currentTimeMillis: Effect.sync(now) })
    const stopped: any = await runtime.runPromise(Effect.withClock(reply("pua_flow", { action: "run", name: "long" }), slow))
    expect(stopped).toMatchObject({ stop_reason: "time_budget", stopped_at: 3, from_step: 3, observation: { app: APPS.home } })
    expect([(await run("long", { from_step: 3 })).complete, writes().length]).toEqual([true, 5])
    phone.clearLogs()
    expect(await runtime.runPromise(Effect.withClock(runFlow(path), slow))).toMatchObject({ complete: true, completed_steps: 5 })
  })

  it("holds the lock from its first request to its last", async () => {
    const { play, phone, library } = await flowRig({ app: APPS.settings })
    const other = library()
    const refusals = new Set<string>()
    phone.onRequest(async () => void refusals.add((await other.call("pua_observe")).error?.code))
    expect((await play([tap("General"), tap("About")])).complete).toBe(true)
    expect([...refusals]).toEqual(["device_busy"])
  })
})
