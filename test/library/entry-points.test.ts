import { Effect } from "effect"
import { execFileSync, spawnSync } from "node:child_process"
import { mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { program } from "../../examples/embed.ts"
import { generatedFiles } from "../../scripts/generated.ts"
import * as Errors from "../../src/core/errors.ts"
import * as Failures from "../../src/core/failure.ts"
import * as Phone from "../../src/index.ts"
import { APPS, rig, scratch } from "../support/rig.ts"

const ROOT = join(import.meta.dirname, "../..")
const tool = (name: string) => join(ROOT, "node_modules/.bin", name)

const CALLS: Array<[string, unknown, string?]> = [
  ["pua_ready", { screenshot: false }],
  ["pua_launch_app", { bundle_id: APPS.settings, verify: true, observe: "tree" }],
  ["pua_find", { selector: { label: "Wi-Fi" } }],
  ["pua_set_value", { selector: { label: "Airplane Mode" }, value: "on" }],
  ["pua_tap", { selector: { label: "Nothing" } }, "no_such_element"],
  ["pua_tap", { selector: { type: "Cell" } }, "ambiguous_target"],
  ["pua_tap", { selector: { ref: "zzzz" } }, "stale_observation"],
  ["pua_tap", { selector: { index: 0 } }, "invalid_selector"],
  ["pua_tap", { x: 5, y: 5, extra: true }, "invalid_argument"],
  [
    "pua_batch",
    {
      steps: [
        { op: "tap", args: { selector: { label: "Apps" } } },
        { op: "swipe", args: { verify: true } }
      ]
    }
  ],
  ["pua_scroll_find", { selector: { label: "Yoga" }, through_list: true }],
  ["pua_collect_list", { max_pages: 1 }],
  ["pua_wait", { selector: { label: "Never" }, timeout_seconds: 0 }, "postcondition_failed"],
  ["pua_type_text", { text: "a" }, "no_focused_field"],
  ["pua_launch_app", { bundle_id: "com.example.missing" }, "invalid argument"],
  ["pua_press_button", { name: "home", observe: "screenshot" }]
]

/** Ids, times and paths differ from run to run. */
const comparable = (document: unknown) =>
  JSON.stringify(document, (key, value) =>
    ["observation_id", "observed_at", "path", "continue_token"].includes(key) ? typeof value : value
  )

describe("MCP, the CLI and the library", () => {
  it("give the same results for one table of calls", async () => {
    const [byMcp, byCli, byLibrary] = [await rig(), await rig(), await rig()]
    const server = await byMcp.mcp()
    for (const [name, input, code] of CALLS) {
      const [fromMcp, fromCli, fromLibrary] = await Promise.all([
        server.raw(name, input),
        byCli.cli(name, input),
        byLibrary.call(name, input)
      ])
      expect([name, fromLibrary.error?.code, fromCli.code, fromMcp.isError]).toEqual([
        name,
        code,
        code ? 1 : 0,
        code !== undefined
      ])
      expect(comparable(JSON.parse(fromMcp.content[0].text))).toBe(comparable(fromLibrary))
      expect(comparable(fromCli.json)).toBe(comparable(fromLibrary))
    }
  })
})

describe("the library", () => {
  it("gives typed nodes beside the outline, and fails with tagged errors", async () => {
    const { runtime } = await rig({ app: APPS.clock })
    expect((await runtime.runPromise(Phone.observe())).nodes).toContainEqual(
      expect.objectContaining({ type: "Button", label: "Add" })
    )
    const error = await runtime.runPromise(Effect.flip(Phone.tap({ selector: { label: "Nothing" } })))
    expect(error).toBeInstanceOf(Phone.NoSuchElement)
    expect([error._tag, error.code, error.actionExecuted]).toEqual(["NoSuchElement", "no_such_element", false])
    expect((await runtime.runPromise(Effect.flip(Phone.call("pua_nothing"))))._tag).toBe("UnknownTool")
  })

  it("runs the example, which looks instead of repeating an uncertain touch, and gives way to a busy phone", async () => {
    const { library, phone, runtime, writes } = await rig()
    phone.fault("POST /actions", "reset-after")
    expect(await runtime.runPromise(program)).toBe("An action went unanswered. Airplane Mode is on.")
    expect(writes()).toHaveLength(2)
    const stop = new AbortController()
    phone.clearLogs()
    const waiting = library()
      .call("pua_wait", { selector: { label: "Never" }, timeout_seconds: 20 }, { signal: stop.signal })
      .catch(() => "cancelled")
    await expect.poll(() => phone.requests.length).toBeGreaterThan(0)
    expect(await runtime.runPromise(program)).toBe("Another program is using the phone.")
    stop.abort()
    expect(await waiting).toBe("cancelled")
  })

  it("exports every error class, and none of the helpers beside them", () => {
    expect(
      Object.keys({ ...Errors, ...Failures })
        .filter((name) => !(name in Phone))
        .sort()
    ).toEqual(["failure", "messageOf", "withDetails"])
  })

  it("has types that keep their promises", () => {
    const { status, stdout } = spawnSync(tool("tsc"), ["-p", join(import.meta.dirname, "tsconfig.json")], { encoding: "utf8" })
    expect({ status, stdout }).toEqual({ status: 0, stdout: "" })
  })
})

describe("the project", () => {
  it("has generated files that are up to date (npm run generate)", () => {
    for (const [path, content] of Object.entries(generatedFiles()))
      expect(readFileSync(join(ROOT, path), "utf8"), path).toBe(content)
  })

  it("fails its check on an import that runs against the layers", () => {
    const source = scratch()
    mkdirSync(join(source, "screen"))
    writeFileSync(join(source, "screen/a.ts"), 'import { read } from "../wda/client.ts"\nconst lazy = import("node:fs")\n')
    expect(() => execFileSync(tool("tsx"), [join(ROOT, "scripts/check-layers.ts"), source], { stdio: "pipe" })).toThrow(
      /screen lies below wda[^]*screen does no I\/O/
    )
  })
})
