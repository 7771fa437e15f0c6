// A proxy between a real client and `serve` breaks the stream at each point of a call. The client then sends the call again.
import { once } from "node:events"
import { connect, createServer, type Socket } from "node:net"
import { expect, it, onTestFinished } from "vitest"
import { ERAS, overHttp, startServe } from "../support/clients.ts"
import { APPS, rig } from "../support/rig.ts"

type Break = "before_server" | "during_write" | "reply_reset" | "reply_closed" | "reply_swallowed" | "unnoticed"

const startProxy = async (target: string) => {
  const state = { next: undefined as Break | undefined, cut: () => {}, broken: () => {} }
  const sockets: Array<Socket> = []
  const proxy = createServer((near) => {
    const far = connect({ port: Number(new URL(target).port), host: "127.0.0.1", allowHalfOpen: true })
    let plan: Break | undefined
    sockets.push(near, far)
    for (const socket of [near, far]) socket.on("error", () => {})
    const cut = () => {
      near.destroy()
      if (plan === "reply_reset") far.resetAndDestroy()
      else if (plan !== "reply_swallowed" && plan !== "unnoticed") far.end()
      state.broken()
    }
    near.on("end", () => plan ?? far.end())
    far.on("end", () => plan ?? near.end())
    near.on("data", (chunk) => {
      const request = chunk.toString("latin1").replace(/^host: .*$/im, `host: ${new URL(target).host}`)
      if (request.includes("tools/call") && state.next !== undefined) [plan, state.next, state.cut] = [state.next, undefined, cut]
      return plan === "before_server" ? cut() : far.write(request, "latin1")
    })
    far.on("data", (chunk) => (plan === undefined ? near.write(chunk) : /"result"/.test(String(chunk)) && cut()))
  })
  await once(proxy.listen(0, "127.0.0.1"), "listening")
  onTestFinished(() => {
    proxy.close()
    for (const socket of sockets) socket.destroy()
  })
  return { state, url: `http://127.0.0.1:${(proxy.address() as any).port}/mcp` }
}

const BREAKS: Array<Break> = ["before_server", "during_write", "reply_reset", "reply_closed", "reply_swallowed", "unnoticed"]

it.each(ERAS)("never touches twice for a %s client that sends a call again", async (era) => {
  const { where, phone, writes } = await rig({ app: APPS.clock })
  const server = await startServe(where)
  const { url, state } = await startProxy(server.url)
  const { call } = await overHttp(era, { ...server, url })
  const press = (options?: object) => call("pua_press_button", { name: "volumeup" }, options)
  for (const point of BREAKS) {
    await call("pua_observe")
    phone.clearLogs()
    const isMidway = point === "during_write" || point === "unnoticed"
    if (isMidway) phone.fault("write", "late", { ms: 400 })
    const broken = new Promise<void>((resolve) => Object.assign(state, { next: point, broken: resolve }))
    press().catch(() => {})
    if (isMidway) await expect.poll(() => writes().length, { interval: 5 }).toBe(1)
    if (isMidway) state.cut()
    await broken
    const { error } = await press()
    const refused = { code: "observation_required", uncertain: true, action_executed: true }
    expect({ point, error, writes: writes().length }).toMatchObject({
      point,
      error: point === "before_server" ? undefined : refused,
      writes: 1
    })
    if (point === "before_server") continue
    expect([point, (await press()).error?.code, writes().length]).toEqual([point, "observation_required", 1])
  }
  await call("pua_observe")
  expect([(await press()).error, writes().length]).toEqual([undefined, 2])
})

it("makes no diff against an outline that was lost, and lets nobody write after a lost write", async () => {
  const { where, phone, call: elsewhere } = await rig({ app: APPS.clock })
  const server = await startServe(where)
  const { url, state } = await startProxy(server.url)
  const { call } = await overHttp("modern", { ...server, url })
  const lose = (name: string, input: object) => {
    state.next = "reply_reset"
    return call(name, input).catch(() => "lost")
  }
  await call("pua_observe")
  expect(await lose("pua_observe", {})).toBe("lost")
  expect((await call("pua_press_button", { name: "volumeup", observe: "diff" })).observation).toHaveProperty("outline")
  phone.clearLogs()
  await lose("pua_press_button", { name: "volumeup" })
  await call("pua_phones")
  expect((await elsewhere("pua_press_button", { name: "volumeup" })).error.code).toBe("observation_required")
})
