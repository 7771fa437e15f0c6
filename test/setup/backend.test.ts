import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { servicesFor } from "../support/services.ts"
import { type PhoneStatus, RunnerBackend } from "../../src/setup/backends/backend.ts"
import { Store } from "../../src/store/store.ts"
import { scratch } from "../support/rig.ts"
import { SIGNING, SIMULATOR, UDID } from "./mac.ts"

const URL = "http://127.0.0.1:18100"

const services = (options: Parameters<typeof servicesFor>[0] = {}) => {
  const stateDir = scratch()
  return Effect.provide(servicesFor({ stateDir, env: { PATH: stateDir }, ...options }))
}

const configure = (config: object) => Effect.flatMap(Store, (files) => files.writeBytes("config.json", JSON.stringify(config)))

const inUse = Effect.fnUntraced(function* (status?: PhoneStatus) {
  const { model, stream, networkPorts, hasAppStore } = yield* RunnerBackend.phoneInUse(status)
  return { model: yield* model, stream: stream(URL), networkPorts, hasAppStore }
})

const UNKNOWN_PHONE = { model: undefined, stream: undefined, networkPorts: [8100, 9100], hasAppStore: true }

it.effect("follows config.json from one use to the next", () =>
  Effect.gen(function* () {
    expect(yield* inUse()).toEqual(UNKNOWN_PHONE)
    yield* configure({ udid: SIMULATOR, simulator: true, mjpeg_device_port: 19_100 })
    expect(yield* inUse()).toMatchObject({ model: "Simulator", stream: { host: "127.0.0.1", port: 19_100 }, networkPorts: [] })
    yield* configure({ udid: UDID, device_port: 8200 })
    expect(yield* inUse()).toMatchObject({ model: undefined, stream: { udid: UDID, port: 9100 }, networkPorts: [8200, 9100] })
  }).pipe(services())
)

it.effect("takes nothing from config.json for another URL, and knows a virtual phone there by its status", () =>
  Effect.gen(function* () {
    yield* configure({ udid: SIMULATOR, simulator: true, local_port: 18_101 })
    expect(yield* inUse({})).toEqual(UNKNOWN_PHONE)
    expect(yield* inUse({ virtual: true, mjpeg_port: 4000 })).toMatchObject({ stream: { port: 4000 }, hasAppStore: false })
  }).pipe(services({ url: URL }))
)

it.effect("chooses the virtual phone by the settings, whatever is configured", () =>
  Effect.gen(function* () {
    yield* configure({ udid: SIMULATOR, simulator: true })
    expect(yield* inUse()).toMatchObject({ model: "Virtual iPhone", hasAppStore: false })
  }).pipe(services({ url: URL, virtual: true }))
)

it.live("signs and asks devicectl for a real phone, and does neither for a simulator", () =>
  Effect.gen(function* () {
    const files = yield* Store
    writeFileSync(join(files.path(), "xcrun"), '#!/bin/sh\necho "asked $1" >&2; exit 1\n', { mode: 0o755 })
    const proposed = { ...SIGNING, source_dir: "/wda", local_port: 18_200, device_port: 8100, mjpeg_device_port: 9200 }
    const [real, simulator] = yield* Effect.forEach([undefined, { simulator: true }], (phone) =>
      Effect.gen(function* () {
        const runner = yield* RunnerBackend.runnerFor(phone)
        const config = yield* runner.adapt(proposed, [])
        const signing = runner
          .invocation(files, config, "build")
          .command.filter((word) => /^DEVELOPMENT_TEAM|_ALLOWED/.test(word))
        return { config, signing, apps: (yield* Effect.flip(runner.listApps(config.udid))).message }
      })
    )
    expect(real).toEqual({
      config: proposed,
      signing: [`DEVELOPMENT_TEAM=${SIGNING.team_id}`],
      apps: "xcrun failed (1): asked devicectl"
    })
    expect(simulator).toEqual({
      config: { ...proposed, team_id: undefined, bundle_id: undefined, device_port: 18_200, simulator: true },
      signing: ["CODE_SIGNING_ALLOWED=NO"],
      apps: "xcrun failed (1): asked simctl"
    })
  }).pipe(services())
)
