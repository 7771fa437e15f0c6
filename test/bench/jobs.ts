import assert from "node:assert/strict"
import type { Tree } from "../../src/screen/tree/node.ts"
import type { Place, Scene } from "./phones.ts"
import type { Plugin } from "./plugin.ts"

export type Step = [op: string, args: object]

/** Runs steps that need no look at the screen between them, and gives the last one's result. */
export type Turn = (...steps: Array<Step>) => Promise<any>

/** Each side asserts that it got the job done. `prepare` and `check` are not timed. */
export interface Job {
  name: string
  prepare: (turn: Turn) => Promise<unknown>
  product: (turn: Turn) => Promise<void>
  /** The job for an agent that sees each page before it chooses, where that differs from `product` taken a step at a time. */
  pageByPage?: (turn: Turn) => Promise<void>
  plugin: (plugin: Plugin) => Promise<void>
  check?: (turn: Turn) => Promise<void>
}

const TEXT = "Pack the tent, two lamps and the blue kettle, then meet at the north gate by seven. ".repeat(4).slice(0, 299) + "."
const MOST_CALLS = 40

const seen = (result: any): string => {
  const { outline, diff } = result.observation ?? result
  return outline ?? diff
}

/** Picks a line from an observation by its text, as a model does. */
const refFor = (result: any, label: string) => {
  const line = [...seen(result).matchAll(/^(\w+) \w+ (.+)$/gm)].find(([, , text]) => text!.split(" | ")[0] === label)
  assert(line, `No line says ${label}:\n${seen(result)}`)
  return { ref: line[1] }
}

const assertSeen = (result: any, text: string) => assert(seen(result).includes(text), `${text} is not in:\n${seen(result)}`)
const assertIn = ({ nodes }: Tree, text: string) =>
  assert(
    nodes.some(({ label }) => label === text),
    `The plugin did not get to ${text}`
  )

const find = (label: string): Step => ["scroll_find", { selector: { label }, through_list: true }]
const open = (label: string): Array<Step> => [find(label), ["tap", { selector: { label } }]]
const HOME: Step = ["press_button", { name: "home" }]

const goTo = ({ app, path = [] }: Place): Array<Step> => [
  ["device", { action: "terminate_app", bundle_id: app }],
  ["launch_app", { bundle_id: app }],
  ...path.flatMap(open)
]

const row = (label: string) => ({ label, type: "StaticText" })

const navigate = (at: NonNullable<Scene["navigate"]>): Job => {
  const turnOff: Step = ["set_value", { selector: { label: at.switch }, value: "off" }]
  const back: Step = ["tap", { selector: { label: at.back, type: "Button" } }]
  return {
    name: "Navigate",
    prepare: (turn) => turn(...goTo(at), ...open(at.row), turnOff, back, HOME),
    // The task names the row and the switch. Neither side leaves the page before it has seen that the switch is on.
    product: async (turn) => {
      const turnOn: Step = ["set_value", { selector: { label: at.switch }, value: "on" }]
      const launch: Step = ["launch_app", { bundle_id: at.app }]
      const last: Step = ["tap", { ...back[1], observe: "diff" }]
      assertSeen(await turn(launch, ["tap", { selector: { label: at.row } }], turnOn, last), at.row)
    },
    pageByPage: async (turn) => {
      const tap = (page: any, role: string, label: string) => {
        const [, ref] = new RegExp(`^(\\w+) ${role} ${label}`, "m").exec(seen(page)) ?? assert.fail(`No ${role} says ${label}`)
        return turn(["tap", { selector: { ref }, observe: "diff" }])
      }
      const details = await tap(await turn(["launch_app", { bundle_id: at.app, observe: "tree" }]), "cell", at.row)
      assertSeen(await tap(details, "switch", at.switch), "=on")
      assertSeen(await tap(details, "button", at.back), at.row)
    },
    plugin: (plugin) =>
      plugin.batch(async () => {
        await plugin.launchAndObserve(at.app)
        await plugin.tapAndObserve(row(at.row))
        await plugin.tapAndObserve({ label: at.switch, type: "Switch" })
        assertIn(await plugin.tapAndObserve({ label: at.back, type: "Button" }), at.row)
      }),
    check: async (turn) => assert((await turn(...open(at.row), turnOff)).changed, `${at.switch} was not turned on`)
  }
}

const toTopOf = (place: Place) => async (turn: Turn) => {
  await turn(...goTo(place))
  await turn(["collect_list", { from_top: true, max_pages: 1 }])
}

const farRow = (at: NonNullable<Scene["list"]>): Job => ({
  name: "Far row",
  prepare: toTopOf(at),
  product: async (turn) =>
    assertSeen(await turn(find(at.farRow), ["tap", { selector: { label: at.farRow }, observe: "diff" }]), at.shows),
  plugin: async (plugin) => {
    while (!(await plugin.scrollFind(row(at.farRow)))) assert(plugin.calls() < MOST_CALLS, `${at.farRow} was never found`)
    assertIn(await plugin.tapAndObserve(row(at.farRow)), at.shows)
  }
})

const exportList = (at: NonNullable<Scene["list"]>): Job => ({
  name: "Export",
  prepare: toTopOf(at),
  product: async (turn) => {
    const { complete, rows } = await turn(["collect_list", { max_pages: 200 }])
    assert.deepEqual({ complete, rows: rows.length }, { complete: true, rows: at.rows })
  },
  plugin: async (plugin) => {
    const rows = new Set<string | undefined>()
    for (let ended = false; !ended && plugin.calls() < MOST_CALLS;) {
      const result = await plugin.collectList()
      for (const text of result.texts) rows.add(text)
      ended = result.ended
    }
    assert.equal(rows.size, at.rows)
  }
})

const type = (at: NonNullable<Scene["type"]>): Job => {
  const selector = { label: at.field }
  return {
    name: "Type",
    // Each side finds a few words to replace, and no keyboard.
    prepare: (turn) => turn(...goTo(at), ["type_text", { selector, text: "A draft" }], ...goTo(at)),
    product: async (turn) =>
      assert((await turn(["type_text", { selector, text: TEXT, replace: true, verify: true }])).exact_readback),
    plugin: async (plugin) => assert.equal(await plugin.typeAndReadBack(selector, TEXT), TEXT)
  }
}

const heavy = (at: NonNullable<Scene["heavy"]>): Job => ({
  name: "Heavy screen",
  prepare: (turn) => turn(...goTo(at)),
  product: async (turn) => {
    const page = await turn(["observe", {}])
    assertSeen(await turn(["tap", { selector: refFor(page, at.row), observe: "diff" }]), at.shows)
  },
  plugin: async (plugin) => {
    await plugin.observe()
    assertIn(await plugin.tapAndObserve(row(at.row)), at.shows)
  }
})

export const jobsFor = (scene: Scene): Array<Job> => [
  ...(scene.navigate ? [navigate(scene.navigate)] : []),
  ...(scene.list ? [farRow(scene.list), exportList(scene.list)] : []),
  ...(scene.type ? [type(scene.type)] : []),
  ...(scene.heavy ? [heavy(scene.heavy)] : [])
]
