// What a model reads in whole jobs, with lean results and with full ones. Half of the jobs go wrong on the way.
import assert from "node:assert/strict"
import { connect, ENV, LAUNCHER, newFolder, where } from "./callers.ts"
import { type Findings, fixed, sum, table } from "./figures.ts"
import { virtualPhone } from "./phones.ts"

/** A tool without `pua_`, its arguments, and the code of the error that it ends in. */
type Call = [op: string, args: object, fails?: string]

const label = (text: string, more: object = {}) => ({ selector: { label: text }, ...more })
const DIFF = { observe: "diff" }
const launch = (name: string, more: object = {}): Call => ["launch_app", { name, ...more }]
const find = (text: string): Call => ["scroll_find", label(text, { through_list: true })]
const batch = (...steps: Array<Call>): Call => ["batch", { steps: steps.map(([op, args]) => ({ op, args })) }, steps.at(-1)![2]!]

/** Each begins with `pua_ready`. None asks for a picture, and none needs one. */
const JOBS: Record<string, Array<Call>> = {
  Navigate: [
    launch("Settings", DIFF),
    ["tap", label("Battery", DIFF)],
    ["set_value", label("Low Power Mode", { value: "on", ...DIFF })],
    ["tap", { selector: { label: "Settings", type: "Button" }, ...DIFF }]
  ],
  "Far row": [batch(launch("Settings"), ["tap", label("Apps")], find("Weather"), ["tap", label("Weather", DIFF)])],
  Export: [batch(launch("Settings"), ["tap", label("Apps")]), ["collect_list", { max_pages: 200 }]],
  Type: [
    launch("Notes", DIFF),
    ["type_text", label("Note", { text: "Pack the tent. ".repeat(20), replace: true, verify: true })]
  ],
  "Heavy screen": [launch("Feed", DIFF), ["tap", label("Post 3", DIFF)]],
  "A row that needs a scroll": [
    batch(launch("Settings"), ["tap", label("Apps")], ["tap", label("Yoga"), "no_such_element"]),
    batch(find("Yoga"), ["tap", label("Yoga", DIFF)])
  ],
  "A selector that fits several": [
    launch("Clock", DIFF),
    ["set_value", { selector: { type: "Switch" }, value: "off" }, "ambiguous_target"],
    ["set_value", { selector: { type: "Switch", index: 0 }, value: "off", ...DIFF }]
  ],
  "Typing with no field": [
    batch(launch("Chat"), ["tap", label("家庭群")], ["type_text", { text: "On my way" }, "no_focused_field"]),
    batch(["type_text", label("Message", { text: "On my way" })], ["tap", label("Send", DIFF)]),
    ["wait", { changed: true, timeout_seconds: 1 }]
  ],
  "A payment that is held": [
    [...launch("Ledge", DIFF), "unknown_app"] as Call,
    batch(launch("Ledger"), ["tap", label("Pay"), "approval_required"])
  ],
  "A row that is not there": [
    launch("Settings", DIFF),
    ["scroll_find", label("Teleport", { through_list: true }), "search_exhausted"]
  ]
}

const run = async (calls: Array<Call>, results: "lean" | "full") => {
  const phone = await virtualPhone()
  const { client } = await connect([LAUNCHER, "mcp", ...where(phone.url, newFolder())], { ...ENV, IPHONE_USE_RESULTS: results })
  const read = { bytes: 0, pictures: 0 }
  for (const [op, args, fails] of [["ready", { screenshot: false }] as Call, ...calls]) {
    const [{ text }, ...pictures] = ((await client.callTool({ name: `pua_${op}`, arguments: { ...args } })) as any).content
    assert.equal(JSON.parse(text).error?.code, fails, text)
    read.bytes += Buffer.byteLength(text)
    read.pictures += pictures.length
  }
  await Promise.all([client.close(), phone.close()])
  return read
}

export const jobSizes = async (): Promise<Findings> => {
  const jobs: Array<{ name: string } & Record<"lean" | "full", Awaited<ReturnType<typeof run>>>> = []
  for (const [name, calls] of Object.entries(JOBS))
    jobs.push({ name, lean: await run(calls, "lean"), full: await run(calls, "full") })
  const total = (side: "lean" | "full", what: "bytes" | "pictures") => sum(jobs.map((job) => job[side][what]))
  const ratio = total("lean", "bytes") / total("full", "bytes")
  const cells = jobs.map(({ name, lean, full }) => [
    name,
    fixed(lean.bytes),
    fixed(full.bytes),
    fixed(lean.bytes / full.bytes, 2)
  ])
  return {
    rows: [
      {
        measure: `Result text of ${jobs.length} whole jobs, bytes`,
        product: fixed(total("lean", "bytes")),
        baseline: `full results ${fixed(total("full", "bytes"))}`,
        ratio: fixed(ratio, 3),
        target: "at most 0.5",
        met: ratio <= 0.5
      },
      {
        measure: "Pictures in those jobs, which need none",
        product: fixed(total("lean", "pictures")),
        baseline: `full results ${total("full", "pictures")}`,
        ratio: "",
        target: "none",
        met: total("lean", "pictures") === 0
      }
    ],
    tables: [{ title: "Result text of each job, in bytes", text: table(["Job", "Lean", "Full", "Ratio"], cells) }]
  }
}
