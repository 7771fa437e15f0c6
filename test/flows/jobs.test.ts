import { readdirSync, symlinkSync, utimesSync } from "node:fs"
import { dirname } from "node:path"
import { describe, expect, it } from "vitest"
import { fill, piecesOf } from "../../src/flows/file/placeholders.ts"
import { startOfJob } from "../../src/flows/saved/job.ts"
import { withParameters } from "../../src/flows/saved/parameters.ts"
import { listFlows, saveFlow } from "../../src/flows/tool.ts"
import type { RecordedStep, Recording } from "../../src/phone/conversation.ts"
import { recordCall } from "../../src/steps/recording.ts"
import { APPS } from "../support/rig.ts"
import { flowOf, flowRig, maestroOf, textOf, workspace } from "./support.ts"

type Step = Omit<RecordedStep, "warnings">

const launch = (bundle_id: string, more = {}): Step => ({ op: "launch_app", args: { bundle_id }, opens: true, ...more })
const quit = (bundle_id: string): Step => ({ op: "device", args: { action: "terminate_app", bundle_id }, opens: true })
const tap = (pressed: string, page: string, more = {}): Step => ({ op: "tap", args: {}, pressed, page, ...more })
const type = (page: string, args = {}, more = {}): Step => ({ op: "type_text", args: { text: "Hi", ...args }, page, ...more })
const HOME: Step = { op: "press_button", args: { name: "home" }, opens: true }
const BACK: Step = { op: "gesture", args: { kind: "back" }, goesBack: true }
const message = (to: string) => [tap(to, "Chats"), type(to), tap("Send", to)]
const recorded = (steps: Array<Step>) => steps.map((step, call) => ({ call, warnings: [], ...step }))

describe("the present job", () => {
  const ann = [launch("chat"), ...message("Ann")]
  it.each<[string, Array<Step>, Array<Step>]>([
    ["begins where an app is opened", [...ann, HOME], [launch("clock"), tap("Add", "Alarms"), HOME]],
    ["begins on the Home Screen", ann, [HOME, tap("Clock", "Home"), tap("Add", "Alarms")]],
    ["leaves out an app that was only looked at", [launch("weather")], ann],
    ["takes the quitting of its own app", [...ann, quit("chat")], [quit("clock"), launch("clock")]],
    ["spans the apps of one batch", ann, [launch("a", { call: -1 }), tap("Go", "A", { call: -1 }), launch("b", { call: -1 })]],
    ["spans a copy and its paste", ann, [launch("a"), tap("Copy", "A"), HOME, launch("b"), tap("Paste", "B")]],
    ["does not span a copy that is never pasted", [launch("a"), tap("Copy", "A")], ann],
    ["begins after a message to someone else", [...ann, BACK], message("Bob")],
    ["begins after a deletion", [launch("chat"), tap("Ann", "Chats"), tap("Löschen", "Chats")], message("Bob")],
    ["keeps two messages in one chat", [], [...ann, type("Ann"), tap("Send", "Ann"), BACK]],
    ["keeps the last touch after a deletion", [], [launch("a"), tap("Delete", "A"), tap("Delete", "A"), tap("Done", "A")]],
    ["keeps the pages of a form", [], [launch("a"), type("One", { submit: true }), type("Two"), tap("Next", "Two")]],
    ["keeps settings on several pages", [], [launch("a"), tap("A", "Top"), type("A"), BACK, tap("B", "Top"), type("B")]],
    ["begins after a break", [launch("a"), tap("A", "Top")], [tap("B", "A", { afterBreak: true })]]
  ])("%s", (_, earlier, job) => expect(startOfJob(recorded([...earlier, ...job]))).toBe(earlier.length))

  it("takes a pause, pua_ready or a replay for a break, unless the job is plainly under way", () => {
    const isBreak = (tool: string, minutes: number, more: Partial<Recording> = {}) =>
      recordCall({ steps: [], unsaved: 0, idleSince: 0, ...more }, tool, minutes * 60_000).hadBreak
    const [unsent, held] = [{ steps: recorded([type("Ann")]) }, { hadFailure: true }]
    expect([isBreak("pua_tap", 3), isBreak("pua_ready", 0), isBreak("pua_flow", 0), isBreak("pua_tap", 20, held)]).not.toContain(
      false
    )
    expect([
      isBreak("pua_tap", 1),
      isBreak("pua_tap", 5, unsent),
      isBreak("pua_tap", 5, held),
      isBreak("pua_ready", 0, held)
    ]).not.toContain(true)
  })

  it("is all that a long conversation saves, and replays with other values", async () => {
    const { call, save, run, phone, runtime } = await flowRig()
    const press = (label: string, more = {}) => call("pua_tap", { selector: { label }, ...more })
    const say = async (to: string, text: string) => {
      await call("pua_tap", { selector: { type: "Cell", label: to } })
      await call("pua_type_text", { selector: { label: "Message" }, text })
      await press("Send")
      await call("pua_gesture", { kind: "back" })
    }
    await call("pua_launch_app", { bundle_id: APPS.chat })
    await say("Book Club", "Late")
    await call("pua_launch_app", { bundle_id: APPS.clock })
    await call("pua_gesture", { kind: "long_press", selector: { type: "Cell", label: "06:30" } })
    await call("pua_alert", { button: "Delete Alarm" })
    await press("Add")
    for (const index of [0, 1]) await call("pua_set_value", { selector: { type: "wheel", index }, value: "07" })
    await press("Save", { expect: { label: "07:07" } })
    expect(await save("alarm")).toMatchObject({
      steps: 5,
      lines: [
        `0 launch_app ${APPS.clock}`,
        '1 tap "Add"',
        '2 set_value PickerWheel index 0 value "${hour}"',
        '3 set_value PickerWheel index 1 value "${minutes}"',
        '4 tap "Save" expect "${hour}:${minutes}"'
      ],
      left_out: [
        expect.stringContaining(": 7."),
        expect.stringMatching(/^steps:7 .*Delete Alarm/),
        expect.stringMatching(/^steps:12 /)
      ]
    })
    const sent = phone.state.messages.length
    expect((await run("alarm", { params: { hour: "05", minutes: "15" } })).complete).toBe(true)
    expect([phone.state.alarms.map(({ time }) => time), phone.state.messages.length]).toEqual([["09:00", "07:07", "05:15"], sent])

    expect((await save("more", { steps: 7 })).lines[2]).toBe('2 alert button "Delete Alarm"')
    const fewer = await save("more", { omit: [1, 2, 5] })
    expect([fewer.steps, fewer.params, fewer.left_out.length]).toEqual([4, { hour: "07" }, 3])

    await call("pua_launch_app", { bundle_id: APPS.chat })
    await call("pua_type_text", { selector: { label: "Search" }, text: "Book" })
    await say("Book Club", "Hello")
    expect((await save("say")).params).toEqual({ search: "Book", message: "Hello" })
    expect((await run("say", { params: { search: "Sup", message: "Help" } })).complete).toBe(true)
    expect(phone.state.messages.at(-1)).toMatchObject({ conversation: "Support", text: "Help" })

    for (const bundle_id of [APPS.clock, APPS.notes]) await call("pua_launch_app", { bundle_id })
    expect((await runtime.runPromise(saveFlow({ name: "program" }))).steps).toBe(2)
  })
})

describe("parameters", () => {
  const typed = (text: string): Step => ({ op: "type_text", args: { selector: { label: "Name" }, text } })
  const after = (first: Step, next: Step) => withParameters(recorded([first, next])).steps[1]!.args
  const touch = (selector: object, more = {}): Step => ({ op: "tap", args: { selector }, ...more })

  it("choose a row, and never a button", () => {
    expect(after(typed("Save"), touch({ label: "Save" }))).toEqual({ selector: { label: "Save" } })
    expect(after(typed("Ann"), touch({ label: "Ann" }, { isRow: true }))).toEqual({ selector: { label: "${name}" } })
    expect(after(typed("Ann"), touch({ label: "Call", row: "Ann" }))).toEqual({ selector: { label: "Call", row: "${name}" } })
    expect(after(typed("Ann"), touch({ label: "Ann Lee" }, { isRow: true }))).toEqual({ selector: { label: "Ann Lee" } })
    expect(after(typed("an"), touch({ row: "Ann" }, { isRow: true, found: { by: "an" } }))).toEqual({
      selector: { row: "${result}" }
    })
  })

  it.each(["Pay $5 now", "$$5${a}5", "55 and 5", "5 ".repeat(30)])("leave the check for %j as it was", (label) => {
    const { selector } = after(typed("5"), { op: "wait", args: { selector: { label } } }) as any
    const pieces = piecesOf(selector.label)!
    expect([fill(pieces, () => "5"), pieces.length > 1, pieces.length <= 41]).toEqual([label, true, true])
  })

  it("stand for links and places, and a switch's on is not followed", () => {
    const { params, steps } = withParameters(
      recorded([
        { op: "device", args: { action: "open_url", url: "shop://a" } },
        { op: "device", args: { action: "set_location", latitude: 1.5, longitude: -2 } },
        { op: "set_value", args: { selector: { label: "Wi-Fi" }, value: "on", expect: { label: "Turned on" } } }
      ])
    )
    expect([params, steps[2]!.args.expect]).toEqual([
      { url: "shop://a", latitude: "1.5", longitude: "-2", wi_fi: "on" },
      { label: "Turned on" }
    ])
  })
})

describe("a saved flow", () => {
  const PARTS = [
    "\ufeff# Mine\nversion:   1\ndescription: 'By hand'\nparams:\n  who:   # has to be given\n  note: 007\nsecrets: {pin: PIN}\nsteps:\n",
    "    - tap: ${who}   # first\n\n    # The risky part\n",
    "    # It goes by coordinates, which hold only for now.\n    -\n      when: Sure?\n      steps:\n        - tap: Delete\n        - type_text: |\n            ${note}\n            # no comment\n",
    "    # Then the PIN\n    - type_text: {text: '${pin}'}\n",
    "    - tap: { label: Send,\n             index: 0 }\n",
    "tags: [a,  b]\n# The end"
  ]

  it.each(["\n", "\r\n"])("is shown, and loses nothing but the steps that are left out (%j)", async (end) => {
    const { store, call, save, writes } = await flowRig()
    const text = (parts: Array<string>) => parts.join("").replaceAll("\n", end)
    const path = store("mine", text(PARTS))
    expect((await call("pua_flow", { action: "show", name: "mine" })).lines).toEqual([
      '0 tap "${who}"',
      '1 when "Sure?" steps [tap Delete; type_text "${note}\\n# no comment\\n"]',
      '2 type_text text "${pin}"',
      '3 tap "Send" index 0'
    ])
    const { previous, lines, warnings } = await save("mine", { omit: [3, 1] })
    expect([textOf(path), textOf(previous)]).toEqual([text(PARTS.filter((_, at) => at !== 2 && at !== 4)), text(PARTS)])
    expect([lines.length, warnings, writes()]).toEqual([2, [expect.stringMatching(/: note\.$/)], []])
  })

  it("loses a step between brackets, or a command of Maestro's", async () => {
    const { store, save } = await flowRig()
    const paths = [
      store("a", "{version: 1, steps: [{tap: A}, tap: B, {tap: C}]}"),
      store("b", maestroOf(["back", "tapOn: B", "back"]))
    ]
    for (const name of ["a", "b"]) await save(name, { omit: [1, 2] })
    expect(paths.map(textOf)).toEqual(["{version: 1, steps: [{tap: A}, ]}", maestroOf(["back"])])
  })

  it("is left alone if the numbers may mean other steps, or more than those steps would change", async () => {
    const { store, save, call } = await flowRig()
    const refusal = async (name: string, omit: Array<number>, more = {}) => (await save(name, { omit, ...more })).error
    const path = store("mine", flowOf(["tap: A", "tap: B"]))
    await call("pua_flow", { action: "show", name: "mine" })
    const edited = flowOf(["tap: &new New", "tap: A", "tap: *new"])
    store("mine", edited)
    symlinkSync(workspace({ "flow.yaml": edited }), path.replace("mine", "link"))
    expect(await refusal("mine", [1])).toMatchObject({
      message: expect.stringContaining("edited since"),
      lines: ["0 tap New", "1 tap A", "2 tap New"]
    })
    expect((await refusal("mine", [0])).message).toMatch(/alias/)
    expect((await refusal("mine", [3])).message).toMatch(/count from 0/)
    expect((await refusal("mine", [0, 1, 2])).message).toMatch(/no step/)
    expect((await refusal("mine", [])).message).toMatch(/number of a step/)
    expect((await refusal("mine", [1], { steps: 2 })).message).toMatch(/no omit beside steps/)
    expect((await refusal("link", [1])).message).toMatch(/is a link/)
    expect([textOf(path), readdirSync(dirname(path))]).toEqual([edited, ["link.yaml", "mine.yaml"]])
    expect((await save("mine", { omit: [1] })).steps).toBe(2)
  })

  it("is listed among the latest 30, or found by a part of its name", async () => {
    const { store, call, run, runtime } = await flowRig()
    for (let nth = 10; nth < 50; nth++)
      utimesSync(store(`job ${nth}`, flowOf(["tap: A"], `params: { text: ${"x".repeat(5000)} }\n`)), nth, nth)
    const list = await call("pua_flow", { action: "list" })
    expect([list.flows.length, list.flows[0].name, JSON.stringify(list).length < 8000]).toEqual([30, "job 20", true])
    expect(list.truncated).toMatch(/30 of 40.*cut/)
    expect((await call("pua_flow", { action: "list", name: "B 12" })).flows).toMatchObject([{ name: "job 12" }])
    expect((await run("job 499")).error.flows).toHaveLength(30)
    const { flows } = await runtime.runPromise(listFlows())
    expect([flows.length, flows[0]!.params!.text!.length]).toEqual([40, 5000])
  })
})
