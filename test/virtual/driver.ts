import { Effect, Either, Exit, Scope } from "effect"
import { request } from "node:http"
import { text } from "node:stream/consumers"
import { onTestFinished } from "vitest"
import { centre } from "../../src/screen/geometry.ts"
import { parseSource } from "../../src/screen/tree/parse.ts"
import { make, type VirtualPhoneOptions } from "../../src/virtual/virtual-phone.ts"

export const finger = (...actions) => ({ type: "pointer", id: "finger", parameters: { pointerType: "touch" }, actions })
export const move = (x, y, duration = 0) => ({ type: "pointerMove", x, y, duration })
export const pause = (duration) => ({ type: "pause", duration })
export const [down, up] = [{ type: "pointerDown" }, { type: "pointerUp" }]

export const SETTINGS = { app: "com.apple.Preferences" }
export const CHAT = { app: "com.example.chat" }
export const FEED = { app: "com.example.feed", feedNodes: 400 }
export const SPRINGBOARD = "com.apple.springboard"
export const NO_WAITS = { waitForIdleTimeout: 0, animationCoolOffTimeout: 0 }
export const ofType = (type) => `type == "XCUIElementType${type}"`

const GLIDE = [
  [0.04, 80],
  [0.92, 200],
  [0.99, 120],
  [1, 80]
]

/** A bare WebDriverAgent client with a session, on a phone that stops with the test. It has no quirks unless they are given. */
export const start = async (options: VirtualPhoneOptions = {}) => {
  const scope = Effect.runSync(Scope.make())
  onTestFinished(() => Effect.runPromise(Scope.close(scope, Exit.void)))
  const phone = await Effect.runPromise(Scope.extend(make({ quirks: [], ...options }), scope))
  const send = (method, path, body?, signal?) =>
    new Promise<any>((resolve, reject) => {
      request(phone.url + path, { method, signal, agent: false }, (response) =>
        text(response)
          .then((reply) => ({ status: response.statusCode, ...JSON.parse(reply) }))
          .then(resolve, reject)
      )
        .on("error", reject)
        .end(body && JSON.stringify(body))
    })
  const { sessionId } = await send("POST", "/session", { capabilities: {} })
  const session = `/session/${sessionId}`
  const get = async (path) => (await send("GET", session + path)).value
  const post = async (path, body = {}) => (await send("POST", session + path, body)).value
  const nodes = async () => Either.getOrThrow(parseSource(await get("/source?excluded_attributes=visible,accessible"))).nodes
  const find = (value) => post("/elements", { using: "predicate string", value })
  const element = async (predicate) => `/element/${(await find(predicate))[0].ELEMENT}`
  const act = (...items) => post("/actions", { actions: [finger(...items)] })
  const tapAt = ({ x, y }) => act(move(x, y), down, pause(50), up)
  const rectOf = async (label) => (await nodes()).find((node) => node.label === label && node.type !== "Application")!.rect
  return {
    phone,
    send,
    session,
    get,
    post,
    nodes,
    find,
    element,
    act,
    tapAt,
    rectOf,
    set: (settings) => post("/appium/settings", { settings }),
    labels: async () => (await nodes()).map((node) => node.label),
    tap: async (label) => tapAt(centre(await rectOf(label))),
    /** A drag that slows down before it lifts. */
    drag: (from, to) => act(move(200, from), down, ...GLIDE.map(([share, ms]) => move(200, from + share * (to - from), ms)), up),
    stroke: ([x, y], [toX, toY], ms, ...rest) => act(move(x, y), down, move(toX, toY, ms), ...rest, up),
    exactDrag: (fromY, toY) => post("/wda/dragfromtoforduration", { fromX: 200, fromY, toX: 200, toY, duration: 0.1 }),
    /** How far the feed moves, once it has come to rest. */
    scrolledBy: async (gesture) => {
      const { y } = await rectOf("Post 1")
      await gesture()
      phone.advance(2000)
      return y - (await rectOf("Post 1")).y
    },
    activeApp: async () => (await get("/wda/activeAppInfo")).bundleId,
    activeApps: async () => (await get("/wda/apps/list")).map((app) => app.bundleId),
    launchUnattached: async (bundleId) => (await send("POST", "/wda/apps/launchUnattached", { bundleId })).value,
    hittable: async (predicate) => get(`${await element(predicate)}/attribute/hittable`)
  }
}
