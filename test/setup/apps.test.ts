import { Effect, Fiber, Schema, TestClock, TestContext } from "effect"
import { once } from "node:events"
import { existsSync, readFileSync, writeFileSync } from "node:fs"
import { createServer, type RequestListener } from "node:http"
import { join } from "node:path"
import { describe, expect, it, onTestFinished } from "vitest"
import { BundleId } from "../../src/core/arguments.ts"
import { layer } from "../../src/runtime/iphone.ts"
import { reply } from "../support/reply.ts"
import { CATALOGUE, catalogueCandidates, matchApps } from "../../src/apps/match.ts"
import { StoreOrigin } from "../../src/apps/app-store.ts"
import { scratch, startPhone } from "../support/rig.ts"

const UDID = "00008110-000A1B2C3D4E5F60"
const ids = (result: any) => result.candidates.map((candidate: any) => candidate.bundle_id)
const listed = (...apps: Array<[string, string]>) =>
  JSON.stringify({ result: { apps: apps.map(([name, bundleIdentifier]) => ({ name, bundleIdentifier })) } })

const STORE_APP = { trackName: "Tide Tables", bundleId: "com.example.tides", trackId: 7, sellerName: "Harbour", price: 0 }
const answering: RequestListener = (_, response) => response.end(JSON.stringify({ results: [STORE_APP, { kind: "song" }] }))

/** A Mac whose `xcrun` gives `output`, with a local server in place of Apple's. Each call has a runtime of its own. */
const mac = async ({ output = undefined as string | undefined, store = answering, env = {}, url = undefined as any } = {}) => {
  const [bin, stateDir, asked] = [scratch(), scratch(), [] as Array<URL>]
  const program = (name: string, script: string) => writeFileSync(join(bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 })
  const configure = (config: object) => writeFileSync(join(stateDir, "config.json"), JSON.stringify(config))
  const setOutput = (text: string) => writeFileSync(join(bin, "output"), text)
  program(
    "xcrun",
    `echo "$*" >> "$PATH/calls"; for last; do :; done
    if [ "$1" = simctl ]; then /bin/cat "$PATH/output"; else /bin/cp "$PATH/output" "$last"; fi`
  )
  if (output !== undefined) {
    configure({ udid: UDID })
    setOutput(output)
  }
  const server = createServer((request, response) => {
    asked.push(new URL(request.url!, origin))
    store(request, response)
  })
  await once(server.listen(0, "127.0.0.1"), "listening")
  onTestFinished(() => server.close().closeAllConnections())
  const origin = `http://127.0.0.1:${(server.address() as any).port}`
  const effect = (input: object, tool = "pua_apps"): Effect.Effect<any, any> =>
    reply(tool, input).pipe(
      Effect.provide(layer({ stateDir, url, env: { PATH: bin, ...env } })),
      Effect.provideService(StoreOrigin, origin)
    )
  const calls = () => (existsSync(join(bin, "calls")) ? readFileSync(join(bin, "calls"), "utf8").trim().split("\n") : [])
  const age = (file: string, seconds: number) => {
    const older = (key: string, value: any) => (key === "fetched_at" ? value - seconds : value)
    writeFileSync(join(stateDir, file), JSON.stringify(JSON.parse(readFileSync(join(stateDir, file), "utf8"), older)))
  }
  const apps = (input: object) => Effect.runPromise(effect(input))
  return { apps, effect, asked, calls, age, program, configure, setOutput }
}

describe("the catalogue", () => {
  const found = (query: string) => matchApps(query, catalogueCandidates(undefined)).map((app) => app.bundle_id)

  it("gives every name and alias to one valid id", () => {
    for (const [id, names] of CATALOGUE) {
      expect(Schema.is(BundleId)(id), id).toBe(true)
      for (const name of [id, ...names]) expect(found(name), name).toEqual([id])
    }
  })

  it("ignores case, spaces and width, and falls back on part of a name", () => {
    for (const query of ["wechat", " Wei  Xin ", "ＷｅＣｈａｔ"]) expect(found(query)).toEqual(["com.tencent.xin"])
    expect(found("工商")).toEqual(["com.icbc.iphoneclient"])
    expect(found("uber e")).toEqual(["com.ubercab.UberEats"])
    expect(found(".*")).toEqual([])
  })
})

describe("installed apps", () => {
  it("come first, borrow the catalogue's names, and spare Apple the question", async () => {
    const output = listed(["WeChat", "com.tencent.xin"], ["Notes", "com.example.notes"], ["\u200eTides", "com.example.tides"])
    const { apps, asked, calls } = await mac({ output })
    expect((await apps({ query: "微信" })).candidates).toMatchObject([
      { name: "WeChat", aliases: ["微信", "weixin"], origin: "installed", installed_verified: true }
    ])
    expect((await apps({ query: "notes" })).candidates).toMatchObject([
      { bundle_id: "com.example.notes", installed_verified: true },
      { bundle_id: "com.apple.mobilenotes", installed_verified: false, installation_checked: true }
    ])
    expect(await apps({ query: "com.", source: "installed", limit: 1 })).toMatchObject({ candidates: [{}], total_matches: 3 })
    expect(calls()).toEqual([expect.stringContaining(`devicectl device info apps --device ${UDID} --include-all-apps`)])
    expect(asked).toEqual([])
  })

  it("are listed again for a new app, an old list or another phone", async () => {
    const { apps, calls, age, configure, setOutput } = await mac({ output: listed() })
    const look = async () => ids(await apps({ query: "tides", source: "installed" }))
    expect(await look()).toEqual([])
    setOutput(listed(["Tides", "com.example.tides"]))
    expect(await look()).toEqual(["com.example.tides"])
    age("apps-installed-cache.json", 301)
    await look()
    configure({ udid: "another-phone" })
    await look()
    expect(calls()).toHaveLength(4)
  })

  it.each([
    { installedApps: [{ displayName: "Tides", bundleID: "com.example.tides" }, { name: "Tides" }] },
    { apps: { "com.example.tides": { name: "Tides" } } }
  ])("are read from %j", async (result) => {
    const { apps } = await mac({ output: JSON.stringify({ result }) })
    expect(ids(await apps({ query: "Tides", source: "installed" }))).toEqual(["com.example.tides"])
  })

  it("come from simctl on a simulator", async () => {
    const { apps, calls, configure } = await mac({
      output: `{\n "com.example.tides" = {\n ApplicationType = User;\n CFBundleDisplayName = "\\U6f6e\\U6c50 {beta}";
        CFBundleVersion = "1.0";\n GroupContainers = {\n };\n SBAppTags = (\n );\n };\n}\n`
    })
    configure({ udid: UDID, simulator: true })
    expect((await apps({ query: "潮汐" })).candidates).toMatchObject([{ name: "潮汐 {beta}", bundle_id: "com.example.tides" }])
    expect(calls()).toEqual([`simctl listapps ${UDID}`])
  })

  it("come from the virtual phone itself, where a miss stays offline", async () => {
    const { apps, asked, calls } = await mac({ url: (await startPhone()).url, output: listed() })
    expect((await apps({ query: "ledger" })).candidates).toMatchObject([
      { bundle_id: "com.example.ledger", installed_verified: true }
    ])
    expect(await apps({ query: "tides" })).toMatchObject({ ok: true, candidates: [] })
    expect([asked, calls()]).toEqual([[], []])
  })

  it("are an error when asked for and unavailable, and otherwise a warning", async () => {
    const { apps, configure, program } = await mac()
    expect((await apps({ query: "Settings", source: "installed" })).error.message).toContain("iphone-use setup")
    configure({ udid: UDID })
    program("xcrun", "echo 'ERROR: The specified device was not found.' >&2; exit 1")
    expect((await apps({ query: "Settings", source: "installed" })).error).toMatchObject({ code: "app_lookup_unavailable" })
    expect(await apps({ query: "Settings" })).toMatchObject({
      candidates: [{ bundle_id: "com.apple.Preferences", installation_checked: false }],
      searched_sources: ["catalog"],
      warnings: [expect.stringContaining("device was not found")]
    })
  })

  it("are not read while the owner signs in", async () => {
    const { apps, effect, calls } = await mac({ output: listed() })
    await Effect.runPromise(effect({ action: "pause" }, "pua_screen"))
    expect((await apps({ query: "Settings", source: "installed" })).error.code).toBe("app_lookup_unavailable")
    expect(calls()).toEqual([])
  })
})

describe("Apple's search", () => {
  it("is asked when nothing else matches, and its answer is kept for a while", async () => {
    const { apps, asked, age } = await mac({ output: listed(["Gezeiten", "com.example.tides"]) })
    const input = { query: "tide & limit=200", country: "DE" }
    const result = await apps(input)
    expect(result.candidates).toMatchObject([
      { name: "Tide Tables", publisher: "Harbour", origin: "apple", installed_verified: true }
    ])
    expect(await apps(input)).toEqual(result)
    expect(asked.map((url) => Object.fromEntries(url.searchParams))).toEqual([
      { term: input.query, country: "de", media: "software", entity: "software", limit: "10" }
    ])
    age("apps-apple-cache.json", 901)
    await apps(input)
    expect(asked).toHaveLength(2)
  })

  it("gives its results in the order of the others, and drops none for an exact name", async () => {
    const results = ["Moon", "Tides: Charts", "Tides: Almanac", "Tides Pro", "tides"].map((trackName, n) => ({
      trackName,
      bundleId: `com.example.app${n}`
    }))
    const store: RequestListener = (_, response) => response.end(JSON.stringify({ results }))
    const { apps, asked } = await mac({ store, output: listed(["Gezeiten", "com.example.app1"]) })
    const { candidates } = await apps({ query: "Tides" })
    expect(candidates.map(({ name }: any) => name)).toEqual(["tides", "Tides: Charts", "Tides Pro", "Tides: Almanac", "Moon"])
    expect(candidates[0].source_url).toBe(asked[0]!.href)
  })

  it.each([
    [{}, "", "us"],
    [{ LANG: "en_GB.UTF-8" }, "", "gb"],
    [{ LANG: "en_GB.UTF-8", LC_ALL: "ja_JP" }, "", "jp"],
    [{ LANG: "en_US.UTF-8" }, "zh-Hans_CN", "cn"],
    [{}, "en_US@rg=dezzzz", "de"]
  ])("uses the host's region: %j and AppleLocale %j give %s", async (env, locale, country) => {
    const { apps, asked, program } = await mac({ env })
    if (locale) program("defaults", `echo '${locale}'`)
    await apps({ query: "tides", source: "apple" })
    expect(asked[0]!.searchParams.get("country")).toBe(country)
  })

  it("is asked at most 18 times a minute, by all runtimes together", async () => {
    const { apps, asked } = await mac()
    const results = await Promise.all(Array.from({ length: 20 }, (_, n) => apps({ query: `app ${n}`, source: "apple" })))
    expect(asked).toHaveLength(18)
    expect(results.filter((result) => result.error?.retry_after_seconds > 0)).toHaveLength(2)
  })

  it.each<[string, RequestListener, number]>([
    ["HTTP 403", (_, response) => response.writeHead(403).end(), 1],
    ["unreadable", (_, response) => response.end("<html>"), 1],
    ["over 2 MiB", (_, response) => response.write(" ".repeat(3_000_000)), 1],
    ["not followed", (_, response) => response.writeHead(302, { location: "/account" }).end(), 1],
    ["not followed", ({ headers }, response) => response.writeHead(302, { location: `https://${headers.host}/search` }).end(), 1],
    ["not followed", (_, response) => response.writeHead(302, { location: "/lookup" }).end(), 4]
  ])("fails with %s", async (message, store, requests) => {
    const { apps, asked } = await mac({ store })
    const { error } = await apps({ query: "tides" })
    expect(error).toMatchObject({ code: "app_lookup_unavailable", message: expect.stringContaining(message) })
    expect(asked).toHaveLength(requests)
  })

  it("is given five seconds", async () => {
    const { effect, asked } = await mac({ store: () => {} })
    const { error } = await Effect.gen(function* () {
      const fiber = yield* Effect.fork(effect({ query: "tides", source: "apple" }))
      yield* Effect.promise(() => expect.poll(() => asked.length, { timeout: 20_000 }).toBe(1))
      yield* TestClock.adjust("5 seconds")
      return yield* Fiber.join(fiber)
    }).pipe(Effect.provide(TestContext.TestContext), Effect.runPromise)
    expect(error.message).toContain("5 s")
  })
})

it.each([{ query: " " }, { query: "x".repeat(101) }, { query: "a", country: "usa" }, { query: "a", limit: 31 }])(
  "pua_apps refuses bad arguments (%#)",
  async (input) => expect((await (await mac()).apps(input)).error.code).toBe("invalid_argument")
)
