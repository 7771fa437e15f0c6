import { build } from "esbuild"
import { join } from "node:path"
import { type Browser, chromium, type Frame, type Page } from "playwright-core"
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest"
import { buttonRow, gap, row } from "../../src/virtual/builders.ts"
import { executablePath } from "../support/browser.ts"
import { APPS, rig } from "../support/rig.ts"
import { APPS_HOST, middleOf, onDisk, serveView, until } from "./support.ts"

if (executablePath === undefined) {
  if (process.env.CI) throw new Error("CI requires the browser tests, and there is no Chromium on PATH.")
  process.stderr.write("The browser tests were skipped: there is no Chromium on PATH.\n")
}

type Rig = Awaited<ReturnType<typeof rig>>

describe.skipIf(executablePath === undefined)("the page in Chromium", () => {
  let browser: Browser
  beforeAll(async () => void (browser = await chromium.launch({ executablePath: executablePath! })))
  afterAll(() => browser.close())

  const newPage = async (width = 1000) => {
    const page = await browser.newPage({ viewport: { width, height: 760 } })
    const faults: Array<string> = []
    page.on("pageerror", (error) => faults.push(error.message))
    onTestFinished(async () => {
      await page.close()
      expect(faults).toEqual([])
    })
    return page
  }

  const inView = async (at: Rig, width?: number) => {
    const [page, { url, stop }] = await Promise.all([newPage(width), serveView(at)])
    await page.goto(url)
    return { page, ui: page.mainFrame(), stop, agent: at.call }
  }

  const bundleHost = () =>
    build({ entryPoints: [join(import.meta.dirname, "host.ts")], bundle: true, minify: true, write: false })
  let hostScript: ReturnType<typeof bundleHost> | undefined

  /** The page has the key of an earlier server, as one that a host has kept does. */
  const inHost = async (at: Rig) => {
    const [page, { client, raw }, host] = await Promise.all([newPage(), at.mcp(APPS_HOST), (hostScript ??= bundleHost())])
    const { resources } = await client.listResources()
    const { contents } = await client.readResource({ uri: resources[0]!.uri })
    await page.exposeFunction("callTool", (params: any) => client.callTool(params))
    await page.exposeFunction("listResources", () => client.listResources())
    await page.exposeFunction("readResource", (params: any) => client.readResource(params))
    await page.addScriptTag({ content: host.outputFiles[0]!.text })
    const kept = (contents[0] as any).text.replace(/data-key="\w+"/, 'data-key="old"')
    await page.evaluate((html) => (globalThis as any).showApp(html), kept)
    const ui = page.frames()[1]!
    await until(async () => (await ui.getAttribute("body", "data-key"))?.length === 32)
    const agent = async (name: string, input?: object) => {
      const { structuredContent, content } = await raw(name, input)
      return structuredContent ?? JSON.parse(content[0].text)
    }
    return { page, ui, agent }
  }

  const says = (ui: Frame, words: string) => until(async () => (await ui.textContent("#status")) === words)
  const showing = (ui: Frame) => ui.waitForSelector("body[data-showing]")
  const press = (ui: Frame, name: string) => ui.getByRole("button", { name }).click()

  /** The sum of the canvas's bytes, which is 0 when nothing at all is drawn. */
  const ink = (ui: Frame): Promise<number> =>
    ui.$eval("#picture", (canvas: any) =>
      canvas
        .getContext("2d")
        .getImageData(0, 0, canvas.width, canvas.height)
        .data.reduce((sum: number, byte: number) => sum + byte, 0)
    )

  /** The touch that a gesture leads to, once the page is ready for the next. */
  const touchBy = async ({ phone }: Rig, ui: Frame, gesture: () => Promise<unknown>) => {
    const before = phone.touches.length
    await gesture()
    await until(() => phone.touches.length > before)
    await ui.waitForSelector("#screen:not([aria-busy=true])")
    expect(phone.touches.length).toBe(before + 1)
    return phone.touches.at(-1) as any
  }

  const pixelOf = async (ui: Frame, x: number, y: number, [width, height] = [393, 852]) => {
    const box = (await ui.locator("#picture").boundingBox())!
    return [box.x + (x / width) * box.width, box.y + (y / height) * box.height] as const
  }

  const near = (x: number, y: number) => ({ x: expect.closeTo(x, -0.7), y: expect.closeTo(y, -0.7) })

  const clickAt = async (page: Page, ui: Frame, { x, y }: { x: number; y: number }, options = {}) =>
    page.mouse.click(...(await pixelOf(ui, x, y)), options)

  const paste = (ui: Frame, text: string) =>
    ui.$eval(
      ":focus",
      (field: any, pasted) => {
        const { DataTransfer, ClipboardEvent } = globalThis as any
        const clipboardData = new DataTransfer()
        clipboardData.setData("text/plain", pasted)
        field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, cancelable: true }))
      },
      text
    )

  /** Keeps touches waiting, as a slow phone does, and gives the function that lets them through. */
  const holdTouches = ({ phone }: Rig) => {
    let release = () => {}
    const gate = new Promise<void>((resolve) => (release = resolve))
    phone.onRequest(({ route }) => (route === "POST /actions" ? gate : undefined))
    return release
  }

  const ADDRESS = "Ada.9@example.org"
  const PASSWORD = "Tr0ub4dor&3é密"

  it.each([
    ["iphone-use view", inView],
    ["an MCP App", inHost]
  ])("as %s: the owner pauses, signs in and hands back, and no agent or file learns what was typed", async (_, open) => {
    const at = await rig({ app: APPS.signIn, transitionMs: 0 })
    const [email, password] = [await middleOf(at, "Email"), await middleOf(at, "Password")]
    const { page, ui, agent } = await open(at)
    await agent("pua_observe")
    await showing(ui)
    await ui.getByRole("button", { name: "Pause" }).dblclick()
    await says(ui, "Paused")

    await clickAt(page, ui, email)
    await page.keyboard.type(`${ADDRESS}x`)
    await page.keyboard.press("Backspace")
    await clickAt(page, ui, password)
    await paste(ui, `${PASSWORD}\n`)
    await until(() => at.phone.state.fields.password === PASSWORD)
    const during = await Promise.all(
      ["pua_observe", "pua_screen", "pua_screen_frame", "pua_metrics"].map((tool) => agent(tool, {}))
    )
    expect(during).toMatchObject([{ error: { code: "preview_paused" } }, { events: [] }, { frame: null, events: [] }, {}])
    expect([at.phone.state.signIns, await ink(ui)]).toEqual([[], expect.toSatisfy((sum: number) => sum > 0)])
    await page.keyboard.press("Enter")
    await press(ui, "Resume")
    await until(async () => !(await agent("pua_screen")).paused)
    expect(at.phone.state.signIns).toEqual([ADDRESS])

    const after = [await agent("pua_screen_frame", { hidden: true }), await agent("pua_metrics")]
    const learnt = JSON.stringify([during, after]) + onDisk(at.stateDir)
    for (const secret of [ADDRESS, PASSWORD, "/wda/keys", "/actions", '"point"']) expect(learnt).not.toContain(secret)
    expect((await agent("pua_tap", { x: 20, y: 400 })).error.reason).toBe("someone_else_acted")
    await ui.getByText("You used the phone").waitFor()
  })

  it("in a host: follows its theme, saves through it, offers to take over, and lets one approved touch through", async () => {
    const at = await rig({ app: APPS.ledger, ledgerRows: 5, transitionMs: 0 })
    const { page, ui, agent } = await inHost(at)
    await showing(ui)
    expect(await ui.getAttribute("html", "data-theme")).toBe("dark")
    await press(ui, "Save")
    expect((await until(() => page.evaluate(() => (globalThis as any).downloaded))).blob).toMatch(/^\/9j\//)

    await agent("pua_screen", { action: "pause" })
    await says(ui, "Paused")
    expect(await ink(ui)).toBe(0)
    await press(ui, "Take over")
    await showing(ui)
    expect((await agent("pua_screen", { action: "resume" })).error.code).toBe("preview_paused")
    await press(ui, "Resume")
    await says(ui, "Live")

    const pay = () => agent("pua_tap", { selector: { label: "Pay" } })
    expect((await pay()).error.code).toBe("approval_required")
    await press(ui, "Allow once")
    await ui.getByText("You allowed it").waitFor()
    expect(at.phone.state.payments).toBe(0)
    expect((await pay()).error).toBeUndefined()
    await ui.waitForSelector(".mark", { state: "attached" })
    await ui.waitForSelector(".hold", { state: "detached" })
    expect(at.phone.state.payments).toBe(1)
  })

  it("at 360 px: brings a hold into view, names it in a hidden tab's title, shows its text as text, and withdraws", async () => {
    const at = await rig({ transitionMs: 0 })
    const label = 'Pay <img src=x onerror="document.title=1">'
    at.phone.show({ title: "Shop", rows: [gap(), row("Total", { detail: "$41.20" }), buttonRow(label, () => {})] })
    const { page, ui } = await inView(at, 360)
    await showing(ui)
    at.writeState("policy.json", { hold_labels: ["Pay"] })
    await ui.locator("#keys").scrollIntoViewIfNeeded()
    const hide = (value: boolean) =>
      page.evaluate(`Object.defineProperty(document, "hidden", { value: ${value}, configurable: true }) && 0`)
    await hide(true)
    await at.call("pua_tap", { selector: { label } })
    await until(async () => (await page.title()).includes("Waiting for you"))
    await hide(false)
    const card = (await ui.locator(".hold").boundingBox())!
    expect([card.y >= 0, card.y + card.height <= 760]).toEqual([true, true])
    expect([await ui.textContent(".hold bdi"), await ui.textContent("#steps bdi")]).toEqual([label, label])
    expect(await ui.textContent(".hold ul")).toContain("$41.20")
    await ui.waitForSelector(".moment canvas[width]")
    expect(await ui.locator("img").count()).toBe(0)

    await press(ui, "Allow once")
    await press(ui, "Withdraw")
    await ui.getByText("You took it back").waitFor()
    expect(await page.title()).toBe("iPhone preview")
    expect((await at.call("pua_tap", { selector: { label } })).error.message).toContain("withdrew")
    expect(at.phone.touches).toEqual([])
  })

  it("aims by keyboard, holds, drags and scrolls, upright and on its side", async () => {
    const at = await rig({ transitionMs: 0 })
    at.phone.show({ title: "Three", rows: [gap(), ...["One", "Two", "Three"].map((label) => buttonRow(label, () => {}))] })
    const two = await middleOf(at, "Two")
    const { page, ui } = await inView(at)
    await showing(ui)
    const keys = async (...names: Array<string>) => {
      for (const name of names) await page.keyboard.press(name)
    }
    expect(await touchBy(at, ui, () => keys("Tab", "Shift+ArrowUp"))).toMatchObject({ kind: "drag", ...near(197, 426) })
    const from = await pixelOf(ui, 200, 700)
    const burst = () =>
      ui.$eval(
        "#screen",
        (screen: any, [clientX, clientY]) => {
          for (const deltaY of [50, 60, 40])
            screen.dispatchEvent(new (globalThis as any).WheelEvent("wheel", { deltaY, clientX, clientY }))
        },
        from
      )
    expect(await touchBy(at, ui, burst)).toMatchObject({ kind: "drag", ...near(200, 700) })
    const drag = async () => {
      await page.mouse.move(...from)
      await page.mouse.down()
      await page.mouse.move(...(await pixelOf(ui, 200, 400)))
      await page.mouse.up()
    }
    expect(await touchBy(at, ui, drag)).toMatchObject({ kind: "drag", ...near(200, 700), to: near(200, 400) })
    expect(await touchBy(at, ui, () => clickAt(page, ui, two, { delay: 520 }))).toMatchObject({ kind: "long_press" })
    const tapped = await touchBy(at, ui, () => keys("ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp", "Enter"))
    expect(tapped).toMatchObject({ kind: "tap", ...near(two.x, two.y) })
    const [download] = await Promise.all([page.waitForEvent("download"), keys("Tab", "Tab", "Tab", "Space")])
    expect(download.suggestedFilename()).toMatch(/^iphone-\d{8}T\d{6}\.jpg$/)

    at.phone.rotate("LANDSCAPE")
    await ui.waitForSelector("#picture[width='1400']")
    const click = async () => page.mouse.click(...(await pixelOf(ui, 700, 290, [852, 393])))
    expect(await touchBy(at, ui, click)).toMatchObject({ kind: "tap", ...near(700, 290) })
  })

  it("sends quick clicks in order, says which it did not, goes on after a cut, and says why it shows no phone", async () => {
    const at = await rig({ transitionMs: 0 })
    const next = { title: "Next", rows: [gap(), buttonRow("Back out"), buttonRow("Something else entirely")] }
    at.phone.show({ title: "First", rows: [gap(), buttonRow("Stay", () => {}), buttonRow("Leave", (ui) => ui.push(next))] })
    const [stay, leave] = [await middleOf(at, "Stay"), await middleOf(at, "Leave")]
    const { page, ui, stop } = await inView(at)
    await showing(ui)
    const release = holdTouches(at)
    for (const point of [stay, leave, leave, stay]) await clickAt(page, ui, point)
    release()
    await ui.getByText("Not sent: 2 touches.").waitFor()
    expect(at.phone.touches).toMatchObject([near(stay.x, stay.y), near(leave.x, leave.y)])

    at.phone.fault("write", "restart")
    await clickAt(page, ui, stay)
    await ui.getByText("The phone did not confirm that.").waitFor()
    await showing(ui)
    expect(await touchBy(at, ui, () => clickAt(page, ui, stay))).toMatchObject({ kind: "tap" })

    at.phone.setLocked(true)
    await press(ui, "Home")
    await says(ui, "Locked")
    at.phone.setLocked(false)
    await press(ui, "Refresh")
    await showing(ui)
    expect(await ui.textContent("#obstacle")).toBe("")
    await stop()
    await says(ui, "Disconnected")
    expect(await ink(ui)).toBe(0)
  })
})
