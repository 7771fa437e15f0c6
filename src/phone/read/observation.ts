import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Struct from "effect/Struct"
import { noteProgress } from "../../core/call.ts"
import { StaleObservation, type ToolError } from "../../core/errors.ts"
import { withDetails } from "../../core/failure.ts"
import { Settings } from "../../core/settings.ts"
import { NodeView, Observation } from "../../core/shapes.ts"
import { sameSize, type Size } from "../../screen/geometry.ts"
import { gistOf } from "../../screen/motion.ts"
import { diffOutlines } from "../../screen/outline/diff.ts"
import { listedNodes, viewOf } from "../../screen/outline/node-view.ts"
import { outline } from "../../screen/outline/outline.ts"
import { isOcr } from "../../screen/picture/text.ts"
import { hasPictureTexts, isUnreadable, type Screen, showsNothing } from "../../screen/screen.ts"
import { type ScreenNode } from "../../screen/tree/node.ts"
import { foregroundApp } from "../../wda/active-apps.ts"
import { readJournal } from "../../wda/journal.ts"
import { lessonsOf } from "../../wda/lessons.ts"
import { routes } from "../../wda/routes.ts"
import { isBlocked, read } from "../../wda/wda.ts"
import { Conversation } from "../conversation.ts"
import { capture } from "./capture.ts"
import { appThatQuit } from "./crash.ts"
import { saveSightings } from "./last-screen.ts"
import { givesNoPicture } from "./ocr.ts"
import { maySavePicture, savePicture } from "./picture.ts"
import { ScreenReader } from "./reader.ts"
import { appTooSlow, DEEPEST, isCutByDepth } from "./source.ts"

export const DEFAULT_LINES = 200

export const UNREADABLE =
  "The screen's tree is empty or unreadable, which proves nothing about what is on it. Go by a screenshot and coordinates."

const TOO_SLOW =
  "Reading this app blocks the phone, so its tree is left unread for ten minutes. Use the screenshot and coordinates, or observe with snapshot_max_depth."

export const NOT_IN_PICTURE = "The screen was read from its picture, where a text can be missed, so nothing is proved absent."

const FROM_PICTURE = "The ocr lines are text read from a screenshot: it can be misread or missed, and icons have no line."

/** What a result has to say of how little a read can be trusted. */
export const caveatsOf = (screen: Screen): ReadonlyArray<string> => {
  if (hasPictureTexts(screen)) return [FROM_PICTURE]
  const failure = screen.picture?.failure
  const tree = screen.unread ? TOO_SLOW : isUnreadable(screen) ? UNREADABLE : ""
  const caveat = failure === undefined ? tree : `${tree} The picture's text could not be read: ${failure}`.trim()
  return caveat === "" ? [] : [caveat]
}

/** Marks a result that rests on these nodes, if any of them was read from a picture. */
export const evidenceOf = (nodes: ReadonlyArray<ScreenNode>): Pick<Observation, "evidence"> =>
  nodes.some(isOcr) ? { evidence: "picture" } : {}

const STILL_MOVING = "The screen never stopped moving."

const stamp = Effect.fnUntraced(function* (app: string, { width, height }: Size) {
  const observation_id = yield* Conversation.noteObservation({ app, viewport: { width, height } })
  const observed_at = new Date(yield* Clock.currentTimeMillis).toISOString().replace(/\.\d+/, "")
  return { observation_id, observed_at, app, viewport: { width, height, units: "iPhone points" } } satisfies Observation
})

const noteShown = noteProgress(() => ({ showsScreen: true }))

export interface Presentation {
  readonly format?: "outline" | "nodes" | undefined
  readonly maxLines?: number
  readonly includeHidden?: boolean
  readonly asDiff?: boolean
  /** Whether the screen has changed in a way that its outline may not show. By default, the gist of the last one tells. */
  readonly hasChanged?: boolean | undefined
  readonly withPicture?: boolean
  /** Fields that the caller knows and the screen does not. */
  readonly extra?: Partial<Observation>
}

/** The status bar's clock changes whatever the page does. */
const withoutStatus = (lines: ReadonlyArray<string>): string => lines.filter((line) => !/^\S+ status /.test(line)).join("\n")

const outlineFields = Effect.fnUntraced(function* (
  screen: Screen,
  { maxLines = DEFAULT_LINES, includeHidden = false, asDiff, hasChanged, extra }: Presentation
) {
  const { lines, shown, total, note } = outline(screen, { maxLines, includeHidden })
  const earlier = yield* Conversation.show({ lines, note })
  const before = asDiff && !showsNothing(screen) ? earlier : undefined
  yield* saveSightings(screen, shown)
  const whole = lines.join("\n")
  const diff = before && diffOutlines(before.lines, lines).join("\n")
  // The action's own comparison can have begun from a later read than the caller's outline.
  const differs = extra?.unchanged && earlier !== undefined && withoutStatus(earlier.lines) !== withoutStatus(lines)
  const remarks = { ...(note !== "" && { note }), ...(extra?.unchanged && !differs && { unchanged: true as const }) }
  if (diff === undefined || (diff === "" ? hasChanged : diff.length >= whole.length))
    return { outline: whole, ...remarks, total_nodes: total, truncated: total > lines.length }
  return { diff: diff === "" && note === before?.note ? "unchanged" : diff, ...remarks }
})

/** The picture itself, where it was to be read and gave nothing. The result stands without it. */
const pictureInPlaceOfText = Effect.fnUntraced(function* (screen: Screen) {
  const isWanted = (screen.picture !== undefined || screen.unread) && !hasPictureTexts(screen) && (yield* maySavePicture)
  if (!isWanted || (yield* lessonsOf(screen.app)).screenshots_fail) return undefined
  return yield* Effect.flatMap(capture(), (picture) => savePicture(picture, screen.unread)).pipe(
    Effect.catchIf(givesNoPicture, () => Effect.succeed(undefined))
  )
})

/** Turns a read into what the caller is given. */
export const present = Effect.fnUntraced(function* (screen: Screen, how: Presentation = {}) {
  const { format = (yield* Settings).format, maxLines = DEFAULT_LINES, includeHidden = false, extra } = how
  const saved = how.withPicture ? yield* savePicture(yield* capture(), screen.unread) : yield* pictureInPlaceOfText(screen)
  const nodes = (): ReadonlyArray<NodeView> =>
    listedNodes(screen, includeHidden)
      .slice(0, maxLines)
      .map((node) => viewOf(screen, node))
  const total = format === "nodes" ? listedNodes(screen, includeHidden).length : 0
  const quit = yield* appThatQuit(screen)
  const gist = gistOf(screen)
  const hasChanged = how.hasChanged ?? (how.asDiff && gist !== (yield* Conversation.lastSeen))
  if (extra?.snapshot_limits === undefined) yield* Conversation.see(gist)
  const warnings = [
    ...caveatsOf(screen),
    ...(isCutByDepth(screen) ? [`The tree reaches the depth limit of ${DEEPEST}, so it may be incomplete.`] : []),
    ...(quit === undefined ? [] : [`${quit} is no longer running. It may have crashed.`]),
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
      : yield* outlineFields(screen, { ...how, hasChanged })),
    ...(isUnreadable(screen) && { unreadable: true }),
    ...(hasPictureTexts(screen) && { evidence: "picture" }),
    ...(isCutByDepth(screen) && { tree_complete: false }),
    ...(format === "nodes" ? extra : Struct.omit(extra ?? {}, "unchanged")),
    ...(warnings.length > 0 && { warnings }),
    ...(saved && { image: saved.image })
  }
  if (saved !== undefined || !showsNothing(screen) || screen.systemAlert !== undefined) yield* noteShown
  return format === "nodes" ? observation : Object.defineProperty(observation, "nodes", { get: nodes })
})

/** Fails with the screen's outline beside the error, which saves the caller a call. */
export const failShowing = Effect.fnUntraced(function* <E extends ToolError>(error: E, screen: Screen) {
  return yield* Effect.fail(withDetails(error, { observation: yield* present(screen) }))
})

/** An observation that is a picture alone. `wait` lets the screen stop first. */
export const presentPicture = Effect.fnUntraced(function* (wait: boolean) {
  // A screenshot bypasses the queue, so a queued request goes first, to wait for any write that is still pending.
  if ((yield* readJournal).unconfirmed !== undefined) yield* read(routes.locked)
  const { picture, settled } = wait ? yield* ScreenReader.picture : { picture: yield* capture(), settled: true }
  const blocked = yield* isBlocked
  const { image, viewport } = yield* savePicture(picture, blocked || (yield* appTooSlow) !== undefined)
  const observation = yield* stamp(blocked ? "unknown" : yield* foregroundApp, viewport)
  const pictured: Observation = { ...observation, ...(!settled && { settled: false, warnings: [STILL_MOVING] }), image }
  return yield* Effect.as(noteShown, pictured)
})

/** Fails unless the app and the viewport are those of an observation. Gives the viewport, read afresh. */
export const requireFresh = Effect.fnUntraced(function* (id: string, scope: "page" | "region") {
  const stale = (reason: string, message: string): StaleObservation =>
    new StaleObservation(message, { reason, freshness_scope: scope })
  const seen = yield* Conversation.observation(id)
  if (seen === undefined) return yield* stale("unknown_observation", "This process has no observation with that id.")
  if ((yield* foregroundApp) !== seen.app)
    return yield* stale("foreground_changed", "Another app has come to the front since that observation.")
  const viewport = yield* ScreenReader.freshViewport
  return sameSize(viewport, seen.viewport)
    ? viewport
    : yield* stale("viewport_changed", "The screen has turned or changed size since that observation.")
})
