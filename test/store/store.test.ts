import { describe, expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { existsSync, mkdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { readConfigFile } from "../../src/store/config-file.ts"
import { ACTIVITY, APPLE_REQUEST_TIMES, JOURNAL, LESSONS } from "../../src/store/files.ts"
import { makeStore, Store, update } from "../../src/store/store.ts"
import { APPS, rig, runCli, scratch } from "../support/rig.ts"

const onDisk = (path: string) => (existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : undefined)

describe("the store", () => {
  it.live("has a value that is set on disk at once, and a note by the end of the call, however that ends", () =>
    Effect.gen(function* () {
      const store = makeStore(scratch())
      const journal = () => onDisk(store.path(JOURNAL.name))
      const call = Effect.gen(function* () {
        yield* store.note(JOURNAL, () => ({ writes: 1 }))
        yield* store.set(JOURNAL, { writes: 2, unconfirmed: "a tap" })
        expect(journal()).toEqual({ writes: 2, unconfirmed: "a tap" })
        yield* store.note(JOURNAL, ({ writes }) => ({ writes }))
        expect([yield* store.get(JOURNAL), journal().unconfirmed]).toEqual([{ writes: 2 }, "a tap"])
        return yield* Effect.fail("failed")
      })
      expect([yield* Effect.flip(store.inCall(call)), journal()]).toEqual(["failed", { writes: 2 }])
    })
  )

  it.live("shows a long call's notes to other processes while it runs, and their changes to the next call", () =>
    Effect.gen(function* () {
      const store = makeStore(scratch())
      const seen = Effect.promise(() => expect.poll(() => onDisk(store.path(ACTIVITY.name))?.last_event_id).toBe(7))
      yield* store.inCall(
        Effect.zipRight(
          store.note(ACTIVITY, (all) => ({ ...all, last_event_id: 7 })),
          seen
        )
      )
      yield* makeStore(store.path()).set(ACTIVITY, { ...ACTIVITY.empty, last_event_id: 8 })
      expect((yield* store.inCall(store.get(ACTIVITY))).last_event_id).toBe(8)
    })
  )

  it.live("takes a damaged file for an empty one, but a damaged journal for a write in doubt, and deletes what is old", () =>
    Effect.gen(function* () {
      const store = makeStore(scratch())
      for (const { name } of [JOURNAL, LESSONS, ACTIVITY]) {
        writeFileSync(store.path(name), '{"wri')
        utimesSync(store.path(name), 0, 0)
      }
      const read = yield* store.inCall(Effect.all([store.get(LESSONS), store.get(JOURNAL)]))
      expect(read).toEqual([LESSONS.empty, expect.objectContaining({ unconfirmed: "an earlier action" })])
      expect(yield* store.list("")).toEqual([LESSONS.name, JOURNAL.name])
    })
  )

  it.live("loses none of the changes that several stores make to one file at once", () =>
    Effect.gen(function* () {
      const folder = scratch()
      const add = (nth: number) =>
        update(APPLE_REQUEST_TIMES, (all) => Effect.delay(Effect.succeed([nth, [...all, nth]] as const), 5)).pipe(
          Effect.provideService(Store, makeStore(folder))
        )
      yield* Effect.forEach([1, 2, 3, 4, 5], add, { concurrency: "unbounded" })
      expect(new Set(onDisk(join(folder, APPLE_REQUEST_TIMES.name)))).toEqual(new Set([1, 2, 3, 4, 5]))
    })
  )

  it.effect("reads the good fields of config.json, and names each bad one", () =>
    Effect.gen(function* () {
      const store = makeStore(scratch())
      yield* store.writeBytes("config.json", '{ " Local_Port ": "18200", "team_id": 5, "simulator": [], "mine": 1 }')
      const { fields, mistakes } = (yield* readConfigFile(store))!
      expect([fields, [...mistakes.values()]]).toEqual([
        { local_port: 18_200 },
        ["config.json.team_id must be a string.", expect.stringMatching(/^config\.json\.simulator must be/)]
      ])
    })
  )

  it("is asked for few file calls by a tap", async () => {
    const { call, stateDir, where } = await rig({ app: APPS.settings })
    await call("pua_tap", { selector: { label: "General" }, observe: "tree" })
    const counter = join(scratch(), "count.cjs")
    writeFileSync(
      counter,
      `const fs = require("node:fs"), calls = []; let depth = 0
      for (const [name, own] of Object.entries(fs).filter(([name]) => name.endsWith("Sync")))
        fs[name] = Object.assign((...all) => {
          if (depth++ === 0 && String(all[0]).startsWith(${JSON.stringify(stateDir)})) calls.push(name)
          try { return own(...all) } finally { depth-- }
        }, own)
      process.on("exit", () => console.error(JSON.stringify(calls)))`
    )
    const { json, stderr } = await runCli(["pua_tap", '{"selector":{"label":"About"}}', ...where], {
      env: { NODE_OPTIONS: `-r ${counter}` }
    })
    const calls: Array<string> = JSON.parse(stderr)
    expect([json.action_executed, calls.includes("appendFileSync")]).toEqual([true, true])
    expect(calls.length).toBeLessThanOrEqual(50)
    expect(calls.filter((name) => name === "renameSync").length).toBeLessThanOrEqual(6)
  })
})

it("leaves a journal alone that cannot be read, and says why", async () => {
  const { call, stateDir, writes } = await rig()
  await call("pua_observe")
  mkdirSync(join(stateDir, JOURNAL.name))
  expect([(await call("pua_tap", { x: 9, y: 400 })).error.code, writes()]).toEqual(["state_unavailable", []])
})

it("sends nothing when the state directory cannot be listed, since a write in doubt could be on record there", async () => {
  const { call, stateDir, where, writes } = await rig()
  await call("pua_observe")
  writeFileSync(join(stateDir, JOURNAL.name), JSON.stringify({ writes: 1, unconfirmed: "a tap" }))
  // File modes do not stop root, so the failure is injected. Only a call's own listing asks for bare names.
  const failing = join(scratch(), "failing.cjs")
  writeFileSync(
    failing,
    `const fs = require("node:fs"), own = fs.readdirSync
    fs.readdirSync = (path, options) => {
      if (path === ${JSON.stringify(stateDir)} && options === undefined) throw new Error("EMFILE: too many open files")
      return own(path, options)
    }`
  )
  const { json } = await runCli(["pua_tap", '{"x":9,"y":400}', ...where], { env: { NODE_OPTIONS: `-r ${failing}` } })
  expect([json.error?.code, writes()]).toEqual(["state_unavailable", []])
})
