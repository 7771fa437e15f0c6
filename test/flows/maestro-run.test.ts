import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { box, button, buttonRow, fieldRow, node, pagerRow, row, switchRow } from "../../src/virtual/builders.ts"
import { APPS, scratch } from "../support/rig.ts"
import { flowOf, instantRig, maestroOf } from "./support.ts"

const UNDER_TEST = { test_apps: [APPS.signIn] }

describe("Maestro's commands", () => {
  it("manage the app and the phone", async () => {
    const { play, phone } = await instantRig({}, UNDER_TEST)
    const commands = [
      "launchApp: { clearState: true, clearKeychain: true, permissions: { camera: deny }, arguments: { user: 7, fast: true } }",
      "tapOn: Email\n- inputText: a@example.com\n- tapOn: Password\n- inputText: ${MAESTRO_PASSWORD}\n- pressKey: enter",
      "assertVisible: signed in as .*@example\\.com",
      "setDarkMode: enabled\n- assertDarkMode\n- toggleDarkMode\n- assertLightMode",
      "setLocation: { latitude: 1, longitude: 2 }",
      "travel: { points: ['48.8, 2.2', '48.9, 2.3'], speed: 4000 }",
      "addMedia: [a.png]",
      "setOrientation: LANDSCAPE_LEFT"
    ]
    const result = await play(maestroOf(commands), { "a.png": "png" }, { env: { MAESTRO_PASSWORD: "hunter22" } })
    expect(result).toMatchObject({ complete: true })
    expect(phone.state).toMatchObject({
      signIns: ["a@example.com"],
      fields: { password: "hunter22" },
      keychainResets: 1,
      permissions: { [APPS.signIn]: { camera: "deny" } },
      launches: { [APPS.signIn]: { arguments: ["-user", "7", "-fast", "true", "fast", "true"] } },
      location: { latitude: 48.9, longitude: 2.3 },
      media: [expect.stringMatching(/a\.png$/)],
      orientation: "LANDSCAPE"
    })
    const more = [
      "setOrientation: portrait",
      "killApp",
      "clearState",
      "setPermissions: { permissions: { location: inuse } }",
      "clearKeychain",
      "launchApp: { appId: no.such.app, optional: true }"
    ]
    const link = ["openLink: https://example.com/a", "pressKey: Home", "assertDarkMode"]
    expect(await play(maestroOf([...more, ...link]))).toMatchObject({ stopped_at: 8, stop_reason: "postcondition_failed" })
    expect(phone.state).toMatchObject({ url: "https://example.com/a", foreground: APPS.home, keychainResets: 2 })
    expect(phone.state.permissions[APPS.signIn]).toEqual({ location: "inuse" })
  })

  it("type at the caret", async () => {
    const { play, phone } = await instantRig()
    const keys = ["a", "b", "c"]
    phone.show({ title: "Form", rows: keys.map((key) => fieldRow({ key, placeholder: `Field ${key}`, doneButton: true })) })
    const random = ["Text: 3", "Number", "Email", "PersonName", "CityName", "CountryName", "ColorName"]
    const commands = [
      "tapOn: Field a\n- inputText: wrong\n- eraseText\n- inputText: 007 \\${x}!!\n- pressKey: Backspace\n- eraseText: 1",
      "copyTextFrom: { focused: true }",
      "tapOn: Field b\n- pasteText\n- setClipboard: ${maestro.copiedText.length}\n- action: pasteText",
      "tapOn: Field c",
      ...random.map((kind) => `inputRandom${kind}\n- inputText: "|"`),
      "hide keyboard"
    ]
    expect(await play(maestroOf(commands))).toMatchObject({ complete: true })
    expect(phone.state).toMatchObject({ keyboard: false, fields: { a: "007 ${x}", b: "007 ${x}8" } })
    expect(phone.state.fields.c).toMatch(/^[a-z]{3}\|\d{8}\|\S+@example\.\w+\|(?:[^|]+\|){4}$/)
    expect((await play(maestroOf(["pressKey: Enter"]))).stop_reason).toBe("no_focused_field")
  })

  it("choose what Maestro would, and touch it where it would", async () => {
    const { play, phone } = await instantRig()
    const grid = ["NW", "NE", "SW", "SE"].map((key, at) => ({
      ...button("Go", box(20 + (at % 2) * 200, 500 + (at >> 1) * 100, at === 3 ? 60 : 100, 60)),
      key,
      name: `grid/${key}`
    }))
    const panel = node("Other", box(0, 590, 393, 80), { name: "panel", children: grid.slice(2) })
    phone.show({ title: "Grid", rows: [switchRow("Sound"), row("Title")], nodes: [grid[1]!, grid[0]!, panel] })
    const chosen = {
      Go: "NE",
      "{ text: go, index: 0 }": "NW",
      "{ text: G., index: -1 }": "SE",
      "{ id: SW }": "SW",
      "{ text: Go, below: { id: NW }, rightOf: { id: SW } }": "SE",
      "{ text: Go, above: { id: SW }, leftOf: { id: NE } }": "NW",
      "{ text: Go, childOf: { containsChild: { id: SE } } }": "SW",
      "{ text: Go, traits: square text, enabled: true }": "SE",
      "{ width: 62, height: 60, tolerance: 2 }": "SE",
      "{ containsDescendants: [{ id: SW }, { id: SE }], point: '60%,50%' }": "SE",
      "{ point: '10%,62%' }": "NW",
      "{ point: '230, 510' }": "NE"
    }
    const others = [
      "tapOn: { id: NW, repeat: 2 }\n- doubleTapOn: Go\n- longPressOn: Go",
      "assertNotVisible: { checked: true }\n- tapOn: { point: '88%,50%', containsChild: Sound }\n- assertVisible: { checked: true }"
    ]
    expect(await play(maestroOf([...Object.keys(chosen).map((selector) => `tapOn: ${selector}`), ...others]))).toMatchObject({
      complete: true
    })
    expect(phone.touches.map(({ control }) => control?.key)).toEqual([...Object.values(chosen), "NW", "NW", "NE", "NE", "Sound"])
    expect(phone.touches.slice(-3, -1).map(({ kind }) => kind)).toEqual([
      expect.stringMatching(/double/),
      expect.stringMatching(/long/)
    ])
  })

  it("scroll only when told to", async () => {
    const { play, phone, controls } = await instantRig()
    const pages = ["One", "Two", "Three"].map((title) => [row(title, { height: 200 })])
    phone.show({
      title: "Long",
      rows: [pagerRow("pager", pages, 200), ...Array.from({ length: 40 }, (_, at) => row(`Row ${at}`))]
    })
    expect(await play(maestroOf(["tapOn: Row 30"]))).toMatchObject({ stop_reason: "no_such_element" })
    expect((await play(maestroOf(["swipe: { from: One, direction: LEFT }"]))).error.message).toMatch(/so short that it taps/)
    expect(phone.touches).toEqual([])
    const commands = [
      "swipe: { from: { containsChild: One }, direction: LEFT }\n- swipe: { start: '90%,25%', end: '10%,25%', duration: 200 }\n- assertVisible: Three",
      "scrollUntilVisible: { element: Row 30, centerElement: true }\n- tapOn: Row 30\n- assertNotVisible: Row 0",
      "scrollUntilVisible: { element: Row 1, direction: UP }\n- tapOn: Row 1",
      "scroll\n- swipe: { direction: UP }\n- waitForAnimationToEnd\n- extendedWaitUntil: { visible: Row 39, notVisible: Row 1, timeout: 1_000 }",
      "scrollUntilVisible: { element: Row 40 }"
    ]
    expect((await play(maestroOf(commands))).error.message).toMatch(/in 20 s, and the screen scrolls no further/)
    expect([phone.state.pagers.pager, controls()]).toEqual([2, ["Row 30", "Row 1"]])
  })

  it.each([true, false])("answer a system alert, with inSource %s", async (inSource) => {
    const { play, phone } = await instantRig({ app: APPS.signIn })
    phone.showAlert({ title: "Notify you?", buttons: ["Don’t Allow", "Allow"], system: true, inSource })
    const answer = "runFlow: { when: { visible: Notify.* }, commands: [tapOn: allow] }"
    expect(await play(maestroOf([answer, answer, "assertVisible: Email"]))).toMatchObject({ complete: true, skipped: [1] })
    expect(phone.state.answers).toEqual(["Allow"])
  })

  it("compare pictures", async () => {
    const { play } = await instantRig({ app: APPS.signIn })
    const [whole, part] = [join(scratch(), "whole"), join(scratch(), "part")]
    const take = [`takeScreenshot: ${whole}`, `takeScreenshot: { path: ${part}, cropOn: Sign In }`]
    const compare = [
      `assertScreenshot: { path: ${part}.png, cropOn: Sign In, thresholdPercentage: 100 }`,
      "pressKey: Home",
      `assertScreenshot: ${whole}`
    ]
    expect(await play(maestroOf([...take, ...compare]))).toMatchObject({
      stopped_at: 4,
      error: { message: expect.stringMatching(/% of the pixels/) }
    })
  })

  it("keep variables to their subflow, and run hooks around a failure", async () => {
    const { play, phone, ends } = await instantRig({ app: APPS.signIn })
    const say = (text: string) => `inputText: "${text} "`
    const inner = maestroOf(
      [say("${A}${B}${C}"), "assertTrue: ${A == 'x'}"],
      `env:\n  B: h\n  ME: \${MAESTRO_FILENAME}\nonFlowComplete:\n  - ${say("${ME}")}\n`
    )
    const head = `env:\n  A: \${A || 'a'}\nonFlowStart:\n  - tapOn: Email\nonFlowComplete:\n  - ${say("end")}\n  - stopApp\n`
    const commands = [
      "runFlow: { file: inner.yaml, env: { B: b, C: c }, optional: true }",
      say("${C}"),
      "evalScript: ${output.n = 0}",
      "repeat:\n    while:\n      true: ${output.n < 2}\n    commands:\n      - inputText: ${++output.n}",
      "retry: { maxRetries: 9, file: inner.yaml }",
      say("never")
    ]
    const result = await play(maestroOf(commands, head), { "inner.yaml": inner }, { params: { A: "e" } })
    expect(phone.typed.map(({ text }) => text).join("")).toBe(`ehc inner undefined 12${"ehundefined inner ".repeat(4)}end `)
    expect(result).toMatchObject({
      stopped_at: 4,
      file: expect.stringMatching(/inner.yaml$/),
      line: 9,
      observation: { app: APPS.signIn }
    })
    expect([result.from_step, ends.at(-1)]).toEqual([undefined, "passed onFlowComplete > stopApp"])
  })

  it("take the time since the last action off a wait", async () => {
    const { play, phone } = await instantRig({ app: APPS.signIn })
    const absent = Array(5).fill("runFlow: { when: { visible: Rate us }, commands: [tapOn: Later] }")
    await play(maestroOf(absent))
    // Seven seconds hold 29 looks, and each later test makes one.
    expect(phone.requests.filter(({ route }) => route === "GET /source").length).toBeLessThan(40)
  })

  it("stop at a pattern that would never finish", async () => {
    const { play, phone } = await instantRig()
    phone.show({ title: "Slow", rows: [buttonRow("a".repeat(60))] })
    const { error } = await play(maestroOf(["assertNotVisible: { text: '(a*)*b', optional: true }"]))
    expect(error).toMatchObject({ code: "invalid_flow", message: expect.stringContaining("(a*)*b") })
  })
})

describe.each([
  ["our retry", (label: string) => flowOf([`retry: { times: 3, steps: [tap: ${label}, assert: Done] }`])],
  [
    "Maestro's retry",
    (label: string) => maestroOf([`retry: { maxRetries: 3, commands: [tapOn: ${label}, assertVisible: Done] }`])
  ],
  [
    "an optional tap in a loop",
    (label: string) =>
      maestroOf([`repeat: { times: 3, commands: [tapOn: { text: ${label}, optional: true, retryTapIfNoChange: true }] }`])
  ]
])("%s", (_, flowFor) => {
  it("goes no further after an uncertain write, a hold or a crash", async () => {
    const outcome = async (label: string) => {
      const { play, phone, controls } = await instantRig({ app: APPS.signIn })
      phone.show({
        title: "Cart",
        rows: [buttonRow("Save"), buttonRow("Buy now"), buttonRow("Crash", () => phone.crash("boom"))]
      })
      if (label === "Save") phone.fault("POST /actions", "reset-after")
      return [(await play(flowFor(label))).stop_reason, ...controls()]
    }
    expect(await outcome("Save")).toEqual(["action_uncertain", "Save"])
    expect(await outcome("Buy now")).toEqual(["approval_required"])
    expect(await outcome("Crash")).toEqual(["app_quit", "Crash"])
  })
})

describe("a flow of Maestro's", () => {
  it("leaves a password to the owner outside test_apps, optional or not", async () => {
    const { play, phone } = await instantRig({ app: APPS.signIn })
    const result = await play(maestroOf(["tapOn: Password", "inputText: { text: hunter22, optional: true }"]))
    expect([result.error.secure_field, phone.typed]).toEqual([true, []])
  })

  it("runs no closing hook after an uncertain write, and lets none hide a crash", async () => {
    const { play, phone, ends } = await instantRig({ app: APPS.signIn })
    const flow = (label: string) => maestroOf([`tapOn: ${label}`], "onFlowComplete: [launchApp]\n")
    phone.show({ title: "Page", rows: [buttonRow("Crash", () => phone.crash("boom"))] })
    expect((await play(flow("Crash"))).stop_reason).toBe("app_quit")
    phone.fault("POST /actions", "reset-after")
    expect((await play(flow("Email"))).stop_reason).toBe("action_uncertain")
    expect(ends).toEqual(["passed tapOn Crash", "passed onFlowComplete > launchApp", "stopped tapOn Email"])
    await play(maestroOf(["assertVisible: Email"]))
    phone.fault("POST /actions", "reset-after")
    const inTheHook = await play(maestroOf(["assertTrue: ${false}"], "onFlowComplete: [tapOn: Email]\n"))
    expect(inTheHook.stop_reason).toBe("action_uncertain")
  })
})
