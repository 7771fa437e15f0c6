import { readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { ADVICE } from "../../src/core/advice.ts"
import { gistOf } from "../../src/screen/motion.ts"
import { row } from "../../src/virtual/builders.ts"
import { APPS, rig } from "../support/rig.ts"
import { app, el, screenOf } from "../support/source.ts"

const label = (text: string, more: object = {}) => ({ selector: { label: text }, ...more })
const page = (...names: Array<string>) => ({ title: "Chat", rows: names.map((name) => row(name)) })

describe("pua_launch_app with a name", () => {
  it("opens the app that has just that name, and records its bundle id", async () => {
    const { call, phone } = await rig()
    expect(await call("pua_launch_app", { name: "gem cave" })).toMatchObject({ bundle_id: "com.example.game" })
    expect(phone.state.foreground).toBe("com.example.game")
    const { path } = await call("pua_flow", { action: "save", name: "play" })
    expect(readFileSync(path, "utf8")).toContain("launch_app: { bundle_id: com.example.game }")
  })

  it("opens nothing for part of a name, an app that is not there, or one that the policy blocks", async () => {
    const { call, writes, writeState } = await rig()
    const refusal = async (input: object) => (await call("pua_launch_app", input)).error
    expect(await refusal({ name: "Ledg" })).toMatchObject({ code: "unknown_app", choices: [`Ledger (${APPS.ledger})`] })
    expect(await refusal({ name: "WeChat" })).toMatchObject({
      code: "unknown_app",
      message: expect.stringContaining("lists no app")
    })
    for (const input of [{}, { name: " " }, { name: "Clock", bundle_id: APPS.clock }])
      expect((await refusal(input)).code).toBe("invalid_argument")
    writeState("policy.json", { blocked_apps: [APPS.ledger] })
    expect([(await refusal({ name: "Ledger" })).code, writes()]).toEqual(["policy_denied", []])
  })
})

it("gives an outline for a first diff, and then the changes", async () => {
  const { call, phone } = await rig()
  phone.show(page("Hello", "Anyone there?"))
  expect((await call("pua_observe", { mode: "diff" })).outline).toContain("Hello")
  phone.show(page("Hello", "Anyone there?", "Yes"))
  expect((await call("pua_observe", { mode: "diff" })).diff).toMatch(/^@ \w+\n\+ \w+ cell Yes$/)
  expect((await call("pua_wait", label("Yes", { observe: "diff" }))).observation.diff).toBe("unchanged")
})

describe("pua_wait for a change", () => {
  const waiting = async () => {
    const started = await rig()
    started.phone.show(page("Hello", "Anyone there?"))
    await started.call("pua_observe")
    started.phone.clearLogs()
    const looked = () => expect.poll(started.routes).toContain("GET /source")
    return { ...started, looked }
  }

  it("counts a change since the last look at once, and only once", async () => {
    const { call, phone } = await waiting()
    phone.show(page("Hello", "Anyone there?", "Yes"))
    expect(await call("pua_wait", { changed: true, observe: "none" })).toEqual({ changed: true, waited_seconds: 0 })
    expect(await call("pua_wait", { changed: true, timeout_seconds: 0 })).toMatchObject({
      changed: false,
      observation: { diff: expect.stringContaining("cell Yes") }
    })
  })

  it("takes commands at a shell for one conversation", async () => {
    const { cli, phone } = await waiting()
    await cli("pua_observe")
    phone.show(page("Gone"))
    expect((await cli("pua_wait", { changed: true, timeout_seconds: 0 })).json.changed).toBe(true)
  })

  it("lets this program and others use the phone, even those that come during a look", async () => {
    const { call, library, looked, phone } = await waiting()
    phone.fault("GET /source", "late", { ms: 300 })
    const result = call("pua_wait", { changed: true })
    await looked()
    expect((await library().call("pua_press_button", { name: "volumeup" })).error).toBeUndefined()
    expect((await call("pua_find", label("Hello"))).error).toBeUndefined()
    phone.show(page("Hello", "Anyone there?", "Yes"))
    expect(await result).toMatchObject({ changed: true, observation: { diff: expect.stringContaining("cell Yes") } })
  })

  it("ends when the phone is paused", async () => {
    const { call, library, looked } = await waiting()
    const result = call("pua_wait", { changed: true })
    await looked()
    await library().call("pua_screen", { action: "pause" })
    expect((await result).error.code).toBe("preview_paused")
  })

  it("claims no stillness of a phone that it could not look at, or could not read", async () => {
    const { call, library, looked, phone } = await waiting()
    const other = library().call("pua_wait", label("Done"))
    await looked()
    expect((await call("pua_wait", { changed: true, timeout_seconds: 0 })).error.code).toBe("device_busy")
    phone.show(page("Done"))
    await other
    phone.open("com.example.game")
    await call("pua_observe")
    expect(await call("pua_wait", { changed: true, timeout_seconds: 0 })).toMatchObject({
      changed: false,
      warnings: [/unreadable/]
    })
  })

  it("is a step of a batch, but of no flow", async () => {
    const { call, stateDir } = await waiting()
    const steps = [
      { op: "press_button", args: { name: "home" } },
      { op: "wait", args: { changed: true } }
    ]
    expect((await call("pua_batch", { steps })).results[1].changed).toBe(true)
    await call("pua_flow", { action: "save", name: "home" })
    expect(readFileSync(join(stateDir, "flows/home.yaml"), "utf8")).not.toContain("wait")
    for (const input of [{}, label("A", { changed: true }), { changed: true, gone: true }, label("A", { timeout_seconds: 21 })])
      expect((await call("pua_wait", input)).error.code).toBe("invalid_argument")
  })

  it("takes neither the clock nor a caret for a change", () => {
    const gist = (time: string, text: string, caret: boolean) =>
      gistOf(
        screenOf(
          app(
            el("StatusBar", {}, [0, 0, 393, 54], el("StaticText", { label: time }, [40, 18, 50, 20])),
            el("TextField", { value: text }, [16, 200, 300, 40], ...(caret ? [el("Other", {}, [60, 205, 2, 30])] : []))
          )
        )
      )
    expect(gist("9:41", "Hi", true)).toBe(gist("9:42", "Hi", false))
    expect(gist("9:41", "Hi", true)).not.toBe(gist("9:41", "Hi!", true))
  })
})

it("says which steps of a failed batch were sent", async () => {
  const { call, phone } = await rig()
  const batch = (...steps: Array<[string, object]>) => call("pua_batch", { steps: steps.map(([op, args]) => ({ op, args })) })
  expect(await batch(["launch_app", { name: "Ledger" }], ["observe", {}], ["tap", label("Pay")])).toMatchObject({
    sent_steps: [0],
    next_step: expect.stringContaining("go on from step 2"),
    error: {
      action_executed: true,
      message: expect.stringMatching(/^Step 2 failed and sent nothing\. Before it, step 0 was sent\./)
    }
  })
  phone.fault("POST /actions", "reset-after")
  expect(await batch(["launch_app", { name: "Clock" }], ["tap", label("Add")], ["observe", {}])).toMatchObject({
    sent_steps: [0, 1],
    next_step: expect.stringContaining("not begun"),
    error: { message: expect.stringMatching(/^Step 1 may have been sent\./) }
  })
})

it("says where the content lies, and not where the finger went", async () => {
  const { call, phone } = await rig()
  phone.show(page(...Array.from({ length: 25 }, (_, at) => `Row ${at}`)))
  const message = async (tool: string, input: object) => (await call(tool, input)).error.message
  expect(await message("pua_tap", label("Row 24"))).toBe("The target is off screen, below.")
  expect(await message("pua_scroll_find", label("Nothing", { through_list: true }))).toContain("nothing more below")
  expect(await message("pua_scroll_find", label("Nothing", { through_list: true, direction: "down" }))).toContain("more above")
})

it("names a tool in its advice only with the arguments to call it", () => {
  expect(
    Object.values(ADVICE).filter((advice) => (advice?.next_tool === undefined) !== (advice?.next_arguments === undefined))
  ).toEqual([])
})
