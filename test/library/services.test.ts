import { describe, expect, it } from "@effect/vitest"
import { Context, Deferred, Effect, Fiber, Layer } from "effect"
import { mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import * as Phone from "../../src/index.ts"
import { layerTest, make, VirtualPhone } from "../../src/testing.ts"
import { APPS, runCli, scratch } from "../support/rig.ts"

const press = (name: "volumeup" | "volumedown") => Phone.pressButton({ name })
const pressed = ({ requests }: VirtualPhone["Type"]) => requests.flatMap(({ write, body }: any) => (write ? [body.name] : []))
const savedSteps = Effect.map(Phone.saveFlow({ name: "mine" }), ({ path }) => readFileSync(path, "utf8").match(/(?<=- ).*/g))

describe("two phones", () => {
  class Left extends Context.Tag("Left")<Left, Phone.IPhone["Type"]>() {}
  class Right extends Context.Tag("Right")<Right, Phone.IPhone["Type"]>() {}

  it.scopedLive("in one layer graph, used at once, share no session, recording or metrics", () =>
    Effect.gen(function* () {
      const phones = [yield* make(), yield* make()] as const
      const at = ({ url }: VirtualPhone["Type"]) => Phone.layer({ url, stateDir: scratch(), env: {} })
      const both = Layer.merge(
        Layer.provide(Layer.effect(Left, Phone.IPhone), at(phones[0])),
        Layer.provide(Layer.effect(Right, Phone.IPhone), at(phones[1]))
      )
      const job = (side: typeof Left | typeof Right, name: "volumeup" | "volumedown") =>
        Effect.replicateEffect(press(name), 10, { concurrency: "unbounded" }).pipe(
          Effect.zipRight(Effect.all([Effect.map(Phone.metrics(), ({ tools }) => tools.count), savedSteps])),
          Effect.provideServiceEffect(Phone.IPhone, side)
        )
      const done = yield* Effect.provide(Effect.all([job(Left, "volumeup"), job(Right, "volumedown")], { concurrency: 2 }), both)
      const ten = (text: string) => Array(10).fill(text)
      expect(phones.map(pressed)).toEqual([ten("volumeup"), ten("volumedown")])
      expect(done).toEqual([
        [10, ten("press_button: { name: volumeup }")],
        [10, ten("press_button: { name: volumedown }")]
      ])
    })
  )

  it.scopedLive("are built once each, however their names are spelt", () =>
    Effect.gen(function* () {
      const [stateDir, work, home] = [scratch(), yield* make(), yield* make()]
      for (const [name, { url }] of Object.entries({ Work: work, Home: home })) {
        mkdirSync(join(stateDir, "devices", name), { recursive: true })
        writeFileSync(join(stateDir, "devices", name, "config.json"), JSON.stringify({ local_port: new URL(url).port }))
      }
      yield* Effect.gen(function* () {
        expect(yield* Phone.Phones.names).toEqual(["Home", "Work"])
        const calls = ["Work", "work", "Home", "WORK"].map((name) => Phone.onPhone(name)(press("volumeup")))
        yield* Effect.all(calls, { concurrency: "unbounded" })
        expect([pressed(work).length, pressed(home).length]).toEqual([3, 1])
        expect(yield* Phone.onPhone("Work")(savedSteps)).toHaveLength(3)
        const unknown = yield* Effect.flip(Phone.onPhone("Other")(Phone.observe()))
        expect(unknown).toMatchObject({ _tag: "InvalidConfiguration", devices: ["Home", "Work"] })
      }).pipe(Effect.provide(Phone.layerPhones({ stateDir, env: {} })))
    })
  )
})

describe("two conversations on one phone", () => {
  it.effect("share no diff, observation id or recording", () =>
    Effect.gen(function* () {
      const first = yield* Phone.observe()
      yield* press("volumeup")
      yield* Phone.inNewConversation(
        Effect.gen(function* () {
          const stale = yield* Effect.flip(Phone.tap({ x: 1, y: 400, observation_id: first.observation_id }))
          expect(stale).toMatchObject({ _tag: "StaleObservation", reason: "unknown_observation" })
          const { observation } = yield* Phone.setValue({ selector: { label: "Airplane Mode" }, value: "on", observe: "diff" })
          expect([observation.diff, observation.outline]).toEqual([undefined, expect.stringContaining("Airplane Mode")])
          expect(yield* savedSteps).toEqual([expect.stringMatching(/^set_value/)])
        })
      )
      // The first conversation is told of the change that the other one made, and saw.
      const { observation } = yield* Phone.pressButton({ name: "volumedown", observe: "diff" })
      expect(observation.diff).toMatch(/^~ .*Airplane Mode.*=on/)
      expect(yield* savedSteps).toEqual(["press_button: { name: volumeup }", "press_button: { name: volumedown }"])
    }).pipe(Effect.provide(layerTest({ app: APPS.settings })))
  )
})

describe("exclusively", () => {
  const fromAnotherProcess = Effect.zipWith(VirtualPhone, Phone.IPhone, ({ url }, { config }) =>
    runCli(["pua_observe", "--url", url, "--state-dir", config.stateDir])
  ).pipe(Effect.flatMap((done) => Effect.promise(async () => (await done).json.error?.code)))

  it.live("keeps other callers waiting and other processes out, between its calls too", () =>
    Effect.gen(function* () {
      const [begun, mayEnd] = [yield* Deferred.make<void>(), yield* Deferred.make<void>()]
      const several = Effect.all([press("volumeup"), press("volumeup")], { concurrency: 2 })
      const inside = Effect.all([several, Deferred.succeed(begun, undefined), mayEnd, Phone.exclusively(press("volumeup"))])
      const holder = yield* Effect.fork(Phone.exclusively(inside))
      yield* begun
      const waiting = yield* Effect.fork(press("volumedown"))
      expect(yield* fromAnotherProcess).toBe("device_busy")
      yield* Effect.zipRight(Deferred.succeed(mayEnd, undefined), Effect.all([Fiber.join(holder), Fiber.join(waiting)]))
      expect(pressed(yield* VirtualPhone)).toEqual(["volumeup", "volumeup", "volumeup", "volumedown"])
      expect(yield* fromAnotherProcess).toBeUndefined()
    }).pipe(Effect.provide(layerTest()))
  )

  it.live("lets go after a failure and an interruption, and a fiber that outlives it takes the lock itself", () =>
    Effect.gen(function* () {
      expect(yield* Effect.flip(Phone.exclusively(Effect.fail("mine")))).toBe("mine")
      const [begun, later] = [yield* Deferred.make<void>(), yield* Deferred.make<void>()]
      const straggler = yield* Phone.exclusively(Effect.forkDaemon(Effect.zipRight(later, press("volumedown"))))
      const holder = yield* Effect.fork(Phone.exclusively(Effect.zipRight(Deferred.succeed(begun, undefined), Effect.never)))
      yield* Effect.all([begun, Deferred.succeed(later, undefined), fromAnotherProcess])
      expect(pressed(yield* VirtualPhone)).toEqual([])
      yield* Effect.zipRight(Fiber.interrupt(holder), Fiber.join(straggler))
      expect([pressed(yield* VirtualPhone), yield* fromAnotherProcess]).toEqual([["volumedown"], undefined])
    }).pipe(Effect.provide(layerTest()))
  )
})

describe("a service that is replaced", () => {
  it.effect("can refuse writes, and sees set-up's probes and the preview's reads", () => {
    const peeked: Array<string> = []
    const wda = (own: Phone.WdaService): Phone.WdaService => ({
      ...own,
      write: () => Effect.fail(new Phone.PolicyDenied("Not today.", { reason: "read_only" })),
      peek: (route, seconds) => (peeked.push(route.path), own.peek(route, seconds))
    })
    return Effect.gen(function* () {
      expect(yield* Effect.flip(Phone.tap({ x: 9, y: 400 }))).toMatchObject({ _tag: "PolicyDenied", message: "Not today." })
      const phone = yield* VirtualPhone
      expect(phone.touches).toEqual([])
      phone.clearLogs()
      yield* Effect.all([Phone.setup({ action: "status" }), Phone.call("pua_screen_action", { action: "refresh" })])
      expect(peeked.toSorted()).toEqual(["/status", "/status", "/wda/locked", "/wda/locked"])
      expect(phone.requests).toHaveLength(peeked.length)
    }).pipe(Effect.provide(layerTest({ replace: { wda } })))
  })
})

describe("layerTest on the test clock", () => {
  it.effect("waits, gives up, collects a list and replays a flow, with nobody moving the clock", () =>
    Effect.gen(function* () {
      yield* Phone.launchApp({ bundle_id: APPS.ledger })
      expect(yield* Phone.wait({ selector: { label: "Pay" } })).toMatchObject({ verified: true })
      const missed = yield* Effect.flip(Phone.wait({ selector: { label: "Never" }, timeout_seconds: 20 }))
      expect(missed._tag === "PostconditionFailed" && missed.polls).toBeGreaterThan(10)
      expect(yield* Phone.collectList({ max_pages: 20 })).toMatchObject({ complete: true, row_count: 31 })

      const path = join(scratch(), "flow.yaml")
      writeFileSync(path, "version: 1\nsteps:\n  - tap: { selector: { label: Nothing } }\n")
      const { error } = yield* Phone.runFlow(path)
      expect(error).toBeInstanceOf(Phone.NoSuchElement)
      expect(yield* Effect.catchTag(Effect.fail(error!), "NoSuchElement", ({ code }) => Effect.succeed(code))).toBe(
        "no_such_element"
      )
      expect(JSON.parse(JSON.stringify(error))).toMatchObject({ code: "no_such_element", uncertain: false, step_executed: false })
    }).pipe(Effect.provide(layerTest({ ledgerRows: 30 })))
  )
})
