import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { defaulted, integer, optional, rule } from "../../core/arguments.ts"
import type { ReadError } from "../../core/errors.ts"
import { Observation, struct } from "../../core/shapes.ts"
import { withSystemAlert } from "../../phone/read/alerts.ts"
import { noteAskedFor } from "../../phone/read/last-screen.ts"
import { DEFAULT_LINES, present, type Presentation, presentPicture } from "../../phone/read/observation.ts"
import { ScreenReader, type SettledScreen } from "../../phone/read/reader.ts"
import { appTooSlow } from "../../phone/read/source.ts"
import { isUnreadable } from "../../screen/screen.ts"
import type { Work } from "../../steps/plan.ts"
import { noteInJournal, readJournal } from "../../wda/journal.ts"
import type { Limits } from "../../wda/session.ts"
import { keepLimits, restoreSettings } from "../../wda/wda.ts"
import { flag } from "../fields.ts"
import { defineTool } from "../tool.ts"

type Reading = Work<SettledScreen & { readonly extra?: Partial<Observation> }, ReadError>

/** Long lists are what make a read slow, and their first rows are the ones most often on screen. */
const AFTER_A_TIMEOUT: Limits = { snapshotMaxChildren: 40 }

const bounded = (limits: Limits, visibility: boolean, warning: string): Reading =>
  Effect.gen(function* () {
    yield* keepLimits
    const reading = yield* ScreenReader.settled({ limits, visibility })
    yield* restoreSettings
    const extra = {
      snapshot_limits: limits,
      tree_complete: false,
      truncated: true,
      total_nodes_scope: "bounded_snapshot",
      warnings: [warning]
    } as const
    return { ...reading, extra: { ...extra, ...(visibility && { visibility_computed: true }) } }
  })

const withVisibility = (ocr: boolean | undefined): Reading =>
  ScreenReader.settled({ visibility: true, ocr }).pipe(
    Effect.map((reading) => ({ ...reading, extra: { visibility_computed: true } as const })),
    Effect.catchTag("PuaTimeout", () =>
      Effect.map(ScreenReader.settled({ ocr }), (reading) => ({
        ...reading,
        extra: { warnings: ["Asking the phone what is visible took too long, so that was left out and judged from geometry."] }
      }))
    )
  )

const whole = (visibility: boolean, ocr?: boolean): Reading =>
  Effect.gen(function* () {
    if (!(yield* readJournal).slow || (yield* appTooSlow) !== undefined)
      return yield* visibility ? withVisibility(ocr) : ScreenReader.settled({ ocr })
    const cheaper = yield* bounded(
      AFTER_A_TIMEOUT,
      false,
      "The last read timed out, so this one left out all but the first 40 children of each node."
    )
    yield* noteInJournal({ slow: undefined })
    return cheaper
  })

/** The screen as a tree, and as a picture too if `how` asks for one. */
export const observeScreen = Effect.fnUntraced(function* (how: Presentation, reading: Reading = whole(false)) {
  const { screen, settled, extra } = yield* reading
  return yield* present(yield* withSystemAlert(screen, isUnreadable(screen)), {
    ...how,
    extra: { ...extra, ...(!settled && { settled }) }
  })
})

const Fields = struct(() => ({
  mode: defaulted(Schema.Literal("tree", "diff", "screenshot", "both"), "tree"),
  format: optional(Schema.Literal("outline", "nodes")),
  include_invisible: flag("Also what is off screen"),
  max_nodes: defaulted(integer(1, 500), DEFAULT_LINES),
  ocr: flag("Add text that only the picture has"),
  expensive_visibility: flag("Slow"),
  snapshot_max_depth: optional(integer(1, 100)),
  snapshot_max_children: optional(integer(1, 500))
}))

const problemWith = (args: typeof Fields.Type): string | undefined => {
  const isBounded = (args.snapshot_max_depth ?? args.snapshot_max_children) !== undefined
  if ((args.mode === "screenshot" || args.mode === "diff") && isBounded) return `takes no snapshot limits in ${args.mode} mode`
  return args.ocr && (isBounded || args.mode === "screenshot")
    ? "takes ocr neither with snapshot limits nor in screenshot mode"
    : undefined
}

/** Reads the screen: an outline with a ref on each line, what has changed in it, a screenshot, or outline and screenshot. */
export const observe = defineTool({
  name: "pua_observe",
  description: "Read the screen as an outline, its changes since you last saw it, or a screenshot.",
  character: "read_only",
  access: "reads",
  arguments: Fields.pipe(rule(problemWith)),
  result: Observation,
  inBatch: true,
  review: (observation) => ({ observation }),
  run: (args) => {
    if (args.mode === "screenshot") return presentPicture(true)
    const { snapshot_max_depth: depth, snapshot_max_children: children, expensive_visibility: visibility } = args
    const limits = {
      ...(depth !== undefined && { snapshotMaxDepth: depth }),
      ...(children !== undefined && { snapshotMaxChildren: children })
    }
    const reading =
      (depth ?? children) === undefined
        ? Effect.tap(whole(visibility, args.ocr), ({ screen }) => noteAskedFor(screen, args.ocr))
        : bounded(limits, visibility, "Snapshot limits were in force, so what is missing here may still be on screen.")
    const { format, max_nodes: maxLines, include_invisible: includeHidden, mode } = args
    return observeScreen({ format, maxLines, includeHidden, asDiff: mode === "diff", withPicture: mode === "both" }, reading)
  }
})
