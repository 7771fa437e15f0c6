import { Effect, ManagedRuntime } from "effect"
import { readdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it, onTestFinished } from "vitest"
import * as Phone from "../../src/index.ts"
import { layerWith } from "../../src/runtime/iphone.ts"
import { keyOf } from "../preview/support.ts"
import { overStdio } from "../support/clients.ts"
import { setUpRack } from "../support/rack.ts"
import { reply } from "../support/reply.ts"
import { rig, runCli } from "../support/rig.ts"

const PRESS = ["pua_press_button", { name: "volumeup" }] as const
const RESERVE = { action: "reserve" }

const program = (stateDir: string, options: object = {}) => {
  const runtime = ManagedRuntime.make(layerWith({ stateDir, env: {}, ...options }))
  onTestFinished(() => runtime.dispose())
  const call = async (name: string, input: object = {}) =>
    JSON.parse(JSON.stringify(await runtime.runPromise(reply(name, input))))
  return { runtime, call }
}

const FILE = "reservation.json"
const stored = (folder: string) => JSON.parse(readFileSync(join(folder, FILE), "utf8"))
const endIn = (folder: string, millis: number) =>
  writeFileSync(join(folder, FILE), JSON.stringify({ ...stored(folder), until: Date.now() + millis }))

describe("a reservation", () => {
  it("sends later calls to its phone, and tells other processes who has it and until when", async () => {
    const { where, stateDir, writeCounts } = await setUpRack(["", "Work"])
    const holder = await overStdio("legacy", where, { name: "Chat one" })
    const [reserved] = await Promise.all([holder.call("pua_phones", { ...RESERVE, name: "work" }), holder.call(...PRESS)])
    expect([reserved.phone, writeCounts()]).toEqual(["Work", [0, 1]])

    const { json } = await runCli(["pua_observe", "--device", "Work", ...where])
    expect(json.error).toMatchObject({ code: "device_busy", reserved_by: "Chat one", action_executed: false })
    expect(json.error.message).toContain(json.error.reserved_until)
    const other = program(stateDir)
    expect(await other.call("pua_phones")).toMatchObject({
      phone: "default",
      phones: [
        { name: "default", state: "free" },
        { name: "Work", state: "reserved", reserved_by: "Chat one" }
      ]
    })
    expect((await other.call("pua_phones", { ...RESERVE, name: "Work" })).error.code).toBe("device_busy")
    expect((await program(stateDir, { device: "default" }).call("pua_phones")).phones).toMatchObject([{ name: "default" }])

    process.kill(holder.transport.pid, "SIGKILL")
    await expect.poll(async () => (await other.call("pua_phones", { ...RESERVE, name: "Work" })).phone).toBe("Work")
    expect(await other.call("pua_phones", { action: "release" })).toEqual({ released: true, phone: "default" })
    expect(readdirSync(join(stateDir, "devices/Work")).filter((name) => /holder|reservation.json/.test(name))).toEqual([])
  })

  it("gives each of many who compete a phone of its own, or none", async () => {
    const { stateDir } = await setUpRack(["a", "b", "c"])
    const [one, another] = [program(stateDir), program(stateDir)]
    const compete = ({ runtime }: typeof one) =>
      runtime.runPromise(
        Effect.flatMap(Phone.IPhone, ({ newConversation }) =>
          Effect.provideServiceEffect(reply("pua_phones", RESERVE), Phone.IPhone, newConversation)
        )
      )
    const results: Array<any> = await Promise.all(Array.from({ length: 20 }, (_, at) => compete(at % 2 ? one : another)))
    expect(results.flatMap(({ phone }) => phone ?? []).toSorted((a, b) => a.localeCompare(b))).toEqual(["a", "b", "c"])
    expect(new Set(results.flatMap(({ error }) => error?.code ?? []))).toEqual(new Set(["device_busy"]))
  })

  it("is renewed by use and lapses when idle, after which its holder's calls still go to no other phone", async () => {
    const { stateDir, writeCounts } = await setUpRack(["", "b"])
    const [holder, other, folder] = [program(stateDir), program(stateDir), join(stateDir, "devices/b")]
    await holder.call("pua_phones", { ...RESERVE, name: "b" })
    endIn(folder, 60_000)
    await holder.call(...PRESS)
    expect(stored(folder).until).toBeGreaterThan(Date.now() + 200_000)

    endIn(folder, -1)
    await holder.call(...PRESS)
    expect((await other.call("pua_phones", { ...RESERVE, name: "b" })).error.code).toBe("device_busy")
    endIn(folder, -1)
    expect((await other.call("pua_phones", { ...RESERVE, name: "b" })).phone).toBe("b")
    expect([(await holder.call(...PRESS)).error.code, writeCounts()]).toEqual(["device_busy", [0, 2]])
  })

  it("lasts from command to command at a shell", async () => {
    const { where, stateDir, writeCounts } = await setUpRack(["a", "b"])
    const cli = async (name: string, input: object) => (await runCli([name, JSON.stringify(input), ...where])).json
    expect((await cli(...PRESS)).error.recovery.next_tool).toBe("pua_phones")
    await cli("pua_phones", { ...RESERVE, name: "b" })
    await cli(...PRESS)
    expect(writeCounts()).toEqual([0, 1])
    const other = program(stateDir, { device: "b" })
    expect((await other.call(...PRESS)).error.reserved_by).toBe("commands at a shell")
    expect(await cli("pua_phones", { action: "release" })).toEqual({ released: true })
    expect((await other.call(...PRESS)).action_executed).toBe(true)
  })

  it("hides the screen from other agents, and never stops the owner", async () => {
    const at = await rig()
    const [holder, key] = [at.library(), await keyOf(at)]
    await holder.call("pua_phones", RESERVE)
    for (const [name, input] of [["pua_screen_frame"], ["pua_screen_action", { action: "home" }], ["pua_ready"]] as const)
      expect([name, (await at.call(name, input)).error.code]).toEqual([name, "device_busy"])
    expect((await at.call("pua_screen_frame", { key })).reserved).toMatchObject({ by: "a program" })

    await at.call("pua_screen_action", { action: "pause", key })
    expect((await holder.call("pua_observe")).error.code).toBe("preview_paused")
    expect((await at.call("pua_screen_action", { action: "home", key })).action_executed).toBe(true)
    await at.call("pua_screen_action", { action: "resume", key })

    await holder.call("pua_screen", { action: "pause" })
    expect((await at.call("pua_screen", { action: "resume" })).error.code).toBe("device_busy")
    expect((await holder.call("pua_screen", { action: "resume" })).paused).toBe(false)
  })

  it("passes over phones that are paused or do not answer, and offers none but the one that --device names", async () => {
    const { stateDir } = await setUpRack(["a", "b", "c"])
    writeFileSync(join(stateDir, "devices/a/config.json"), "{")
    const [pinned, any] = [program(stateDir, { device: "b" }), program(stateDir)]
    await pinned.call("pua_screen", { action: "pause" })
    expect((await any.call("pua_phones")).phones.map(({ state }: any) => state)).toEqual(["offline", "paused", "free"])
    expect((await any.call("pua_phones", RESERVE)).phone).toBe("c")
    expect((await pinned.call("pua_phones", { ...RESERVE, name: "c" })).error.message).toMatch(/no phone called "c".*are: b\.$/)
  })

  it("ends with a program's conversation", async () => {
    const { runtime, call } = await rig()
    await runtime.runPromise(Phone.inNewConversation(Phone.phones({ action: "reserve" })))
    expect((await call("pua_phones")).phones).toMatchObject([{ state: "free" }])
  })
})
