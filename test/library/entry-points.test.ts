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
import { CALLS, comparable } from "../support/calls.ts"
import { APPS, rig, scratch } from "../support/rig.ts"

const ROOT = join(import.meta.dirname, "../..")
const tool = (name: string) => join(ROOT, "node_modules/.bin", name)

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
