import { afterAll, beforeAll, expect, it } from "vitest"
import { nearest, Scene, subtree } from "../../src/virtual/device/scene.ts"
import { seeded, SOAK } from "../support/property.ts"
import { lines } from "../support/rig.ts"
import { type Control, CONTROLS, type Item, makeModel, ROW_HEIGHT } from "./model.ts"
import { dice, isWrite, openPhone, openStage, routeOf } from "./stage.ts"

let rig: Awaited<ReturnType<typeof openPhone>>
beforeAll(async () => void (rig = await openPhone({ width: 375, height: 667 })))
afterAll(() => rig.close())

interface Action {
  readonly tool: string
  readonly control: Control
  readonly part: "row" | "control"
  readonly input?: object
  /** The target is where a drag from the first row ends. */
  readonly asDestination?: true
}

const ACTIONS: Record<string, Action> = {
  "a tap on a row": { tool: "pua_tap", control: "Button", part: "row" },
  "a tap on a row's button": { tool: "pua_tap", control: "Button", part: "control" },
  typing: { tool: "pua_type_text", control: "TextField", part: "control", input: { text: "new" } },
  "a switch": { tool: "pua_set_value", control: "Switch", part: "control", input: { value: "on" } },
  "a slider": { tool: "pua_set_value", control: "Slider", part: "control", input: { value: "25%" } },
  "a long press": { tool: "pua_gesture", control: "Button", part: "row", input: { kind: "long_press" } },
  "the end of a drag": { tool: "pua_gesture", control: "Button", part: "row", input: { kind: "drag" }, asDestination: true }
}

const saying = ({ title, detail }: Item) => [title, detail].filter(Boolean).join(" | ")

/** The rows in the phone's tree: all that WebDriverAgent could ever be asked about them, and which item each one is. */
const rowsInTree = (items: ReadonlyArray<Item>) => {
  const scene = new Scene(rig.device)
  const { top, height } = rig.device.frame
  return subtree(scene.root).flatMap(({ view, rect }) => {
    const item = items.find(({ id }) => view.key === `${id} row`)
    const clear = rect.y >= top + 44 && rect.y + rect.height <= height
    return item === undefined ? [] : [{ id: item.id, item, title: item.title, says: saying(item), y: rect.y, clear }]
  })
}

type Rows = ReturnType<typeof rowsInTree>

/** One observation, one change or none, and one action on something that the observation showed. */
const trial = async (action: Action, seed: number) => {
  const { phone, device } = rig
  const roll = dice(seed)
  const { model, changes, style } = makeModel(phone, device, roll, action.control)
  const stage = openStage(phone)
  const observer = stage.library()
  const shown = lines(await observer("pua_observe"))
  const before = rowsInTree(model.items)
  const visible = before.filter(({ clear }) => clear)
  const aim = roll.pick(action.asDestination ? visible.slice(1) : visible)
  const refs = (part: Action["part"]) =>
    shown
      .filter((line) => (part === "row" ? / cell / : new RegExp(` "?${CONTROLS[action.control]}\\b`)).test(line))
      .map((line) => line.split(" ")[0]!)

  const by = roll.pick(["ref", "ref", "texts", "index"] as const)
  const type = action.part === "row" ? "Cell" : action.control
  const selector = {
    ref: { ref: refs(action.part)[before.indexOf(aim)] },
    texts: { type, row: aim.says },
    index: { type, ...(action.part === "control" && { label: CONTROLS[action.control] }), index: before.indexOf(aim) }
  }[by]
  const matching = (rows: Rows) =>
    rows.filter(({ says }) => aim.says.split(" | ").every((part) => says.split(" | ").includes(part)))
  const meantIn = (rows: Rows) => {
    if (by === "index") return rows[before.indexOf(aim)]?.id
    const clear = matching(rows).filter((each) => each.clear)
    return by === "ref" ? aim.id : (clear.length === 0 ? matching(rows) : clear.length === 1 ? clear : []).map(({ id }) => id)
  }

  const change = roll.below(6) === 0 ? undefined : roll.pick(Object.keys(changes))
  // The last request before a touch lists the active apps, so it can notice only a change of those.
  const last = /system alert|another app/.test(change ?? "") ? ["before the apps are listed"] : []
  const when = roll.pick(["between calls", "between calls", "before lookup 1", "before lookup 2", ...last])
  let after = before
  let [changed, lookups, written] = [false, 0, false]
  const happen = () => {
    if (change === undefined) return
    changes[change]!(aim.item)
    changed = true
    after = rowsInTree(model.items)
  }
  if (when === "between calls") happen()
  const landed: Array<string | undefined> = []
  const unhook = phone.onRequest((request) => {
    written ||= isWrite(request)
    if (!written && routeOf(request) === "find" && when === `before lookup ${++lookups}`) happen()
    if (!changed && lookups > 0 && routeOf(request) === "activeApps" && when === last[0]) happen()
    const { actions, toX: x, toY: y } = (request.body ?? {}) as any
    const end = action.asDestination && request.write && (actions?.[0].actions.findLast((step: any) => "x" in step) ?? { x, y })
    if (end) landed.push(nearest(new Scene(device).hit(end), (view) => view.key)?.view.key)
  })
  phone.clearLogs()
  const warm = roll.below(2) === 0
  const places = action.asDestination ? { selector: { type: "Cell", index: 0 }, to: selector } : { selector }
  const reply = await (warm ? observer : stage.library())(action.tool, { ...action.input, ...places })
  unhook()
  await stage.close()

  if (!action.asDestination) landed.push(...phone.touches.map((touch) => touch.control?.key))
  landed.push(
    ...phone.typed.map((typing) => typing.field),
    ...Object.keys(phone.state.sliders),
    ...Object.keys(phone.state.fields)
  )
  // A selector describes, so it means what fits it when the call begins or when it acts. A ref names one thing for good.
  const meant = [meantIn(after), when === "between calls" ? [] : meantIn(before)].flat().map((id) => `${id} ${action.part}`)
  const story = `seed ${seed}: ${warm ? "warm" : "fresh"}, by ${by}, ${JSON.stringify(style)}, ${changed ? `${change} ${when}` : "no change"}`
  const wrong = landed.filter((key) => !meant.includes(key!))
  const replaced = device.app.bundleId !== "com.example.page" || device.visit.backTitle !== undefined
  const unique = by !== "texts" || matching(before).length === 1
  const picture = (rows: Rows) => rows.map(({ id, says, y }) => `${id}:${says}@${y}`).join(", ")
  // Equal rows that only trade places, or one that takes another's among the same neighbours, leave nothing to go by.
  const alike = (rows: Rows) =>
    rows
      .filter(({ says }) => says === aim.says)
      .map(({ y }) => y)
      .join()
  const near = (rows: Rows) => rows.filter(({ y }) => Math.abs(y - aim.y) <= ROW_HEIGHT).flatMap(({ says }) => says.split(" | "))
  const untellable =
    !replaced &&
    wrong.length > 0 &&
    alike(before) === alike(after) &&
    (by !== "ref" || near(after).every((text) => near(before).includes(text))) &&
    wrong.every((key) => after.some(({ id, says }) => key?.startsWith(`${id} `) && says === aim.says))
  const sent = phone.requests.some(isWrite)
  const faults = [
    wrong.length > 0 &&
      !untellable &&
      `landed on ${wrong.join()} for ${meant.join()}\n   ${picture(before)}\n   ${picture(after)}`,
    !changed &&
      unique &&
      (landed.length === 0 || reply.error !== undefined) &&
      `was not done: ${reply.error?.code} ${reply.error?.message}`,
    sent !== (reply.error ?? reply).action_executed && "misreported whether it was sent"
  ]
  return { faults: faults.filter(Boolean).map((fault) => `${story}: ${fault}`), changed, sent, untellable }
}

it.each(Object.keys(ACTIONS))("%s lands on what was meant, or is not sent", { timeout: 60_000 * SOAK }, async (name) => {
  const { seed, numRuns } = seeded(60)
  const trials = []
  for (let run = 0; run < numRuns; run++)
    trials.push(await trial(ACTIONS[name]!, seed + Object.keys(ACTIONS).indexOf(name) * 1e6 + run))
  expect(trials.flatMap(({ faults }) => faults).join("\n")).toBe("")
  const afterChange = trials.filter(({ changed }) => changed)
  expect(afterChange.filter(({ sent }) => sent).length).toBeGreaterThan(numRuns / 10)
  expect(afterChange.filter(({ sent }) => !sent).length).toBeGreaterThan(numRuns / 10)
  expect(trials.filter(({ untellable }) => untellable).length).toBeLessThan(numRuns / 10)
})

/** One observation, one change, and then a claim about a row that the observation showed. */
const claimTrial = async (seed: number) => {
  const { phone, device } = rig
  const roll = dice(seed)
  const { model, changes, style } = makeModel(phone, device, roll, "Button")
  const stage = openStage(phone)
  const observer = stage.library()
  await observer("pua_observe")
  const { item } = roll.pick(rowsInTree(model.items).filter(({ clear }) => clear))
  const label = roll.below(5) === 0 ? "Choice 1" : item.title
  const often = ["a page over it", "a sheet of the app's own", "a page that is hidden", "scroll by rows", "remove it"]
  const change = roll.pick(roll.below(2) === 0 ? often : Object.keys(changes))
  changes[change]!(item)
  const caller = roll.below(2) === 0 ? observer : stage.library()
  const gone = (await caller("pua_wait", { selector: { label }, gone: true, timeout_seconds: 0 })).verified === true
  const seen = (await caller("pua_press_button", { name: "volumeup", expect: { label } })).verified === true
  await stage.close()

  const scene = new Scene(device)
  const drawn = subtree(scene.root).filter((element) => element.view.label === label && scene.isVisible(element))
  const exists = drawn.length > 0 || model.items.some(({ title }) => title === label)
  // The rows of a list that reuses its cells are known only once they have been in its tree.
  const wasSeen = model.items.includes(item) && item.title === label && !/move|reverse|insert/.test(change)
  const faults = [
    seen && drawn.length === 0 && "verified what is not drawn",
    gone && (drawn.length > 0 || (exists && wasSeen)) && "called it gone"
  ]
  const story = `seed ${seed}: ${label}, ${JSON.stringify(style)}, ${change}`
  return { faults: faults.filter(Boolean).map((fault) => `${story}: ${fault}`), gone, seen }
}

it("verifies only what is drawn, and calls gone only what is", { timeout: 60_000 * SOAK }, async () => {
  const { seed, numRuns } = seeded(50)
  const trials = []
  for (let run = 0; run < numRuns; run++) trials.push(await claimTrial(seed + run))
  expect(trials.flatMap(({ faults }) => faults).join("\n")).toBe("")
  for (const claim of ["gone", "seen"] as const) expect(trials.filter((each) => each[claim]).length).toBeGreaterThan(numRuns / 10)
})
