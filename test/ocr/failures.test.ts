import { Effect, ManagedRuntime } from "effect"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import sharp from "sharp"
import { describe, expect, it, onTestFinished } from "vitest"
import { makeTextReader, OcrFailed, type TextReaderService } from "../../src/ocr/text-reader.ts"
import { layerWith } from "../../src/runtime/iphone.ts"
import { button, shape } from "../../src/virtual/ui/nodes.ts"
import { box } from "../../src/virtual/ui/view.ts"
import { reply } from "../support/reply.ts"
import { scratch, startPhone } from "../support/rig.ts"

const viewport = { width: 393, height: 852 }
const GAME = "com.example.game"

describe("the worker", () => {
  it("reads nothing in a black or a huge picture, and outlives a broken one", async () => {
    const { read } = makeTextReader({ idleMillis: 1000 })
    const black = (width: number, height: number) =>
      sharp({ create: { width, height, channels: 3, background: "black" } })
        .png({ compressionLevel: 1 })
        .toBuffer()
    const [small, huge] = await Promise.all([black(1, 1), black(4000, 8000)])
    const broken = await Effect.runPromise(Effect.flip(read({ png: huge.subarray(0, 2000), viewport })))
    expect(broken.message).toMatch(/damaged/)
    for (const png of [small, huge])
      expect(await Effect.runPromise(read({ png, viewport: { width: 60, height: 120 } }))).toEqual([])
  })

  it("is started again after it dies, and ends when it is idle", async () => {
    const program = join(scratch(), "worker.cjs")
    const answer = "{ texts: [{ text: String(process.pid), rect: { x: 0, y: 0, width: 1, height: 1 }, shade: 0 }] }"
    writeFileSync(program, `process.on("message", ({ png }) => png.length ? process.send(${answer}) : process.exit(3))`)
    const { read } = makeTextReader({ program, idleMillis: 50 })
    const died = await Effect.runPromise(Effect.flip(read({ png: Buffer.alloc(0), viewport })))
    expect(died.message).toBe("The OCR worker ended with status 3.")
    const [text] = await Effect.runPromise(read({ png: Buffer.alloc(1), viewport }))
    await expect.poll(() => Effect.runSync(Effect.isFailure(Effect.try(() => process.kill(Number(text!.text), 0))))).toBe(true)
  })
})

/** A phone whose pictures all read as `answer`. */
const withReader = async (app: string, answer: ReturnType<TextReaderService["read"]>) => {
  const phone = await startPhone({ app })
  const engine = { reads: 0, answer }
  const replace = { textReader: () => ({ read: () => Effect.suspend(() => (engine.reads++, engine.answer)) }) }
  const runtime = ManagedRuntime.make(
    layerWith({ url: phone.url, stateDir: join(scratch(), "state"), env: {}, replace }, phone.advance)
  )
  onTestFinished(() => runtime.dispose())
  return { phone, engine, call: (name: string, input: object = {}): Promise<any> => runtime.runPromise(reply(name, input)) }
}

const BUY = Effect.succeed([{ text: "Buy now $4.99", rect: box(120, 400, 150, 18), shade: 90 }])

describe("a picture that gives no text", () => {
  it("comes with the result, which says why if the engine cannot run", async () => {
    const { call, engine } = await withReader(GAME, Effect.succeed([]))
    expect(await call("pua_observe")).toMatchObject({ unreadable: true, outline: "", image: { mimeType: "image/jpeg" } })
    engine.answer = Effect.fail(new OcrFailed({ message: "No memory." }))
    const { warnings, image } = await call("pua_observe")
    expect(warnings[0]).toContain("The picture's text could not be read: No memory.")
    expect(image).toBeDefined()
    expect((await call("pua_tap", { x: 5, y: 500 })).action_executed).toBe(true)
  })

  it("does not free a touch that was held", async () => {
    const { call, engine, phone } = await withReader(GAME, BUY)
    for (const answer of [BUY, Effect.succeed([{ text: "Shop", rect: box(20, 100, 50, 18), shade: 90 }]), Effect.succeed([])]) {
      engine.answer = answer
      expect((await call("pua_tap", { x: 190, y: 410 })).error.code).toBe("approval_required")
    }
    expect(phone.touches).toEqual([])
  })
})

describe("the engine", () => {
  it("judges a touch where the tree is refused", async () => {
    const { call, phone } = await withReader(GAME, BUY)
    phone.fault(({ route }) => route.includes("/source"), "error", { times: 99 })
    expect((await call("pua_tap", { x: 190, y: 410 })).error.code).toBe("approval_required")
  })

  it("is spared an ordinary page, a small one, a blank one and one that is loading", async () => {
    const { call, engine, phone } = await withReader("com.apple.Preferences", BUY)
    await call("pua_tap", { selector: { label: "General" }, observe: "tree" })
    expect(phone.requests.filter(({ route }) => route.includes("screenshot"))).toEqual([])
    phone.show({ title: "Small", bare: true, nodes: [button("Start", box(100, 400, 190, 50))] })
    expect((await call("pua_observe")).outline).toContain("button Start")
    phone.show({ title: "Splash", bare: true, nodes: [shape(box(0, 400, 393, 60), { text: "Loading your things", size: 30 })] })
    let reads = 0
    const stop = phone.onRequest(({ route }) =>
      route.includes("/source") && ++reads === 3 ? phone.open("com.example.chat") : undefined
    )
    expect((await call("pua_observe")).app).toBe("com.example.chat")
    stop()
    phone.show({ title: "Blank", bare: true })
    expect((await call("pua_observe")).unreadable).toBe(true)
    expect(engine.reads).toBe(0)
  })

  it("adds to the frame of a mini program", async () => {
    const { call, phone } = await withReader(GAME, BUY)
    const drawn = shape(box(120, 400, 150, 18), { text: "Buy now $4.99" })
    phone.show({ title: "Mini", bare: true, nodes: [button("Close", box(320, 60, 60, 30)), drawn] })
    expect((await call("pua_observe")).outline).toMatch(/^\w+ button Close\n\w+ ocr Buy now \$4.99$/)
    expect((await call("pua_type_text", { selector: { type: "ocr" }, text: "a" })).error.code).toBe("not_editable")
    expect((await call("pua_set_value", { selector: { type: "ocr" }, value: "on" })).error.code).toBe("not_settable")
    expect((await call("pua_tap", { selector: { label: "Close" } })).action_executed).toBe(true)
  })
})
