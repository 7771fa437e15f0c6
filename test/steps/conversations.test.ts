import { Effect } from "effect"
import { mkdirSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { layerWith } from "../../src/runtime/iphone.ts"
import { keyOf } from "../preview/support.ts"
import { reply } from "../support/reply.ts"
import { APPS, rig } from "../support/rig.ts"

const tap = (label: string) => ({ selector: { label } })
const MESSAGE = { selector: { label: "Message" }, text: "Love you" }
const VOLUME = ["pua_press_button", { name: "volumeup" }] as const

/** Two conversations and a shell on one phone. The first has opened a chat and seen it. */
const shared = async () => {
  const made = await rig({ app: APPS.chat })
  const { phone, stateDir } = made
  const shell = (name: string, input: object = {}): Promise<any> =>
    Effect.runPromise(
      Effect.provide(reply(name, input), layerWith({ url: phone.url, stateDir, env: {}, atShell: true }, phone.advance))
    )
  await made.call("pua_tap", { ...tap("Support"), observe: "tree" })
  return { ...made, shell, other: made.library().call }
}

describe("after someone else has acted", () => {
  it.each([
    ["pua_type_text", MESSAGE],
    ["pua_tap", { x: 200, y: 300 }],
    ["pua_batch", { steps: [{ op: "type_text", args: MESSAGE }] }]
  ])("%s is refused once, with the new outline", async (tool, input) => {
    const { call, other, phone, writes } = await shared()
    await other(...VOLUME)
    phone.clearLogs()
    const { error } = await call(tool, input)
    expect(error).toMatchObject({ code: "stale_observation", reason: "someone_else_acted", action_executed: false })
    expect([error.observation.outline, writes()]).toEqual([expect.stringContaining("Message"), []])
    expect((await call(tool, input)).error).toBeUndefined()
  })

  it("a look lets the next write through, but not one in the batch that looks", async () => {
    const { call, other } = await shared()
    await other(...VOLUME)
    await call("pua_observe")
    expect((await call("pua_type_text", MESSAGE)).error).toBeUndefined()
    await other(...VOLUME)
    const steps = [
      { op: "observe", args: {} },
      { op: "type_text", args: MESSAGE }
    ]
    expect(await call("pua_batch", { steps })).toMatchObject({ stopped_at: 1, stop_reason: "stale_observation" })
  })

  it("Home, a link and a launch go through, and an app that opens where the other left it is shown first", async () => {
    const { call, other } = await shared()
    await other(...VOLUME)
    expect((await call("pua_press_button", { name: "home" })).error).toBeUndefined()
    expect((await call("pua_device", { action: "open_url", url: "https://example.com" })).error).toBeUndefined()
    expect((await call("pua_launch_app", { bundle_id: APPS.chat })).error).toBeUndefined()
    expect((await call("pua_type_text", MESSAGE)).error.reason).toBe("someone_else_acted")
  })

  it.each([
    [[`launch_app: {bundle_id: ${APPS.chat}}`], undefined],
    [[], "stale_observation"]
  ])("a flow that begins with %j stops for: %s", async (opening, reason) => {
    const { call, other, stateDir, writeState } = await shared()
    mkdirSync(join(stateDir, "flows"))
    const steps = [...opening, `type_text: ${JSON.stringify(MESSAGE)}`]
    writeState("flows/greet.yaml", `version: 1\nsteps:\n${steps.map((step) => `  - ${step}\n`).join("")}`)
    await other(...VOLUME)
    expect((await call("pua_flow", { action: "run", name: "greet" })).stop_reason).toBe(reason)
  })

  it("the owner counts, through the agent's own server too, and is never refused", async () => {
    const made = await shared()
    const touch = { action: "tap", x: 200, y: 300, width: 393, height: 852, key: await keyOf(made) }
    await made.other(...VOLUME)
    expect((await made.call("pua_screen_action", touch)).error).toBeUndefined()
    await made.call("pua_observe")
    await made.call("pua_screen_action", touch)
    expect((await made.call("pua_type_text", MESSAGE)).error.reason).toBe("someone_else_acted")
  })
})

it("takes commands at a shell for one conversation", async () => {
  const { call, shell } = await shared()
  expect((await shell("pua_type_text", MESSAGE)).error).toBeUndefined()
  expect((await shell("pua_type_text", MESSAGE)).error).toBeUndefined()
  await call(...VOLUME)
  expect((await shell("pua_type_text", MESSAGE)).error.reason).toBe("someone_else_acted")
  expect((await shell("pua_type_text", MESSAGE)).error).toBeUndefined()
})

it.each(["call", "shell"] as const)(
  "keeps an uncertain write in doubt for its writer (%s) until that has looked",
  async (who) => {
    const { other, phone, [who]: writer } = await shared()
    phone.fault("POST /actions", "reset-after")
    expect((await writer("pua_tap", tap("Message"))).error.uncertain).toBe(true)
    expect((await other(...VOLUME)).error.code).toBe("observation_required")
    await other("pua_observe")
    expect((await other(...VOLUME)).error).toBeUndefined()
    expect((await writer(...VOLUME)).error.code).toBe("observation_required")
    await writer("pua_observe")
    expect((await writer("pua_tap", tap("Message"))).error).toBeUndefined()
  }
)

it("lets the owner touch after an uncertain write, which stays in doubt for the agent", async () => {
  const made = await shared()
  made.phone.fault("POST /actions", "reset-after")
  await made.call("pua_tap", tap("Message"))
  expect((await made.call("pua_screen_action", { action: "home", key: await keyOf(made) })).error).toBeUndefined()
  expect((await made.call(...VOLUME)).error.code).toBe("observation_required")
})
