import { Effect, Logger, LogLevel } from "effect"
import { describe, expect, it, onTestFinished, vi } from "vitest"
import { outcomeInWords, runningInWords, stepInWords } from "../../src/preview/page/wording.ts"
import { appendLog } from "../../src/setup/jobs/log.ts"
import { buttonRow, gap, paragraph } from "../../src/virtual/builders.ts"
import { reply } from "../support/reply.ts"
import { APPS, rig, scratch } from "../support/rig.ts"
import { keyOf, middleOf, onDisk, pollUntil, until } from "./support.ts"

type Rig = Awaited<ReturnType<typeof rig>>

const SIZE = { width: 393, height: 852 }
const tap = (label: string) => ({ op: "tap", args: { selector: { label } } })

const stepsOf = async ({ call }: Rig) =>
  (await call("pua_screen_frame", { hidden: true })).steps.map((step: any) => {
    const { verb, target, rest } = stepInWords(step)
    return [[verb, target].join(" ").trim() + rest, outcomeInWords(step)].filter(Boolean).join(": ")
  })

/** Makes calls with the debug log on, and gives all that they logged. */
const debugLogOf = async ({ runtime }: Rig, ...calls: Array<[tool: string, input: object]>) => {
  const lines: Array<unknown> = []
  const logger = Logger.replace(
    Logger.defaultLogger,
    Logger.make(({ message }) => lines.push(message))
  )
  const running = Effect.forEach(calls, ([tool, input]) => reply(tool, input))
  const results = await runtime.runPromise(running.pipe(Logger.withMinimumLogLevel(LogLevel.Debug), Effect.provide(logger)))
  expect(results.filter((result) => "error" in result)).toEqual([])
  return lines.join("\n")
}

describe("the steps", () => {
  it("name the app, the control, the value and the owner's answer", async () => {
    const at = await rig({ ledgerRows: 3, transitionMs: 0 })
    const hour = { op: "set_value", args: { selector: { type: "PickerWheel", index: 0 }, value: "07" } }
    await at.call("pua_batch", { steps: [{ op: "launch_app", args: { bundle_id: APPS.clock } }, tap("Add"), hour] })
    await at.call("pua_launch_app", { bundle_id: APPS.ledger })
    for (const action of ["approve", "decline"]) {
      const pay = () => at.call("pua_tap", { selector: { label: "Pay" } })
      await at.call("pua_screen_action", { action, hold: (await pay()).error.hold.id, key: await keyOf(at) })
      if (action === "approve") await pay()
    }
    await at.call("pua_press_button", { name: "home" })
    expect(await stepsOf(at)).toEqual([
      "Open Clock",
      "Tap Add",
      "Set hour to 07",
      "Open Ledger",
      "Tap Pay: You allowed it",
      "Tap Pay",
      "Tap Pay: You refused it",
      "Go Home"
    ])
  })

  it("show a long call as running, with its progress, and not one whose process was killed", async () => {
    const at = await rig({ app: APPS.clock, transitionMs: 0 })
    await at.call("pua_observe")
    onTestFinished(() => void vi.useRealTimers())
    vi.useFakeTimers({ toFake: ["Date", "setTimeout", "clearTimeout", "setInterval", "clearInterval"], shouldAdvanceTime: true })
    let release: (() => void) | undefined
    at.phone.onRequest(({ route }) => (route === "POST /wda/homescreen" ? new Promise<void>((go) => (release = go)) : undefined))
    const batch = at.call("pua_batch", { steps: [tap("Add"), { op: "press_button", args: { name: "home" } }] })
    await until(() => release)
    await vi.advanceTimersByTimeAsync(13_000)
    const { running, progress } = await pollUntil(at.library(), (state) => state.progress?.seconds >= 13, { hidden: true })
    expect(runningInWords(running, progress).howFar).toMatch(/^step 2 of 2 · \d+ s$/)
    release!()
    await batch
    const killed = { tool: "pua_wait", since: Date.now() - 60_000, alive_at: Date.now() - 11_000 }
    at.writeState("activity.json", { running: killed, last_event_id: 0, events: [], steps: [] })
    expect(await at.call("pua_screen_frame", { hidden: true })).toMatchObject({ running: null, busy: false })
  })
})

describe("what is kept", () => {
  it("has nothing of the owner's touches but that there were some", async () => {
    const at = await rig({ app: APPS.signIn, transitionMs: 0 })
    const [key, { y }] = [await keyOf(at), await middleOf(at, "Password")]
    const log = await debugLogOf(
      at,
      ["pua_screen_action", { action: "tap", x: 137, y, ...SIZE, key }],
      ["pua_screen_action", { action: "type", text: "hunter2", key }],
      ["pua_screen_action", { action: "long_press", x: 137, y, duration: 1, ...SIZE, key }],
      ["pua_screen_action", { action: "controls", key }]
    )
    const told = JSON.stringify([await at.call("pua_screen"), await at.call("pua_metrics")])
    expect(log).toBe("")
    expect(onDisk(at.stateDir) + told).not.toMatch(/"x":137|\[137,|hunter2|wda\/keys|\/actions|characters/)
    expect(onDisk(at.stateDir).match(/"by":"person"/g)).toHaveLength(1)
    expect(await stepsOf(at)).toEqual(["Read the screen", "You used the phone"])
  })

  it("has neither the name nor the place of a key, on a keyboard or on an app's own pad", async () => {
    const at = await rig({ app: APPS.signIn, transitionMs: 0 })
    await at.call("pua_tap", { selector: { label: "Email" }, observe: "tree" })
    const onKeyboard = await debugLogOf(at, ["pua_tap", { selector: { label: "q" } }], ["pua_tap", { x: 60, y: 590 }])
    at.phone.show({ title: "Dial", rows: ["1", "2, ABC", ..."3456789"].map((digit) => buttonRow(digit)) })
    await at.call("pua_observe")
    const onPad = await debugLogOf(at, ["pua_batch", { steps: [tap("7"), tap("2, ABC")] }])
    expect(at.phone.touches).toHaveLength(5)
    expect(onKeyboard + onPad).not.toMatch(/"x":|rect\.[xy] \S+ \d/)
    expect([onDisk(at.stateDir).match(/"point"/g)?.length, (await at.call("pua_screen")).events.length]).toEqual([2, 1])
    expect(await stepsOf(at)).toEqual(["Tap Email", "Press a key", "Tap", "Read the screen", "Press a key", "Press a key"])
  })

  it("has no text that was only read: waited for, expected, or quoted by the row that was touched", async () => {
    const at = await rig({ transitionMs: 0 })
    const rows = (ui: any) => [
      gap(),
      buttonRow("Courier, Your code is 556677"),
      buttonRow("Code 556677"),
      paragraph("556677", ui)
    ]
    at.phone.show({ title: "Inbox", rows })
    const selector = { label: "Code 556677" }
    const log = await debugLogOf(
      at,
      ["pua_wait", { selector }],
      ["pua_tap", { x: 5, y: 600, expect: selector }],
      ["pua_tap", { selector: { label: "Courier, Your code is 556677" } }]
    )
    expect(onDisk(at.stateDir) + log).not.toContain("556677")
    expect(await stepsOf(at)).toEqual(["Wait for the screen", "Tap", "Tap Courier"])
  })

  it("has the rows of an unfinished list only under its token", async () => {
    const at = await rig({ app: APPS.ledger, ledgerRows: 30, transitionMs: 0 })
    const { continue_token, rows } = await at.call("pua_collect_list", { max_pages: 1 })
    for (const text of [continue_token, at.phone.state.ledgerRows[0]!.payee]) expect(onDisk(at.stateDir)).not.toContain(text)
    expect((await at.call("pua_collect_list", { continue_token: "0".repeat(12) })).error.code).toBe("input_continuation_expired")
    expect((await at.call("pua_collect_list", { continue_token })).row_count).toBeGreaterThan(rows.length)
  })

  it("has none of XCTest's lines about touches in the runner's log", () => {
    const folder = scratch()
    const lines = ["t =  0.01s Set Up", '    t = 9.12s Tap "7" Key', "  t = 9.20s     Synthesize event", "Testing failed:"]
    for (const line of lines) Effect.runSync(appendLog(`${folder}/start.log`, line))
    expect(onDisk(folder)).toBe("t =  0.01s Set Up\nTesting failed:\n")
  })
})
