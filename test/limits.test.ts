import { Either, FastCheck as fc } from "effect"
import { createServer, type ServerResponse } from "node:http"
import { describe, expect, it, onTestFinished } from "vitest"
import { outline } from "../src/screen/outline/outline.ts"
import { parseSource } from "../src/screen/tree/parse.ts"
import { toScreen } from "../src/screen/screen.ts"
import { seeded } from "./support/property.ts"
import { attach, runCli, startPhone } from "./support/rig.ts"
import { app, cell, el, FULL, navigationBar, table } from "./support/source.ts"

const CAPPED = { NODE_OPTIONS: "--max-old-space-size=192" }

/** The virtual phone, except that one route gives a reply of the test's own. */
const phoneWith = async (route: string, answer: (response: ServerResponse) => void) => {
  const phone = await startPhone()
  const server = createServer(async (request, response) => {
    response.on("error", () => {})
    if (request.url!.includes(route)) return answer(response)
    const body = request.method === "POST" ? Buffer.concat(await request.toArray()) : undefined
    response.end(await (await fetch(phone.url + request.url, { method: request.method, body })).text())
  })
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve))
  onTestFinished(() => server.close().closeAllConnections())
  return attach(`http://127.0.0.1:${(server.address() as any).port}`, CAPPED)
}

const value = (make: () => string) => (response: ServerResponse) => response.end(JSON.stringify({ value: make() }))

const endless = (response: ServerResponse) => {
  const more = () => response.destroyed || response.write(Buffer.alloc(1 << 20, "x"), more)
  more()
}

const hugePicture = () =>
  Buffer.from(`89504e470d0a1a0a0000000d49484452${"0000c350".repeat(2)}0806000000`, "hex").toString("base64")
const ENTITIES =
  '<!DOCTYPE a [<!ENTITY a "aaaaaaaaaa"><!ENTITY b "&a;&a;&a;&a;&a;&a;&a;&a;">]><XCUIElementTypeApplication label="&b;"/>'

describe("past a limit, under a memory cap", () => {
  it.each([
    ["a reply that never ends", "/source", endless, "response_too_large", "24 MiB"],
    [
      "too many nodes",
      "/source",
      value(() => app("<XCUIElementTypeOther/>".repeat(900_000))),
      "response_too_large",
      "50000 nodes"
    ],
    ["too many levels", "/source", value(() => "<XCUIElementTypeOther>".repeat(500_000)), "response_too_large", "200 levels"],
    ["entities that expand", "/source", value(() => ENTITIES), "invalid_response", "entity"],
    ["a picture of 50,000 pixels a side", "/screenshot", value(hugePicture), "response_too_large", "pixels"]
  ])("refuses %s", async (_, route, answer, code, why) => {
    const { cli } = await phoneWith(route, answer)
    expect((await cli("pua_observe", { mode: "both" })).json.error).toMatchObject({ code, message: expect.stringContaining(why) })
  })

  it("refuses long texts and long batches without repeating them", async () => {
    const refusal = async (tool: string, input: object) =>
      (await runCli([tool, "-"], { env: CAPPED, input: JSON.stringify(input) })).stdout
    const steps = Array.from({ length: 30_000 }, () => ({ op: "tap", args: { x: 1 } }))
    for (const stdout of [await refusal("pua_type_text", { text: "x".repeat(900_000) }), await refusal("pua_batch", { steps })]) {
      expect([JSON.parse(stdout).error.code, stdout.length < 500]).toEqual(["invalid_argument", true])
    }
  })
})

describe("just within the limits, under a memory cap", () => {
  it.each([
    ["49,000 nodes", () => app(table(...Array.from({ length: 24_500 }, (_, at) => cell(50 * at, `Row ${at}`))))],
    ["a label of 8 MB", () => app(el("Cell", "word ".repeat(1_600_000), FULL, el("StaticText", "word", [16, 200, 90, 20])))]
  ])("reads %s, and says little about it", async (_, source) => {
    const { json, stdout } = await (await phoneWith("/source", value(source))).cli("pua_observe")
    expect([json.error, json.outline.length > 0, stdout.length < 5000]).toEqual([undefined, true, true])
  })
})

it("reads or refuses any mutation of a page source, and never throws", () => {
  const source = app(
    navigationBar("Mail"),
    table(cell(110, "One", "1"), cell(160, "One", "1")),
    el("Alert", "Sure?", [60, 350, 270, 130], el("Button", "OK", [60, 436, 270, 44]))
  )
  const edit = fc.tuple(
    fc.nat(source.length),
    fc.nat(12),
    fc.constantFrom("", "<", '"', "&", "-", "NaN", "1e999", "Cell", "\0", "/>", "Keyboard")
  )
  const outcomes = new Set<string>()
  fc.assert(
    fc.property(fc.array(edit, { minLength: 1, maxLength: 3 }), (edits) => {
      const parsed = parseSource(
        edits.reduce((text, [at, cut, insert]) => text.slice(0, at) + insert + text.slice(at + cut), source)
      )
      outcomes.add(parsed._tag)
      if (Either.isLeft(parsed)) return
      const { lines } = outline(toScreen(parsed.right, { width: 393, height: 852 }, "app"), {
        maxLines: 200,
        includeHidden: true
      })
      expect(lines.filter((line) => !/^[a-z][a-z\d]{3,9} \S[^\n]*$/.test(line) || /@.*(NaN|Infinity)/.test(line))).toEqual([])
    }),
    seeded(1500)
  )
  expect(outcomes.size).toBe(2)
})
