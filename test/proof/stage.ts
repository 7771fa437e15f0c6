import { Clock, Duration, Effect, ManagedRuntime } from "effect"
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import { onTestFinished } from "vitest"
import { layerWith } from "../../src/runtime/iphone.ts"
import { reply } from "../support/reply.ts"
import type { Device } from "../../src/virtual/device/device.ts"
import * as Virtual from "../../src/virtual/virtual-phone.ts"
import { routes } from "../../src/wda/routes.ts"
import { NO_OCR } from "../support/rig.ts"

export type Phone = Virtual.VirtualPhoneService
export type RouteName = keyof typeof routes

/** Anything longer is a request's deadline. */
const LONGEST_PAUSE = 1000

/** A clock on which pauses take no time, and a deadline passes only when `expire` says so. */
const warpedClock = () => {
  let now = Date.now()
  const deadlines = new Map<() => void, number>()
  const clock: Clock.Clock = Object.assign(Clock.make(), {
    unsafeCurrentTimeMillis: () => now,
    currentTimeMillis: Effect.sync(() => now),
    sleep: (duration: Duration.Duration) =>
      Effect.async<void>((resume) => {
        const at = now + Duration.toMillis(duration)
        const wake = () => {
          deadlines.delete(wake)
          now = Math.max(now, at)
          resume(Effect.void)
        }
        if (at - now <= LONGEST_PAUSE) return wake()
        deadlines.set(wake, at)
        return Effect.sync(() => void deadlines.delete(wake))
      })
  })
  return { clock, expire: () => [...deadlines].toSorted((a, b) => a[1] - b[1])[0]?.[0]() }
}

/** A small phone with no transitions, for many short trials. */
export const openPhone = async (size = { width: 320, height: 568 }) => {
  const runtime = ManagedRuntime.make(Virtual.layer({ size, transitionMs: 0, ledgerRows: 0 }))
  const phone = await runtime.runPromise(Virtual.VirtualPhone)
  // A page is handed the device, which can do what no request can: scroll by itself, or take an alert away.
  const device = await new Promise<Device>((resolve) => {
    phone.show({ title: "Start", rows: (ui) => (resolve(ui as Device), []) })
    fetch(`${phone.url}/window/size`).catch(() => {})
  })
  await phone.idle()
  return { phone, device, close: () => runtime.dispose() }
}

/** A new state directory, and as many runtimes on it as a trial wants. They all go by one warped clock. */
export const openStage = ({ url, advance }: { url: string; advance?: Phone["advance"] }, env: Record<string, string> = {}) => {
  const stateDir = mkdtempSync(join(tmpdir(), "iphone-use-proof-"))
  const { clock, expire } = warpedClock()
  const runtimes: Array<{ dispose: () => Promise<void> }> = []
  const library = () => {
    const runtime = ManagedRuntime.make(
      layerWith(
        { url, stateDir, env: { HOME: stateDir, PATH: stateDir, WDA_IMAGE: "original", ...env }, replace: NO_OCR },
        advance
      )
    )
    runtimes.push(runtime)
    const run = <A, E>(effect: Parameters<typeof runtime.runPromise<A, E>>[0]) =>
      runtime.runPromise(Effect.withClock(effect, clock))
    const call = async (name: string, input: object = {}): Promise<any> =>
      JSON.parse(JSON.stringify(await run(reply(name, input))))
    return Object.assign(call, { run })
  }
  return {
    stateDir,
    expire,
    library,
    write: (name: string, content: object) => {
      mkdirSync(dirname(join(stateDir, name)), { recursive: true })
      writeFileSync(join(stateDir, name), JSON.stringify(content))
    },
    read: (name: string) => JSON.parse(readFileSync(join(stateDir, name), "utf8")),
    close: async () => {
      await Promise.all(runtimes.map((runtime) => runtime.dispose()))
      rmSync(stateDir, { recursive: true, force: true })
    }
  }
}

/** A phone that shows a page, and a runtime on it, for the length of a test. */
export const staged = async (page: Virtual.Page) => {
  const { phone, device, close } = await openPhone()
  const stage = openStage(phone)
  onTestFinished(() => stage.close().then(close))
  phone.show(page)
  phone.clearLogs()
  return { phone, device, stage, call: stage.library() }
}

export type Stage = ReturnType<typeof openStage>
export type Caller = ReturnType<Stage["library"]>

export const ROUTE_NAMES = Object.keys(routes) as Array<RouteName>

/** A session is ended only after a fault, and only the preview's stream asks for the app in front without one. */
export const STRUCK_ROUTES = ROUTE_NAMES.filter((name) => name !== "endSession" && name !== "foreground")

/** The entry of the client's route table that a request came from. */
export const routeOf = ({ method, path }: Virtual.LoggedRequest): RouteName => {
  const bare = path.replace(/\?.*/, "").replace(/\/element\/[\dA-F-]{36}/, "/element/:id")
  const inSession = bare.replace(/^\/session\/[^/]+/, "")
  const name = ROUTE_NAMES.find((each) => {
    const route = routes[each]
    return route.method === method && route.path === inSession && route.sessionless === (bare === inSession)
  })
  if (name === undefined) throw new Error(`${method} ${path} is not in the route table.`)
  return name
}

export const isWrite = (request: Virtual.LoggedRequest) => request.write || routes[routeOf(request)].kind === "write"

/** Whether the settings that a call may change for a while are as they are between calls. */
export const isAtRest = ({ state: { settings } }: Phone) =>
  settings.animationCoolOffTimeout === 0 && settings.snapshotMaxDepth === 50 && settings.snapshotMaxChildren === 2 ** 31 - 1

/** Calls `see` as each request arrives, which can be long before its turn in the queue. */
export const onArrival = (phone: Phone, see: (request: Virtual.LoggedRequest) => unknown) =>
  phone.fault((request) => (see(request), false), "hang")

export const gate = () => {
  let open = () => {}
  const opened = new Promise<void>((resolve) => (open = resolve))
  return { open, opened }
}

/** A small seeded generator. */
export const dice = (seed: number) => {
  let state = seed >>> 0
  const below = (limit: number) => {
    state = (state + 0x9e37_79b9) >>> 0
    let bits = Math.imul(state ^ (state >>> 16), 0x21f0_aaad)
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a_2d97)
    return ((bits ^ (bits >>> 15)) >>> 0) % limit
  }
  return { below, pick: <A>(among: ReadonlyArray<A>) => among[below(among.length)]! }
}
