import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { ADVICE } from "../../core/advice.ts"
import { Redaction } from "../../core/call.ts"
import { Count, Flag, List, maybe, Observation, OneOf, Recovery, RowData, struct, Text, Texts } from "../../core/shapes.ts"
import { suspendCollection } from "../../phone/continuation.ts"
import type { Start } from "../../phone/lists/find-start.ts"
import { StopReason, type Walk } from "../../phone/lists/walk-list.ts"
import { present } from "../../phone/read/observation.ts"
import { caseless } from "../../screen/text.ts"
import type { Collection } from "../../store/files.ts"
import { basisOf, flawsOf, isEndSeen, limitationsOf } from "./limitations.ts"
import { type ExportFormat, exportRows } from "./row-export.ts"

export const CollectResult = struct(() => ({
  /** The rows that earlier calls have not returned. With `save_as` they are in the file instead. */
  rows: maybe(List(RowData)),
  path: maybe(Text),
  /** With `save_as`, the two ends of the file, where any row that is not of its kind usually stands. */
  first_rows: maybe(List(RowData)),
  last_rows: maybe(List(RowData)),
  /** All rows so far, or all that `contains` kept. */
  row_count: Count,
  /** With `contains`, how many rows were looked at. */
  rows_searched: maybe(Count),
  pages: maybe(List(Schema.Struct({ page: Count, rows_seen: Count, truncated: OneOf(false) }))),
  page_count: Count,
  stop_reason: StopReason,
  end_marker_seen: Flag,
  /** Both ends were seen, and nothing speaks of rows that are missing. */
  complete: Flag,
  /** With `complete`, what was seen. */
  basis: maybe(Text),
  coverage_verified: Flag,
  /** Each place where rows may be missing, as the number of rows before it. */
  gaps: maybe(List(Schema.Struct({ after_row: Count }))),
  limitations: Texts,
  continue_token: maybe(Text),
  next_step: maybe(Text),
  observation: maybe(Observation),
  recovery: maybe(Recovery)
}))

/** The rows of a list, and how sure it is that they are all of them. */
export type CollectResult = typeof CollectResult.Type

/** What the caller asked to be given. */
export interface Asked {
  readonly row_type?: string | undefined
  readonly max_pages?: number | undefined
  readonly save_as?: ExportFormat | undefined
  readonly contains?: string | undefined
}

const SHOWN_AT_EACH_END = 2

export const MAX_PAGES = 200

export const pageBudget = ({ max_pages, save_as, contains }: Asked): number =>
  max_pages ?? ((save_as ?? contains) === undefined ? 6 : MAX_PAGES)

export const startOf = ({ start, startSeen }: Collection): Start => start ?? (startSeen ? "seen" : "not_sought")

/** A row as the caller gets it. Inside, an empty section marks where the one above ended. */
const published = ({ section, ...row }: RowData): RowData => (section ? { ...row, section } : row)

const mentions = ({ texts, section = "" }: RowData, wanted: string | undefined): boolean =>
  wanted === undefined || [section, ...texts].some((words) => caseless(words).includes(caseless(wanted)))

/** Builds the result. `firstPage` holds the row count of the starting page, or is empty if an earlier call reported it. */
export const report = Effect.fnUntraced(function* (
  args: Asked,
  collection: Collection,
  walk: Walk,
  firstPage: ReadonlyArray<number>
) {
  const { joining, findings, stop } = walk
  const start = startOf(collection)
  const { mask, savesPictures } = yield* Redaction
  const kept = mask(joining.rows.map(({ data, places }) => ({ data: published(data), places }))).filter(({ data }) =>
    mentions(data, args.contains)
  )
  const rows = kept.map(({ data }) => data)
  const pages = collection.pages + walk.rowsSeen.length
  const seen = [...firstPage, ...walk.rowsSeen]
  const limitations = mask(limitationsOf(args.row_type, start, walk))
  const lastPage = stop === "page_budget" ? pages + pageBudget(args) : collection.lastPage
  const soFar = { pages, lastPage, returned: rows.length, pattern: walk.view.pattern }
  const resumable = stop === "page_budget" || stop === "time_budget"
  const result: CollectResult = {
    // `complete` and the count come before the rows, so that they survive if a host cuts a long result short.
    complete: limitations.length === 0,
    ...(limitations.length === 0 && { basis: basisOf(walk) }),
    row_count: rows.length,
    ...(args.contains !== undefined && { rows_searched: joining.rows.length }),
    ...(args.save_as === undefined
      ? {
          rows: rows.slice(collection.returned),
          pages: seen.map((rows_seen, at) => ({ page: pages - seen.length + at + 1, rows_seen, truncated: false }))
        }
      : {
          path: yield* exportRows(kept, collection.stem, args.save_as),
          first_rows: rows.slice(0, SHOWN_AT_EACH_END),
          last_rows: rows.slice(SHOWN_AT_EACH_END).slice(-SHOWN_AT_EACH_END)
        }),
    page_count: pages,
    stop_reason: stop,
    end_marker_seen: stop === "explicit_end_marker",
    coverage_verified: limitations.length === 0 || (stop === "explicit_end_marker" && flawsOf(start, walk).length === 0),
    ...(joining.gaps.length > 0 && { gaps: joining.gaps.map((after_row) => ({ after_row })) }),
    limitations,
    ...(resumable && {
      continue_token: yield* suspendCollection({
        ...collection,
        ...mask({ joining, findings, page: collection.page }),
        ...soFar
      }),
      next_step: "Call pua_collect_list with continue_token for the rest."
    })
  }
  if (stop !== "no_progress" && stop !== "scroll_context_changed") return result
  // If the screenshot fails, the rows are still returned.
  const observation = yield* Effect.orElse(present(walk.screen, { withPicture: savesPictures }), () => present(walk.screen))
  const advice =
    stop === "no_progress"
      ? { ...ADVICE.no_scroll_progress, next_step: "See limitations for what is missing.", end_of_list_proven: isEndSeen(walk) }
      : ADVICE.scroll_context_changed
  return { ...result, observation, ...(!result.complete && { recovery: { ...advice, replay_action: false } }) }
})
