import { Either, Utils } from "effect"
import { statSync, writeFileSync } from "node:fs"
import { describe, expect, it } from "vitest"
import type { Recording } from "../../src/phone/conversation.ts"
import { record } from "../../src/steps/recording.ts"
import { typeText } from "../../src/tools/act/type-text.ts"
import { box, button, cell, group, row, text } from "../../src/virtual/builders.ts"
import { APPS, lines, refOf } from "../support/rig.ts"
import { flowOf, flowRig, textOf } from "./support.ts"

type Rig = Awaited<ReturnType<typeof flowRig>>

const byRef = async ({ call }: Rig, tool: string, line: string | RegExp, more = {}) => {
  const result = await call(tool, { selector: { ref: refOf(await call("pua_observe"), line) }, ...more })
  expect(result.error).toBeUndefined()
}

/** As a model would do it: by refs, in single calls and in a batch. */
const recordJob = async (at: Rig) => {
  await at.call("pua_batch", {
    steps: [
      { op: "device", args: { action: "terminate_app", bundle_id: APPS.settings } },
      { op: "launch_app", args: { bundle_id: APPS.settings, observe: "diff" } }
    ]
  })
  await byRef(at, "pua_tap", "cell Apps", { observe: "diff" })
  await byRef(at, "pua_tap", "cell Calendar")
  await byRef(at, "pua_set_value", "switch Allow", { value: "on" })
  return at.save("job")
}

describe("a recorded job", () => {
  it("names a target by its words in the first step of a batch too", async () => {
    const { call, save } = await flowRig()
    await call("pua_batch", { steps: [{ op: "tap", args: { selector: { type: "Icon", index: 1 } } }] })
    expect(textOf((await save("first")).path)).toContain("selector: { type: Icon, label: Clock }")
  })

  it("is a short private file with no refs, and replays 50 times out of 50 with random transitions", async () => {
    const random = new Utils.PCGRandom(6)
    const at = await flowRig({ transitionMs: () => random.integer(1500) })
    const { path, warnings } = await recordJob(at)
    expect(warnings).toBeUndefined()
    expect(statSync(path).mode & 0o777).toBe(0o600)
    expect(textOf(path)).toBe(
      flowOf(
        [
          "device: { action: terminate_app, bundle_id: com.apple.Preferences }",
          "launch_app: { bundle_id: com.apple.Preferences }",
          "tap: { selector: { type: Cell, label: Apps } }",
          "tap: { selector: { type: Cell, label: Calendar } }",
          "set_value:\n      selector: { type: Switch, label: Allow Notifications }\n      value: ${allow_notifications}"
        ],
        "params:\n  allow_notifications: on\n"
      )
    )
    for (let replay = 0; replay < 50; replay++) {
      at.phone.state.switches.Calendar = false
      at.phone.clearLogs()
      expect(await at.run("job")).toMatchObject({ complete: true, completed_steps: 5 })
      expect(at.phone.touches.map(({ control, moving }) => [control?.key, moving])).toEqual([
        ["Apps", false],
        ["Calendar", false],
        ["Calendar", false]
      ])
      expect(at.phone.state.switches.Calendar).toBe(true)
    }
  }, 180_000)

  it("replays with the rows reordered and on other screens, and touches no control once its target is renamed", async () => {
    const yaml = textOf((await recordJob(await flowRig())).path)
    const replayOn = async (width: number, height: number, title: string) => {
      const at = await flowRig({ size: { width, height } })
      const { settingsRows, appRows } = at.phone.state
      settingsRows.push(...settingsRows.splice(7, 1))
      appRows.reverse().find(({ id }) => id === "Calendar")!.title = title
      at.store("job", yaml)
      return { result: await at.run("job"), controls: at.controls(), on: at.phone.state.switches.Calendar }
    }
    const [renamed, ...others] = await Promise.all([
      replayOn(393, 852, "Calendars"),
      replayOn(320, 568, "Calendar"),
      replayOn(852, 393, "Calendar"),
      replayOn(1024, 1366, "Calendar")
    ])
    for (const other of others)
      expect(other).toMatchObject({ result: { complete: true }, controls: ["Apps", "Calendar", "Calendar"], on: true })
    expect(renamed).toMatchObject({
      result: { complete: false, stopped_at: 3, from_step: 3, line: 8, stop_reason: "no_such_element" },
      controls: ["Apps"],
      on: undefined
    })
    expect(renamed.result.nearest[0]).toMatch(/cell Calendars/)
    expect(renamed.result.observation.outline).toMatch(/title Apps/)
  })

  it("sends the phone nothing to record or save", async () => {
    const at = await flowRig({ app: APPS.settings })
    const { ref } = (await at.call("pua_find", { selector: { type: "Cell", label: "General" } })).elements[0]
    at.phone.clearLogs()
    await at.call("pua_tap", { selector: { ref } })
    const asked = at.routes()
    expect(asked).not.toContain("GET /source")
    expect(asked.findLast((route) => route !== "POST /appium/settings")).toBe(at.writes()[0]!.route)
    expect(textOf((await at.save("one")).path)).toContain("label: General")
    expect(at.routes()).toEqual(asked)
  })

  it("names a chat by its title, and makes typed text a parameter that its check follows", async () => {
    const at = await flowRig({ app: APPS.chat })
    await byRef(at, "pua_tap", "cell Book Club")
    await byRef(at, "pua_type_text", /field Message/, { text: "Costs ${price}" })
    await byRef(at, "pua_tap", "button Send", { expect: { label: "Costs ${price}" } })
    await at.call("pua_gesture", { kind: "back" })
    expect((await at.save("reply")).params).toEqual({ message: "Costs ${price}" })
    at.phone.state.conversations.reverse()
    expect((await at.run("reply")).complete).toBe(true)
    expect((await at.run("reply", { params: { message: "007" } })).complete).toBe(true)
    expect(at.phone.state.messages.slice(-2)).toMatchObject([
      { conversation: "Book Club", text: "Costs ${price}" },
      { conversation: "Book Club", text: "007" }
    ])
    expect((await at.save("again")).error.message).toMatch(/no steps to save/)
  })

  it.each([
    ["cells", cell],
    ["plain groups", (rect: any, children: any) => group("Other", rect, children)]
  ])("keeps a button to its row in a list of %s", async (_, wrap) => {
    const at = await flowRig()
    const pressed: Array<string> = []
    const show = (...titles: Array<string>) =>
      at.phone.show({
        title: "Files",
        rows: titles.map((title) => ({
          height: 50,
          draw: (rect) =>
            wrap(rect, [
              text(title, box(16, rect.y + 14, 200, 22)),
              button("Open", box(300, rect.y + 8, 70, 34), () => void pressed.push(title))
            ])
        }))
      })
    show("Invoice", "Receipt", "Ticket")
    await at.call("pua_tap", { selector: { label: "Open", index: 1 } })
    const { path, warnings } = await at.save("open")
    expect([textOf(path), warnings]).toEqual([
      flowOf(["tap: { selector: { type: Button, label: Open, row: Receipt } }"]),
      undefined
    ])
    show("Receipt", "Ticket", "Invoice")
    expect((await at.run("open")).complete).toBe(true)
    show("Ticket")
    writeFileSync(path, `${textOf(path)}    timeout: 0\n`)
    expect((await at.run("open")).stop_reason).toBe("no_such_element")
    expect(pressed).toEqual(["Receipt", "Receipt"])
  })

  it("leaves the time and the preview out of a row's label, and uses a subtitle only to tell rows apart", async () => {
    const at = await flowRig()
    const joined = (label: string) => ({ height: 50, draw: (rect: any) => cell(rect, [], { label, key: label }) })
    const twins = ["Home", "Work"].map((subtitle) => row("Phone", { subtitle, key: subtitle, unlabelled: true }))
    at.phone.show({ title: "Inbox", rows: [joined("Support, 09:41, Hello"), joined("Sales, 09:30, Hi"), ...twins] })
    await byRef(at, "pua_tap", "Support")
    await byRef(at, "pua_tap", "Work")
    const { path } = await at.save("inbox")
    at.phone.show({ title: "Inbox", rows: [...twins.toReversed(), joined("Sales, now, Hi"), joined("Support, Yesterday, Bye")] })
    at.phone.clearLogs()
    expect((await at.run("inbox")).complete).toBe(true)
    expect(at.controls()).toEqual(["Support, Yesterday, Bye", "Work"])
    at.phone.show({
      title: "Inbox",
      rows: [row("Sales", { subtitle: "Support" }), row("Support, Europe"), joined("Help, now, Support")]
    })
    at.store("inbox", textOf(path).replace(/(?<=Support.*)\n/, "\n    timeout: 0\n"))
    expect([(await at.run("inbox")).stop_reason, at.controls().length]).toEqual(["no_such_element", 2])
  })

  it("warns of positions and coordinates, leaves out reads and failures, and knows a system alert's button", async () => {
    const at = await flowRig({ app: APPS.clock })
    await byRef(at, "pua_tap", "button Add")
    await at.call("pua_tap", { selector: { label: "Nothing like it" } })
    await byRef(at, "pua_set_value", "minutes", { value: "45" })
    await at.call("pua_tap", { x: 200, y: 700, observation_id: (await at.call("pua_observe")).observation_id })
    at.phone.showAlert({ title: "Allow sounds?", buttons: ["No", "Allow"], system: true, inSource: false })
    await at.call("pua_alert")
    expect(lines(await at.call("pua_observe"))[0]).toMatch(/system/)
    await byRef(at, "pua_tap", "button No")
    const { path, warnings } = await at.save("alarm", { steps: 3 })
    expect(warnings).toEqual([expect.stringMatching(/^Step 0 .*by position/), expect.stringMatching(/^Step 1 .*by coordinates/)])
    expect(textOf(path).split("\n").slice(4)).toEqual([
      expect.stringMatching(/^ {2}# .*by position/),
      '  - set_value: { selector: { type: PickerWheel, index: 1 }, value: "${minutes}" }',
      expect.stringMatching(/^ {2}# .*by coordinates/),
      "  - tap: { x: 200, y: 700 }",
      "  - alert: { button: No }",
      ""
    ])
  })

  it("remembers the last 200 steps, and long typing once it is finished", () => {
    const memory: { recording: Recording } = { recording: { steps: [], unsaved: 0 } }
    const note = (input: object, review = {}) =>
      (memory.recording = record(memory.recording, Either.getOrThrow(typeText.plan(input)), review, {
        meanings: [],
        before: undefined
      }))
    for (let nth = 0; nth < 250; nth++) note({ text: `${nth}` })
    note({ text: "long", observe: "diff" }, { stop: { reason: "input_continues" } })
    expect(memory.recording.steps.at(-1)!.args).toEqual({ text: "249" })
    note({ continue_token: "token" })
    const { steps, unsaved } = memory.recording
    expect([steps.length, unsaved, steps.at(-1)]).toEqual([200, 251, { op: "type_text", args: { text: "long" }, warnings: [] }])
  })

  it("keeps an edited flow that it replaces, refuses unsafe names, and lists a broken file as broken", async () => {
    const at = await flowRig()
    const edited = flowOf(['type_text: { text: "${note}" } # by hand'], "params: { note: Hello }\n")
    at.store("mine", edited)
    at.store("other", edited)
    at.store("torn", "version: 1\nsteps:\n  - tap: {}\n")
    await at.call("pua_press_button", { name: "home" })
    for (const name of ["../policy", "a/b", ".hidden", "a\0"]) expect((await at.save(name)).error.code).toBe("invalid_argument")
    expect((await at.save("mine", { steps: 2 })).error.message).toMatch(/only 1 ha/)
    const { previous, warnings } = await at.save("mine")
    expect([textOf(previous), warnings]).toEqual([edited, [expect.stringContaining(previous)]])
    expect((await at.call("pua_flow", { action: "list" })).flows).toMatchObject([
      { name: "mine", steps: 1 },
      { name: "other", path: expect.stringMatching(/other\.yaml$/), params: { note: "Hello" } },
      { name: "torn", broken: expect.stringMatching(/torn\.yaml:3: steps\[0\]\.tap needs either/) }
    ])
    expect((await at.run("absent")).error).toMatchObject({ code: "invalid_flow", flows: ["mine", "other", "torn"] })
    expect((await at.cli("pua_flow", { action: "save", name: "cli" })).json.error.message).toMatch(/process of its own/)
  })
})
