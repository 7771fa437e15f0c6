import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { Call, Discretion } from "../../core/call.ts"
import { Settings } from "../../core/settings.ts"
import { type ReadError, StaleObservation, type ToolError, withDetails } from "../../core/errors.ts"
import { randomHex } from "../../core/ids.ts"
import { diffOutlines } from "../../screen/outline/diff.ts"
import { sameSize, type Size } from "../../screen/geometry.ts"
import { listedNodes, type NodeView, viewOf } from "../../screen/outline/node-view.ts"
import { outline } from "../../screen/outline/outline.ts"
import { isUnreadable, type Screen } from "../../screen/screen.ts"
import { readJournal } from "../../wda/journal.ts"
import { read } from "../../wda/client.ts"
import { isQueueBlocked } from "../../wda/queue.ts"
import { routes } from "../../wda/routes.ts"
import { foregroundApp, freshViewport } from "./viewport.ts"
import { saveSightings } from "./last-screen.ts"
import { Memory, type PhoneContext } from "../conversation.ts"
import { capture, settledPicture } from "./capture.ts"
import { type Image, savePicture } from "./picture.ts"
import { appTooSlow, DEEPEST, isCutByDepth } from "./source.ts"

/** The screen at one moment. */
export interface Observation {
  readonly observation_id: string
  readonly observed_at: string
  readonly app: string
  readonly viewport: Size & { readonly units: "iPhone points" }
  /** One line for each thing on screen. Each begins with its ref. */
  readonly outline?: string
  /** In place of `outline`: what changed since this runtime's last one, or `unchanged`. */
  readonly diff?: string
  /** What the outline leaves out. */
  readonly note?: string
  /** A program can always read these where there is a tree. They are serialised only in the `nodes` format. */
  readonly nodes?: ReadonlyArray<NodeView>
  readonly total_nodes?: number
  readonly truncated?: boolean
  /** The action was sent, and no change was seen. */
  readonly unchanged?: true
  /** The screen was still moving. */
  readonly settled?: false
  readonly unreadable?: true
  readonly tree_complete?: false
  readonly visibility_computed?: true
  readonly snapshot_limits?: { readonly snapshotMaxDepth?: number | undefined; readonly snapshotMaxChildren?: number | undefined }
  readonly total_nodes_scope?: "bounded_snapshot"
  readonly system_alert?: Screen["systemAlert"]
  readonly warnings?: ReadonlyArray<string>
  readonly image?: Image
}

const OBSERVATIONS_KEPT = 32
export const DEFAULT_LINES = 200

export const UNREADABLE =
  "The screen's tree is empty or unreadable, which proves nothing about what is on it. Take a screenshot and use coordinates."

const TOO_SLOW =
  "Reading this app blocks the phone, so its tree is left unread for ten minutes. Use the screenshot and coordinates, or observe with snapshot_max_depth."

const STILL_MOVING = "The screen never stopped moving."

const stamp = (app: string, { width, height }: Size): Effect.Effect<Observation, never, Memory | Call> =>
  Effect.gen(function* () {
    const { observations } = yield* Memory
    const observation_id = randomHex(12)
    observations.set(observation_id, { app, viewport: { width, height } })
    for (const old of [...observations.keys()].slice(0, -OBSERVATIONS_KEPT)) observations.delete(old)
    const observed_at = new Date(yield* Clock.currentTimeMillis).toISOString().replace(/\.\d+/, "")
    return { observation_id, observed_at, app, viewport: { width, height, units: "iPhone points" } }
  })

export interface Presentation {
  readonly format?: "outline" | "nodes" | undefined
  readonly maxLines?: number
  readonly includeHidden?: boolean
  readonly asDiff?: boolean
  readonly withPicture?: boolean
  /** Fields that the caller knows and the screen does not. */
  readonly extra?: Partial<Observation>
}

const outlineFields = (
  screen: Screen,
  { maxLines = DEFAULT_LINES, includeHidden = false, asDiff }: Presentation
): Effect.Effect<Partial<Observation>, never, PhoneContext> =>
  Effect.gen(function* () {
    const memory = yield* Memory
    const { lines, shown, total, note } = outline(screen, { maxLines, includeHidden })
    const before = asDiff && !isUnreadable(screen) ? memory.shown : undefined
    memory.shown = { lines, note }
    yield* saveSightings(screen, shown)
    const whole = lines.join("\n")
    const diff = before && diffOutlines(before.lines, lines).join("\n")
    const remarks = note === "" ? {} : { note }
    if (diff === undefined || (diff !== "" && diff.length >= whole.length))
      return { outline: whole, ...remarks, total_nodes: total, truncated: total > lines.length }
    return { diff: diff === "" && note === before?.note ? "unchanged" : diff, ...remarks }
  })

/** Turns a read into what the caller is given. */
export const present = (screen: Screen, how: Presentation = {}): Effect.Effect<Observation, ReadError, PhoneContext> =>
  Effect.gen(function* () {
    const { format = (yield* Settings).format, maxLines = DEFAULT_LINES, includeHidden = false, extra } = how
    const pictured = how.withPicture || (screen.unread && (yield* Discretion).savesPictures)
    const saved = pictured ? yield* savePicture(yield* capture(), screen.unread) : undefined
    const nodes = (): ReadonlyArray<NodeView> =>
      listedNodes(screen, includeHidden)
        .slice(0, maxLines)
        .map((node) => viewOf(screen, node))
    const total = format === "nodes" ? listedNodes(screen, includeHidden).length : 0
    const warnings = [
      ...(screen.unread ? [TOO_SLOW] : isUnreadable(screen) ? [UNREADABLE] : []),
      ...(isCutByDepth(screen) ? [`The tree reaches the depth limit of ${DEEPEST}, so it may be incomplete.`] : []),
      ...(extra?.settled === false ? [STILL_MOVING] : []),
      ...(extra?.warnings ?? [])
    ]
    const observation: Observation = {
      ...(yield* stamp(screen.app, screen.layout.viewport)),
      ...(format === "nodes"
        ? {
            ...(screen.systemAlert && { system_alert: screen.systemAlert }),
            nodes: nodes(),
            total_nodes: total,
            truncated: total > maxLines
          }
        : yield* outlineFields(screen, how)),
      ...(isUnreadable(screen) && { unreadable: true }),
      ...(isCutByDepth(screen) && { tree_complete: false }),
      ...extra,
      ...(warnings.length > 0 && { warnings }),
      ...(saved && { image: saved.image })
    }
    const call = yield* Call
    call.showsScreen ||= saved !== undefined || !isUnreadable(screen) || screen.systemAlert !== undefined
    return format === "nodes" ? observation : Object.defineProperty(observation, "nodes", { get: nodes })
  })

/** Fails with the screen's outline beside the error, which saves the caller a call. */
export const failShowing = <E extends ToolError>(error: E, screen: Screen): Effect.Effect<never, E | ReadError, PhoneContext> =>
  Effect.flatMap(present(screen), (observation) => Effect.fail(withDetails(error, { observation })))

/** An observation that is a picture alone. `wait` lets the screen stop first. */
export const presentPicture = (wait: boolean): Effect.Effect<Observation & { readonly image: Image }, ReadError, PhoneContext> =>
  Effect.gen(function* () {
    // A screenshot can overtake a write that is still queued, so a request that cannot goes first.
    if ((yield* readJournal).unconfirmed !== undefined) yield* read(routes.locked)
    const { picture, settled } = wait ? yield* settledPicture : { picture: yield* capture(), settled: true }
    const blocked = yield* isQueueBlocked
    const { image, viewport } = yield* savePicture(picture, blocked || (yield* appTooSlow) !== undefined)
    const observation = yield* stamp(blocked ? "unknown" : yield* foregroundApp, viewport)
    const call = yield* Call
    call.showsScreen = true
    return { ...observation, ...(!settled && { settled: false, warnings: [STILL_MOVING] }), image }
  })

/** Fails unless the app and the viewport are those of an observation. Gives the viewport, read afresh. */
export const requireFresh = (
  id: string,
  scope: "page" | "region"
): Effect.Effect<Size, ReadError | StaleObservation, PhoneContext> =>
  Effect.gen(function* () {
    const stale = (reason: string, message: string): StaleObservation =>
      new StaleObservation(message, { reason, freshness_scope: scope })
    const seen = (yield* Memory).observations.get(id)
    if (seen === undefined) return yield* stale("unknown_observation", "This process has no observation with that id.")
    if ((yield* foregroundApp) !== seen.app)
      return yield* stale("foreground_changed", "Another app has come to the front since that observation.")
    const viewport = yield* freshViewport
    return sameSize(viewport, seen.viewport)
      ? viewport
      : yield* stale("viewport_changed", "The screen has turned or changed size since that observation.")
  })
