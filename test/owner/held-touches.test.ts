// A touch is judged on the screen as it is now, and an approval covers the page that the owner saw.
import { Effect } from "effect"
import { mkdirSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { answerHold, liveHolds, pictureOfHold, withdrawApproval } from "../../src/owner/approvals.ts"
import { IPhone } from "../../src/tools/iphone.ts"
import { box, button, fieldRow, node, type Page, text } from "../../src/virtual/virtual-phone.ts"
import { keyOf } from "../preview/support.ts"
import { rig } from "../support/rig.ts"
import { app } from "../support/source.ts"

const LOW = box(20, 700, 353, 50)
const AT_LOW = { x: 196, y: 725 }
const PAY = { selector: { label: "Pay" } }

const withOwner = async () => {
  const made = await rig({ transitionMs: 0 })
  const owner = <A>(work: Effect.Effect<A, any, any>) =>
    made.runtime.runPromise(Effect.flatMap(IPhone, ({ provide }) => provide(work)) as Effect.Effect<A, never, IPhone>)
  const hold = async () => (await owner(liveHolds)).at(-1)!
  const answer = async (yes: boolean) => owner(answerHold((await hold()).id, yes, "terminal"))
  const error = async (tool: string, input: object) => (await made.call(tool, input)).error
  return { ...made, owner, hold, answer, error }
}

const bill = (total: string, label = "Pay"): Page => ({
  title: "Review",
  nodes: [text(total, box(20, 200, 300, 22)), button(label, LOW)]
})

const form: Page = {
  title: "Send money",
  rows: [fieldRow({ key: "to", label: "To", initial: "Bakery" }), fieldRow({ key: "amount", label: "Amount", returnKey: "go" })]
}

describe("the screen as it is now", () => {
  it("decides a touch by coordinates on a page that nobody has read, later in a batch too", async () => {
    const { call, phone } = await withOwner()
    phone.show({ title: "Basket", nodes: [button("Onward", LOW, (ui) => ui.push(bill("Total $9.00", "Confirm")))] })
    const steps = [0, 1].map(() => ({ op: "tap", args: AT_LOW }))
    expect(await call("pua_batch", { steps })).toMatchObject({ stopped_at: 1, error: { hold: { label: "Confirm" } } })
    expect(phone.touches).toHaveLength(1)
  })

  it("decides a selector's touch, when a total has appeared since the last read", async () => {
    const { call, phone, error, writes } = await withOwner()
    phone.show(bill("Loading", "Continue"))
    await call("pua_observe")
    phone.show(bill("Total $9.00", "Continue"))
    expect([(await error("pua_tap", { selector: { label: "Continue" } })).code, writes()]).toEqual(["approval_required", []])
  })

  it("decides a step's touch, when the total loads after the page's first read", async () => {
    const { call, phone, routes } = await withOwner()
    let total = "Loading"
    const review: Page = { title: "Review", nodes: () => [text(total, box(20, 200, 300, 22)), button("Continue", LOW)] }
    phone.show({ title: "Basket", nodes: [button("Onward", LOW, (ui) => ui.push(review))] })
    phone.onRequest(() => {
      const sinceTap = routes().slice(routes().indexOf("POST /actions"), -1)
      if (phone.touches.length > 0 && sinceTap.includes("GET /source")) total = "Total $9.00"
    })
    const steps = ["Onward", "Continue"].map((label) => ({ op: "tap", args: { selector: { label } } }))
    expect(await call("pua_batch", { steps })).toMatchObject({ stopped_at: 1, stop_reason: "approval_required" })
  })

  it("decides a swipe, a drag and a value, beside the words of a slider", async () => {
    const { call, phone, error, writes } = await withOwner()
    const slider = node("Slider", box(24, 704, 100, 44), { label: "Knob", value: "0%" })
    const show = (words: string) => phone.show({ title: "Review", nodes: [slider, text(words, box(150, 715, 120, 22))] })
    const onceLoaded = async (tool: string, input: object) => {
      show("Loading")
      await call("pua_observe")
      show("Slide to pay")
      return error(tool, input)
    }
    const errors = [
      await onceLoaded("pua_swipe", { direction: "right", region: { x: 10, y: 700, width: 370, height: 50 } }),
      await onceLoaded("pua_gesture", { kind: "drag", selector: { label: "Knob" }, to_x: 360, to_y: 725 }),
      await onceLoaded("pua_set_value", { selector: { label: "Knob" }, value: "100%" })
    ]
    expect([errors.map((each) => each?.hold.label), writes()]).toEqual([Array(3).fill("Slide to pay"), []])
  })

  it("decides Return, as an argument and as a key, and one approval is good for either", async () => {
    const { phone, error, answer, hold } = await withOwner()
    phone.show(form)
    const KEY = { selector: { label: "go" } }
    const held = await error("pua_type_text", { selector: { label: "Amount" }, text: "5", submit: true })
    expect([held.code, (await error("pua_tap", KEY)).hold]).toEqual(["approval_required", held.hold])
    expect(await hold()).toMatchObject({ label: "Return", amounts: ["Amount: 5"], payee: ["To: Bakery"] })
    await answer(true)
    expect(await error("pua_tap", KEY)).toBeUndefined()
  })

  it("holds coordinates under a system alert that pays, whose buttons could be anywhere", async () => {
    const { phone, error, writes } = await withOwner()
    phone.show(bill("Level 3", "Play"))
    phone.showAlert({ title: "Buy 100 gems for $0.99?", buttons: ["Cancel", "Buy"], system: true, inSource: false })
    expect([(await error("pua_tap", { x: 260, y: 470 })).hold.label, writes()]).toEqual(["Buy", []])
  })

  it("is read again if a snapshot fails once", async () => {
    const { phone, error } = await withOwner()
    phone.show(bill("Total $9.00"))
    phone.fault("GET /source", "error")
    expect((await error("pua_tap", AT_LOW)).code).toBe("approval_required")
  })

  it.each(["empty", "refused"])("does not stop a touch by coordinates where the tree is %s", async (how) => {
    const { phone, error } = await withOwner()
    if (how === "empty") phone.showSource(app())
    else phone.fault("GET /source", "error", { times: Infinity })
    expect([await error("pua_tap", AT_LOW), phone.touches.length]).toEqual([undefined, 1])
  })

  it("leaves none of its text on disk when it is only read", async () => {
    const { call, phone, stateDir } = await withOwner()
    phone.show(bill("Total $9.00", "Pay Quillon Bakery"))
    await call("pua_observe")
    const files = readdirSync(stateDir, { withFileTypes: true }).filter((file) => file.isFile())
    expect(files.map(({ name }) => readFileSync(join(stateDir, name), "utf8")).join()).not.toMatch(/Quillon|\$9/)
  })
})

describe("an approval", () => {
  const held = async () => {
    const at = await withOwner()
    at.phone.show(bill("Total $5.00"))
    const first = await at.error("pua_tap", PAY)
    const kept = () => [
      readdirSync(join(at.stateDir, "holds")),
      /\$5/.test(readFileSync(join(at.stateDir, "holds.json"), "utf8"))
    ]
    return { ...at, first, kept, pay: () => at.error("pua_tap", PAY) }
  }

  it("is asked for with the page's amounts and a picture, which go when it is used", async () => {
    const { first, hold, owner, answer, pay, kept, stateDir } = await held()
    expect(first.recovery.next_step).toContain(`iphone-use approve --state-dir ${stateDir}`)
    expect(await hold()).toMatchObject({ amounts: ["Total $5.00"], place: { box: LOW, viewport: { width: 393, height: 852 } } })
    expect((await owner(pictureOfHold(first.hold.id)))?.toString("hex", 0, 2)).toBe("ffd8")
    await answer(true)
    expect([await pay(), kept()]).toEqual([undefined, [[], false]])
  })

  it("lapses when the amount changes by itself, and does not come back with it", async () => {
    const { phone, answer, pay, writes } = await held()
    await answer(true)
    phone.show(bill("Total $5,000.00"))
    expect((await pay()).message).toContain("lapsed")
    phone.show(bill("Total $5.00"))
    expect([(await pay()).code, writes()]).toEqual(["approval_required", []])
  })

  it("is not good for a double tap, which could pay twice", async () => {
    const { answer, error, pay } = await held()
    await answer(true)
    expect([(await error("pua_gesture", { kind: "double_tap", ...PAY })).code, await pay()]).toEqual([
      "approval_required",
      undefined
    ])
  })

  it("cannot be given on an old card for a new amount", async () => {
    const { first, phone, owner, pay } = await held()
    phone.show(bill("Total $5,000.00"))
    await pay()
    expect(await owner(answerHold(first.hold.id, true, "preview"))).toBe(false)
  })

  it.each(["approved", "waiting"])("ends when the owner makes the touch themselves (%s)", async (state) => {
    const at = await held()
    if (state === "approved") await at.answer(true)
    await at.call("pua_screen_action", { action: "tap", ...AT_LOW, width: 393, height: 852, key: await keyOf(at) })
    expect([await at.owner(liveHolds), at.kept()]).toEqual([[], [[], false]])
    await at.call("pua_observe")
    expect([(await at.pay()).message, at.phone.touches.length]).toEqual([expect.stringContaining("done it themselves"), 1])
  })

  it.each(["refused", "withdrew"])("tells the agent that the owner %s, and asks anew only after that", async (how) => {
    const { first, owner, answer, pay, kept, writes } = await held()
    await answer(how === "withdrew")
    if (how === "withdrew") await owner(withdrawApproval(first.hold.id, "terminal"))
    expect(kept()).toEqual([[], false])
    expect(await pay()).toMatchObject({ approved: false, message: expect.stringContaining(how) })
    expect(await owner(liveHolds)).toEqual([])
    expect([(await pay()).approved, (await owner(liveHolds)).length, writes()]).toEqual([undefined, 1, []])
  })

  it("that an earlier version stored can be listed and answered", async () => {
    const { stateDir, writeState, hold, answer } = await withOwner()
    mkdirSync(stateDir)
    const old = {
      id: "0a1b",
      app: "com.example.ledger",
      label: "Pay",
      control: "k0",
      approved: false,
      expires_at: Date.now() + 60_000
    }
    writeState("holds.json", [old])
    expect([await hold(), await answer(true)]).toEqual([old, true])
  })
})
