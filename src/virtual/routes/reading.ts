import * as Schema from "effect/Schema"
import { springboard } from "../apps/springboard.ts"
import { activeApps } from "../device/active.ts"
import { attribute, processId, sourceXml } from "../server/attributes.ts"
import {
  bodyOf,
  type Call,
  coolOff,
  type Found,
  preferredApp,
  read,
  resolve,
  type Routes,
  type Snapshot,
  snapshot
} from "../server/call.ts"
import { largeNodes } from "../server/cost.ts"
import { Refusal } from "../server/errors.ts"
import { compilePredicate } from "../server/predicate.ts"
import { OVERLAY_APP } from "../server/quirks.ts"

const Locator = Schema.Struct({
  using: Schema.Literal("predicate string", "accessibility id", "name", "id", "class name"),
  value: Schema.String
})

const RESPONSE_FIELDS: Record<string, (found: Found) => unknown> = {
  type: attribute("type"),
  name: attribute("type"),
  label: attribute("label"),
  text: (found) => attribute("value")(found) ?? attribute("label")(found),
  rect: ({ element }) => element.rect,
  enabled: attribute("enabled"),
  displayed: attribute("visible"),
  selected: attribute("selected")
}

const OVERLAY_TIMEOUT_MS = 8000

/** A snapshot of the active app, for a route that reports on it. */
const readApp = async (call: Call, reader?: "source" | "find"): Promise<Snapshot> => {
  if (call.quirks.has("overlayApp") && preferredApp(call) !== call.device.front.bundleId) {
    await call.meter.wait(OVERLAY_TIMEOUT_MS)
    throw new Refusal("stale element reference", `The previously found element "Application '${OVERLAY_APP}'" is not present`)
  }
  const misplace = reader && call.quirks.misplacing(reader)
  const seen = await snapshot(call)
  if (misplace !== undefined) seen.elements.forEach(misplace)
  return seen
}

const chargeAttribute = async ({ meter }: Call, name: string): Promise<void> => {
  if (/hittable$/i.test(name)) await meter.charge("hittable")
  if (/(visible|displayed)$/i.test(name)) await meter.charge("visible")
  if (/accessible$/i.test(name)) await meter.charge("accessible")
}

const reference = async (call: Call, found: Found): Promise<unknown> => {
  const { elementResponseAttributes, shouldUseCompactResponses } = call.device.state.settings
  const id = call.agent.remember(found.element.identity)
  const reply: Record<string, unknown> = { ELEMENT: id, "element-6066-11e4-a52e-4f735466cecf": id }
  await call.meter.charge("elementSnapshot")
  for (const field of shouldUseCompactResponses ? [] : String(elementResponseAttributes).split(",")) {
    const reader = field.startsWith("attribute/") ? attribute(field.slice("attribute/".length)) : RESPONSE_FIELDS[field]
    if (reader !== undefined) reply[field] = reader(found)
    await chargeAttribute(call, field)
  }
  return reply
}

const find = async (call: Call): Promise<unknown> => {
  const reads: Array<string> = []
  const { using, value } = bodyOf(call, Locator, "invalid selector")
  const onRead = (name: string): void => {
    if (/(hittable|visible|accessible)$/i.test(name)) reads.push(name)
  }
  const exact = attribute(using === "class name" ? "type" : "name")
  const test =
    using === "predicate string"
      ? compilePredicate(value, onRead, call.quirks.has("compoundPredicatesRefused"))
      : (found: Found) => exact(found) === value
  const { elements, scene } = await readApp(call, "find")
  if (call.quirks.failsLookup()) throw new Refusal("stale element reference", "A match left the screen during the search")
  const matches = elements.filter((element) => test({ element, scene }))
  await call.meter.charge("find")
  await call.meter.charge("matchInLargeTree", largeNodes(elements.length))
  for (const name of reads) await chargeAttribute(call, name)
  const replies: Array<unknown> = []
  for (const element of matches) replies.push(await reference(call, { element, scene }))
  return replies
}

const focused = async (call: Call): Promise<unknown> => {
  const { elements, scene } = await readApp(call)
  const element = elements.find(({ view }) => view.field !== undefined && view.field.key === call.device.focus?.key)
  if (element === undefined) throw new Refusal("no such element", "No element has keyboard focus")
  return reference(call, { element, scene })
}

const source = async (call: Call): Promise<string> => {
  const format = call.query.get("format") ?? "xml"
  if (format !== "xml") throw new Refusal("invalid argument", `The virtual phone gives its source as xml, not as ${format}`)
  const excluded = new Set(call.query.get("excluded_attributes")?.toLowerCase().split(","))
  await coolOff(call)
  const seen = await readApp(call, "source")
  for (const name of ["visible", "accessible"] as const)
    if (!excluded.has(name)) await call.meter.charge(name, seen.elements.length)
  return sourceXml(seen, excluded)
}

export const readingRoutes: Routes = {
  "GET /source": read("both", source),
  "GET /screenshot": {
    ...read("both", async ({ camera, meter }) => {
      const [picture] = await Promise.all([camera.png(), meter.charge("screenshot")])
      return picture.toString("base64")
    }),
    standalone: true
  },
  "GET /window/size": read("both", async (call) => {
    const { height, width } = call.device.frame
    await readApp(call)
    return { width, height }
  }),
  "GET /wda/screen": read("both", async ({ camera, device, meter }) => {
    const { height, top, width } = device.frame
    await meter.snapshot(0, 2)
    const screenSize = device.state.window?.display ?? { width, height }
    return { screenSize, statusBarSize: { width, height: top }, scale: camera.scale, displayId: 1 }
  }),
  "GET /wda/activeAppInfo": read("both", async (call) => {
    const { bundleId } = (await readApp(call)).scene.screen
    return { bundleId, pid: processId(bundleId), name: "", processArguments: { args: [], env: {} } }
  }),
  "GET /wda/apps/list": read("session", async ({ device, meter, quirks }) => {
    await meter.charge("activeApps")
    const listed = quirks.has("appListLacksApp") ? [springboard.bundleId] : activeApps(device)
    return [...(quirks.has("overlayApp") ? [OVERLAY_APP] : []), ...listed].map((bundleId) => ({
      bundleId,
      pid: processId(bundleId)
    }))
  }),
  "POST /elements": read("session", find),
  "GET /element/active": read("session", focused),
  "GET /element/:id/rect": read("session", async (call) => (await resolve(call)).element.rect),
  "GET /element/:id/attribute/:name": read("session", async (call) => {
    const found = await resolve(call)
    const value = attribute(call.name)(found)
    if (/hittable$/i.test(call.name)) await call.meter.charge("hitTestInLargeTree", largeNodes(found.treeSize))
    await chargeAttribute(call, call.name)
    return value
  })
}
