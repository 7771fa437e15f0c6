import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { chosenApp } from "../device/active.ts"
import type { Device } from "../device/device.ts"
import type { Finger, Gesture } from "../device/finger.ts"
import { type Element, Scene } from "../device/scene.ts"
import type { Camera } from "../picture/camera.ts"
import type { Agent } from "./agent.ts"
import type { Meter } from "./cost.ts"
import { Refusal } from "./errors.ts"
import type { Quirks } from "./quirks.ts"

/** iOS refuses snapshots deeper than this. */
const DEEPEST = 62

export interface Parts {
  readonly device: Device
  readonly agent: Agent
  readonly finger: Finger
  readonly camera: Camera
  readonly quirks: Quirks
}

/** One request, as its handler sees it. */
export interface Call extends Parts {
  readonly meter: Meter
  readonly body: unknown
  readonly query: URLSearchParams
  readonly inSession: boolean
  /** The path's `:id` and `:name`. */
  readonly id: string | undefined
  readonly name: string
}

export interface Route {
  /** Whether it exists under `/session/{id}`, without that prefix, or both ways. */
  readonly form: "session" | "sessionless" | "both"
  /** Changes the phone, as opposed to reading it or configuring WebDriverAgent. */
  readonly write?: boolean
  /** Bypasses the queue. */
  readonly standalone?: boolean
  readonly handle: (call: Call) => unknown
}

/** By method and path, such as "POST /element/:id/click". */
export type Routes = Readonly<Record<string, Route>>

export const read = (form: Route["form"], handle: Route["handle"]): Route => ({ form, handle })
export const write = (form: Route["form"], handle: Route["handle"]): Route => ({ form, handle, write: true })

export const bodyOf = <A, I>(call: Call, schema: Schema.Schema<A, I>, error = "invalid argument"): A =>
  Either.getOrThrowWith(Schema.decodeUnknownEither(schema)(call.body), (issue) => new Refusal(error, issue.message))

/** The tree as WebDriverAgent sees it, cut by the snapshot settings. */
export interface Snapshot {
  readonly scene: Scene
  /** In document order. */
  readonly elements: ReadonlyArray<Element>
  readonly childrenOf: (element: Element, depth: number) => ReadonlyArray<Element>
}

/** Only routes under the session heed `defaultActiveApplication`. */
export const preferredApp = ({ device, inSession }: Call): string | undefined =>
  inSession ? String(device.state.settings.defaultActiveApplication) : undefined

/** Builds a snapshot without charging for it. The caller knows which kind to charge for. */
export const look = (call: Call, preferred = preferredApp(call)): Snapshot => {
  const { agent, device } = call
  const [maxDepth, maxChildren] = [agent.number("snapshotMaxDepth"), agent.number("snapshotMaxChildren")]
  if (maxDepth > DEEPEST) throw new Refusal("unknown error", "Error kAXErrorIllegalArgument getting snapshot for element")
  const scene = new Scene(device, chosenApp(device, preferred))
  const childrenOf = (element: Element, depth: number): ReadonlyArray<Element> =>
    depth >= maxDepth ? [] : element.children.filter((child) => !child.ghost).slice(0, maxChildren)
  const elements: Array<Element> = []
  const visit = (element: Element, depth: number): void => {
    elements.push(element)
    for (const child of childrenOf(element, depth)) visit(child, depth + 1)
  }
  visit(scene.root, 0)
  return { scene, elements, childrenOf }
}

/** Shows the screen as it was when the snapshot began. */
export const snapshot = async (call: Call, times = 1, share = 1): Promise<Snapshot> => {
  const seen = look(call)
  const slowMs = call.device.state.slowApps[seen.scene.screen.bundleId] ?? 0
  if (slowMs > 0 && call.agent.number("snapshotMaxDepth") > 1) await call.device.clock.sleep(slowMs * times)
  await call.meter.snapshot(seen.elements.length, times, share)
  return seen
}

export interface Found {
  readonly element: Element
  readonly scene: Scene
}

export interface Located extends Found {
  readonly treeSize: number
}

/** The element that the path names, as it is now. */
export const locate = (call: Call): Located => {
  const identity = call.agent.recall(call.id ?? "")
  // A banner changes which app a find searches, but an element that was already found stays with its own.
  const { elements, scene } = look(call, call.device.state.banner === undefined ? preferredApp(call) : identity?.split("/")[0])
  const element = elements.find((each) => each.identity === identity)
  if (element === undefined) throw new Refusal("stale element reference", `The element ${call.id} is no longer on the screen`)
  return { element, scene, treeSize: elements.length }
}

export const resolve = async (call: Call): Promise<Located> => {
  const found = locate(call)
  await call.meter.charge("elementSnapshot")
  return found
}

export const idle = ({ agent, device, meter }: Call): Promise<void> =>
  meter.wait(Math.min(device.unrest, agent.number("waitForIdleTimeout") * 1000))

export const coolOff = ({ agent, device, meter, quirks }: Call): Promise<void> => {
  const cap = agent.number("animationCoolOffTimeout") * 1000
  return meter.wait(Math.max(Math.min(device.unrest, cap), quirks.busyMs(cap)))
}

/** Performs gestures that last `ms`. */
export const touch = async (
  call: Call,
  through: "actions" | "xctest",
  aim: () => ReadonlyArray<Gesture>,
  ms: number
): Promise<void> => {
  // What counts is when the finger lands, not when the request is over.
  const zooming = call.quirks.isZooming()
  await call.meter.charge("event")
  await call.meter.spend(ms)
  for (const aimed of aim()) {
    const lost = zooming && (aimed.kind === "tap" || aimed.kind === "double_tap")
    call.finger.perform(aimed, { lost, overshoot: aimed.kind === "drag" ? call.quirks.overshoot(through) : 0 })
  }
}

/** One of XCTest's own gestures, which lasts `ms` and waits for the app to be idle on either side. */
export const gesture = async (call: Call, aim: () => Gesture | undefined, ms = 0): Promise<void> => {
  await idle(call)
  await snapshot(call)
  await touch(call, "xctest", () => [aim()].filter((aimed) => aimed !== undefined), ms)
  await idle(call)
}
