import { once } from "node:events"
import { createServer, type RequestListener } from "node:http"
import type { AddressInfo } from "node:net"
import { describe, expect, it, onTestFinished } from "vitest"
import { FORM } from "../proof/scenarios.ts"
import { isAtRest, onArrival, openStage, routeOf, staged } from "../proof/stage.ts"

const start = async () => {
  const { phone, stage, call } = await staged(FORM)
  const count = (route: string) => phone.requests.filter((request) => routeOf(request) === route).length
  return { phone, stage, count, call }
}

describe("a read", () => {
  it.each([
    ["reset-before", 1, 2, undefined],
    ["cut", 1, 2, undefined],
    ["evict", 1, 2, undefined],
    ["restart", 1, 3, undefined],
    ["reset-after", 9, 2, "pua_unreachable"],
    ["evict", 9, 2, "invalid session id"],
    ["garbage", 9, 1, "invalid_response"],
    ["error", 9, 1, "unknown error"],
    ["hang", 9, 1, "pua_timeout"]
  ] as const)("that meets %s up to %i times is sent %i times", async (kind, times, sent, code) => {
    const { phone, stage, call, count } = await start()
    if (kind === "hang") onArrival(phone, (request) => routeOf(request) === "source" && setImmediate(stage.expire))
    phone.fault("GET /source", kind, { times })
    const { error } = await call("pua_observe")
    expect([error?.code, count("source"), error?.uncertain ?? false]).toEqual([code, sent, false])
  })

  it("that names an element is not repeated in a new session", async () => {
    const { phone, call, count } = await start()
    phone.fault(({ path }) => path.endsWith("/attribute/value"), "evict")
    const { error } = await call("pua_set_value", { selector: { label: "Sound" }, value: "on" })
    expect([error.code, error.action_executed, error.uncertain, count("value")]).toEqual(["invalid session id", true, false, 1])
  })
})

describe("a write", () => {
  it("on a refused connection is not in doubt", async () => {
    const { phone, call } = await start()
    const fault = phone.fault("GET /wda/locked", "refuse")
    const { error } = await call("pua_press_button", { name: "home" })
    expect(error).toMatchObject({ code: "pua_unreachable", uncertain: false, action_executed: false })
    fault.clear()
    expect((await call("pua_press_button", { name: "home" })).action_executed).toBe(true)
  })

  const TAP = ["pua_tap", { x: 5, y: 5 }] as const
  const TYPE = ["pua_type_text", { selector: { label: "Name" }, text: "new", replace: false }] as const

  it.each([
    [TAP, "invalid argument", false],
    [TAP, "invalid element state", false],
    [TAP, "unknown error", true],
    [TAP, "timeout", true],
    [TYPE, "invalid argument", false],
    [TYPE, "invalid element state", true],
    [TYPE, "stale element reference", true]
  ])("%j that is answered with %s is in doubt: %s", async ([tool, input], code, uncertain) => {
    const { phone, call } = await start()
    phone.fault(tool === TYPE[0] ? "POST /wda/keys" : "write", "error", { error: code, apply: uncertain })
    expect((await call(tool, input)).error).toMatchObject({ code, uncertain, action_executed: uncertain || tool === TYPE[0] })
  })
})

describe("settings that fail", () => {
  const nthSettings = (nth: number) => {
    let seen = 0
    return ({ route }: { route: string }) => route === "POST /appium/settings" && ++seen === nth
  }

  it.each([true, false])("say so, and are applied by the next call (new session: %s)", async (created) => {
    const { phone, stage, count } = await start()
    if (!created) await stage.library()("pua_observe")
    const call = stage.library()
    phone.fault("POST /appium/settings", "reset-before")
    expect((await call("pua_tap", { x: 5, y: 5 })).error).toMatchObject({
      code: "pua_unreachable",
      operation: "session_settings",
      session_created: created,
      session_available: true,
      settings_applied: false,
      settings_replayed: false,
      action_executed: false,
      uncertain: false
    })
    expect(count("applySettings")).toBe(created ? 1 : 2)
    expect([(await call("pua_observe")).error, isAtRest(phone), count("createSession")]).toEqual([undefined, true, 1])
  })

  it.each([
    [2, "snapshot_settings_apply", "reset-after"],
    [3, "snapshot_settings_restore", "reset-before"]
  ] as const)("at request %i are %s, and another process puts them back first", async (nth, operation, kind) => {
    const { phone, stage, call } = await start()
    phone.fault(nthSettings(nth), kind)
    expect((await call("pua_observe", { snapshot_max_depth: 7 })).error.operation).toBe(operation)
    expect([phone.state.settings.snapshotMaxDepth, stage.read("session.json").settings_restore.snapshotMaxDepth]).toEqual([7, 50])
    phone.clearLogs()
    await stage.library()("pua_press_button", { name: "home" })
    expect([routeOf(phone.requests[0]!), isAtRest(phone)]).toEqual(["applySettings", true])
  })
})

describe("a reply", () => {
  const LIMIT = 24 * 1024 * 1024

  /** An unlocked phone that answers Home in its own way. */
  const homeAnswered = async (answer: RequestListener) => {
    let presses = 0
    const server = createServer((request, response) =>
      request.url === "/wda/homescreen" ? (presses++, answer(request, response)) : response.end('{"value":false}')
    )
    await once(server.listen(0, "127.0.0.1"), "listening")
    const stage = openStage({ url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` })
    onTestFinished(async () => (server.close().closeAllConnections(), stage.close()))
    const { error } = await stage.library()("pua_press_button", { name: "home" })
    return [error?.code, error?.uncertain, presses]
  }
  const padded = (bytes: number) => '{"value":null}'.padEnd(bytes)

  it.each<[string, RequestListener, string | undefined]>([
    ["of 24 MiB", (_, response) => response.end(padded(LIMIT)), undefined],
    [
      "that announces a byte more",
      (_, response) => response.writeHead(200, { "content-length": LIMIT + 1 }).write("{"),
      "response_too_large"
    ],
    ["that streams a byte more", (_, response) => response.write(padded(LIMIT + 1)), "response_too_large"],
    ["with no value", (_, response) => response.end("{}"), "invalid_response"],
    ["from a proxy", (_, response) => response.writeHead(502).end("Bad Gateway"), "http_error"],
    ["that redirects", (_, response) => response.writeHead(307, { location: "/wda/homescreen" }).end(), "http_error"],
    ["that is not HTTP", (request) => request.socket.end("nonsense\r\n\r\n"), "action_uncertain"]
  ])("%s", async (_, answer, code) => {
    expect(await homeAnswered(answer)).toEqual([code, code && true, 1])
  })
})
