import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { box, button, type Page, row, text } from "../../src/virtual/builders.ts"
import { APPS, rig, runCli, scratch } from "../support/rig.ts"

const gone = (selector: object) => ({ selector, gone: true, timeout_seconds: 0 })
const step = (op: string, args: object) => ({ op, args })
const tap = (label: string) => step("tap", { selector: { label } })

describe("a list that drops rows from its tree", () => {
  const shops = async () => {
    const started = await rig()
    const titles = Array.from({ length: 80 }, (_, at) => `Shop ${at}.`)
    started.phone.show({
      title: "Shops",
      reuse: true,
      rows: () => titles.map((title) => row(title, { onTap: () => titles.splice(titles.indexOf(title), 1) }))
    })
    return { ...started, titles }
  }

  it("has not lost a row that scrolled away, for any process or selector", async () => {
    const { call, library } = await shops()
    const { elements } = await call("pua_find", { selector: { label: "Shop 1." } })
    for (const _ of [1, 2]) await library().call("pua_swipe")
    for (const selector of [{ label: "Shop 1." }, { label_contains: "hop 1." }, { ref: elements[0].ref }])
      for (const caller of [call, library().call])
        expect((await caller("pua_wait", gone(selector))).error.message).toMatch(/scrolled out/)
    expect((await library().call("pua_wait", gone({ label: "Loading" }))).verified).toBe(true)
  })

  it("has lost a row that was removed, first or not, before or after a scroll", async () => {
    const { call, library } = await shops()
    for (const label of ["Shop 0.", "Shop 5.", "Shop 40.", "Shop 1."]) {
      await call("pua_scroll_find", { selector: { label }, through_list: true, direction: label === "Shop 1." ? "down" : "up" })
      await call("pua_tap", { selector: { label } })
      expect([label, (await call("pua_wait", gone({ label_contains: label }))).verified]).toEqual([label, true])
      expect((await library().call("pua_wait", gone({ label }))).verified).toBe(true)
    }
  })

  it("has lost every row once all that it holds is in sight", async () => {
    const { call, titles } = await shops()
    await call("pua_scroll_find", { selector: { label: "Shop 40." }, through_list: true })
    titles.splice(0, 78)
    expect((await call("pua_wait", gone({ label: "Shop 1." }))).verified).toBe(true)
  })
})

describe("an app that crashes", () => {
  const editor = async () => {
    const started = await rig()
    const page: Page = {
      title: "Draft",
      nodes: [
        text("Unsaved changes", box(20, 200, 300, 30)),
        button("Save", box(20, 300, 300, 44), (ui: any) => ui.terminate(ui.state.foreground)),
        button("Help", box(20, 400, 300, 44), (ui) => ui.open(APPS.safari))
      ]
    }
    started.phone.show(page)
    return { ...started, bundleId: started.phone.state.foreground }
  }

  it("proves no absence, and neither does another app's screen", async () => {
    for (const label of ["Save", "Help"]) {
      const { call, library, bundleId } = await editor()
      await call("pua_tap", { selector: { label } })
      const { error } = await library().call("pua_wait", gone({ label: "Unsaved changes" }))
      expect(error.message).toContain(`${bundleId} is no longer in front`)
    }
  })

  it("stops a batch before an icon of the Home Screen is met or touched", async () => {
    for (const next of [tap("Settings"), step("wait", { selector: { label: "Settings" } }), step("tap", { x: 60, y: 110 })]) {
      const { call, phone, bundleId } = await editor()
      const { error } = await call("pua_batch", { steps: [tap("Save"), next] })
      expect([error.code, error.app, phone.touches.length]).toEqual(["app_quit", bundleId, 1])
    }
  })

  it("fails the flow whose last step it was", async () => {
    const { where, bundleId } = await editor()
    const file = join(scratch(), "save.yaml")
    writeFileSync(file, "version: 1\nsteps:\n  - tap: { selector: { label: Save } }\n")
    const { code, stdout, stderr } = await runCli(["run", file, ...where])
    expect([code, stdout + stderr]).toEqual([1, expect.stringContaining(`${bundleId} is no longer running`)])
  })

  it("is not what going Home, or quitting an app, is taken for", async () => {
    for (const leave of [
      () => step("press_button", { name: "home" }),
      (bundle_id: string) => step("device", { action: "terminate_app", bundle_id })
    ]) {
      const { call, bundleId } = await editor()
      await call("pua_observe")
      expect(
        (await call("pua_batch", { steps: [leave(bundleId), step("wait", gone({ label: "Save" })), tap("Settings")] })).error
      ).toBeUndefined()
    }
  })
})

it("waits in a step for a disabled control, and fails if it stays so", async () => {
  const { call, phone } = await rig()
  let [from, installs] = [Infinity, 0]
  phone.show({
    title: "Update",
    nodes: () => [
      button("Download", box(20, 300, 300, 44), () => (from = phone.now() + 2500)),
      { ...button("Install", box(20, 400, 300, 44), () => installs++), enabled: phone.now() >= from }
    ]
  })
  expect([(await call("pua_batch", { steps: [tap("Install")] })).error.code, phone.touches]).toEqual(["disabled_target", []])
  expect([(await call("pua_batch", { steps: [tap("Download"), tap("Install")] })).error, installs]).toEqual([undefined, 1])
})

it("never calls a screen unchanged whose outline has changed", async () => {
  const { call, phone } = await rig()
  let status = "Waiting"
  phone.show({ title: "Order", nodes: () => [text(status, box(20, 200, 300, 30)), button("Refresh", box(20, 300, 300, 44))] })
  const refresh = async () => (await call("pua_tap", { selector: { label: "Refresh" }, observe: "diff" })).observation
  await call("pua_observe")
  expect(await refresh()).toMatchObject({ diff: "unchanged", unchanged: true })
  status = "Sent"
  await call("pua_find", { selector: { label: "Sent" } })
  expect(await refresh()).not.toHaveProperty("unchanged")
  phone.showAlert({ title: "Allow?", buttons: ["Allow"], system: true, inSource: false })
  await call("pua_observe")
  expect((await call("pua_alert", { button: "Allow", observe: "diff" })).observation).not.toHaveProperty("unchanged")
})
