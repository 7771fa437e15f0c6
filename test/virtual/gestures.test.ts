import { describe, expect, it } from "vitest"
import { bottom, centre } from "../../src/screen/geometry.ts"
import { pagerRow, row } from "../../src/virtual/virtual-phone.ts"
import { CHAT, down, FEED, move, NO_WAITS, pause, SETTINGS, start, up } from "./driver.ts"

describe("flings", () => {
  it.each([
    [300, 618],
    [600, 420],
    [1000, 290]
  ])("300 points in %i ms scroll %i, however the finger rests afterwards", async (ms, expected) => {
    const { scrolledBy, stroke } = await start(FEED)
    for (const rest of [[], [pause(500)], [move(200, 300, 500)]]) {
      expect(await scrolledBy(() => stroke([200, 600], [200, 300], ms, ...rest))).toBe(expected)
    }
  })

  it("spares a glide and the exact drag, but not a drag with a velocity", async () => {
    const { drag, exactDrag, post, scrolledBy } = await start(FEED)
    expect(await scrolledBy(() => drag(750, 150))).toBe(590)
    expect(await scrolledBy(() => exactDrag(750, 150))).toBe(590)
    const body = { fromX: 200, fromY: 600, toX: 200, toY: 300, pressDuration: 0, velocity: 1000, holdDuration: 1 }
    expect(await scrolledBy(() => post("/wda/pressAndDragWithVelocity", body))).toBe(618)
  })

  it("coasts for up to two seconds", async () => {
    const { phone, set, stroke } = await start(FEED)
    await set({ animationCoolOffTimeout: 10 })
    await stroke([200, 700], [200, 200], 100)
    expect(phone.requests.at(-1).waitedMs).toBeCloseTo(2000, -3)
  })

  it("takes a move in place for a long press", async () => {
    const { act, phone } = await start(FEED)
    await act(move(99, 300), down, move(99, 300, 600), up)
    expect(phone.touches).toMatchObject([{ kind: "long_press", ms: 600 }])
  })
})

describe("swipe actions", () => {
  const Y = 180
  const chat = async (options = {}) => {
    const driver = await start({ ...CHAT, ...options })
    return { ...driver, titles: () => driver.phone.state.conversations.map(({ title }) => title) }
  }

  it("reveals Delete beside the shifted row, and deletes on a tap", async () => {
    const { labels, nodes, phone, rectOf, stroke, tap, titles } = await chat()
    const textX = async () => (await nodes()).find((node) => node.type === "StaticText" && node.label === "Book Club").rect.x
    const before = await textX()
    await stroke([300, Y], [180, Y], 600)
    expect([(await rectOf("Book Club")).x, (await textX()) - before]).toEqual([-80, -80])
    expect(await rectOf("Delete")).toEqual({ x: 313, y: 148, width: 80, height: 64 })
    await tap("Delete")
    expect([titles(), phone.state.swipedRow]).toEqual([["家庭群", "Support"], undefined])
    expect(await labels()).not.toContain("Delete")
  })

  it("closes on a tap elsewhere, which does nothing else, or on a drag back", async () => {
    const { labels, phone, stroke, tap, titles } = await chat()
    for (const close of [() => tap("Support"), () => tap("Book Club"), () => stroke([100, Y], [200, Y], 600)]) {
      await stroke([300, Y], [180, Y], 600)
      expect(phone.state.swipedRow).toBe("Book Club")
      await close()
      expect([(await labels()).includes("Delete"), phone.state.page, titles().length]).toEqual([false, "Chats", 3])
    }
  })

  it.each([
    ["a drag short of 60 %", [[230, 1000]], 3],
    ["a drag past it", [[240, 1000]], 2],
    ["a short flick", [[120, 120]], 2],
    [
      "two drags that add up",
      [
        [160, 1000],
        [160, 1000]
      ],
      2
    ]
  ])("after %s, leaves the right rows", async (_, drags, left) => {
    const { stroke, titles } = await chat()
    for (const [length, ms] of drags) await stroke([300, Y], [300 - length, Y], ms)
    expect(titles()).toHaveLength(left)
  })

  it("is mirrored with the app", async () => {
    const { rectOf, stroke } = await chat({ rightToLeft: true })
    await stroke([100, Y], [220, Y], 600)
    expect((await rectOf("Delete")).x).toBe(0)
  })
})

it("turns a paging view on a flick only, and not past its ends", async () => {
  const { hittable, nodes, phone, rectOf, stroke } = await start()
  phone.show({ title: "Tour", rows: [pagerRow("tour", [[row("One")], [row("Two")]])] })
  const indicated = async () => (await nodes()).find((node) => node.type === "PageIndicator").value
  await stroke([380, 250], [10, 250], 1500)
  expect([await indicated(), (await rectOf("Two")).x, await hittable(`label == "Two"`)]).toEqual(["page 1 of 2", 393, false])
  for (let flicks = 0; flicks < 2; flicks++) await stroke([300, 250], [200, 250], 120)
  expect([await indicated(), (await rectOf("Two")).x, phone.state.pagers]).toEqual(["page 2 of 2", 0, { tour: 1 }])
  await stroke([200, 250], [300, 250], 120)
  expect(await indicated()).toBe("page 1 of 2")
})

describe("the floating search bar", () => {
  it("fills the screen, but takes only touches on its field and just above it", async () => {
    const { hittable, phone, rectOf, tapAt } = await start(SETTINGS)
    expect(await rectOf("Toolbar")).toEqual({ x: 0, y: 0, width: 393, height: 852 })
    const { y } = await rectOf("Search")
    expect(await hittable(`label == "Screen Time"`)).toBe(true)
    await tapAt({ x: 200, y: y - 20 })
    expect(phone.touches[0]).toMatchObject({ swallowed: true, node: undefined, control: undefined })
    expect(phone.state).toMatchObject({ page: "Settings", keyboard: false })
    await tapAt({ x: 200, y: y - 21 })
    expect([phone.touches[1].swallowed, phone.state.page]).toEqual([false, "Screen Time"])
  })

  it("lets the last row scroll well clear", async () => {
    const { drag, rectOf } = await start(SETTINGS)
    await drag(700, 150)
    expect((await rectOf("Search")).y - bottom(await rectOf("Privacy & Security"))).toBe(60)
  })

  it("rides above the keyboard with a Cancel button", async () => {
    const { labels, nodes, phone, post, rectOf, set, tap, tapAt } = await start({ ...SETTINGS, transitionMs: 0 })
    await set(NO_WAITS)
    const resting = await rectOf("Search")
    await tapAt(centre(resting))
    await post("/wda/keys", { value: ["wifi"] })
    const keyboard = (await nodes()).find((node) => node.type === "Keyboard").rect
    expect([keyboard.y - bottom(await rectOf("Search")), phone.state.fields["settings-search"]]).toEqual([8, "wifi"])
    await tap("Cancel")
    expect(phone.state).toMatchObject({ keyboard: false, fields: { "settings-search": "" } })
    expect([await rectOf("Search"), (await labels()).includes("Cancel")]).toEqual([resting, false])
  })
})
