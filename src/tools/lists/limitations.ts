// Why an export is not complete. Each reason says what would help, and none is to repeat the call unchanged at once.
import type { Start } from "../../phone/lists/find-start.ts"
import { LATE_MILLIS } from "../../phone/lists/loading.ts"
import type { Walk } from "../../phone/lists/walk-list.ts"
import { holdsAll, wasJolted } from "../../screen/lists/findings.ts"
import { holdsMoreThan } from "../../screen/lists/view.ts"
import { startOf } from "../../screen/text.ts"

const AGAIN = "collect again with from_top:true"

const STARTS: Readonly<Record<Start, string | undefined>> = {
  seen: undefined,
  not_sought: "The top of the list was not seen. Pass from_top:true to begin there.",
  loading: `The list was still loading at its top, so earlier rows are missing. Once it has finished, ${AGAIN}.`,
  stuck: "The top of the list was not seen, and dragging did not bring it any nearer.",
  out_of_time: "Time ran out before the top of the list was reached. Another call with from_top:true goes on towards it."
}

const endOf = ({ stop, joining, findings }: Walk): string | undefined => {
  if (stop === "explicit_end_marker") return "There may be rows after the end marker."
  if (joining.ended && findings.loading)
    return `The list was still loading at its end, or its last rows were blank. Once it has finished, ${AGAIN}.`
  return joining.ended && !findings.cutOff ? undefined : "The end of the list was not seen."
}

/** Whether the last row was seen, and nothing promises more. */
export const isEndSeen = (walk: Walk): boolean =>
  endOf(walk) === undefined && (walk.findings.offer ?? walk.findings.atFoot) === undefined

const mayOffer = (where: string, words: string): string =>
  `The list ${where} with ${JSON.stringify(startOf(words, 60))}, which can be pressed. If those words offer more rows, tap that, then ${AGAIN}. If not, it hides none.`

/** The reasons why rows may be missing between the first that was collected and the last. */
export const flawsOf = (start: Start, walk: Walk): ReadonlyArray<string> => {
  const { findings, joining, view } = walk
  const { offer, atHead, atFoot, skipped, hasHoles, hasRowsAside, secondPass } = findings
  const outnumbered = start === "seen" && endOf(walk) === undefined && holdsMoreThan(view, joining.rows)
  const changed =
    joining.gaps.length === 0 && !hasHoles && (outnumbered || secondPass === "different" || wasJolted(findings, joining))
  return [
    offer !== undefined && `The list offers more rows with ${JSON.stringify(offer)}. Tap that, then ${AGAIN}.`,
    offer === undefined && atHead !== undefined && start === "seen" && mayOffer("begins", atHead),
    offer === undefined && atFoot !== undefined && endOf(walk) === undefined && mayOffer("ends", atFoot),
    secondPass === "begun" && "The list was read to its end, but not yet checked for rows that moved meanwhile.",
    skipped !== undefined && `Rows of type ${skipped} were skipped. Leave row_type out to get every row.`,
    hasHoles && start !== "loading" && "Some rows stayed blank or were still loading, and are left out.",
    hasRowsAside && "Some rows lie off to one side. Swipe sideways to see them, or give the region of one strip.",
    changed &&
      `The list moved or changed its order while it was read, so rows may be missing or repeated. Once it is at rest, ${AGAIN}.`,
    joining.gaps.length > 0 && "Some pages could not be joined for certain, so rows may be missing or repeated at the gaps."
  ].filter((reason) => reason !== false)
}

const noRows = (rowType: string | undefined): string =>
  rowType === undefined
    ? "No rows were found. The list is empty, or has too few rows to tell them by their shape: row_type names their type."
    : `No row of type ${rowType} was found. Leave row_type out to find rows by their shape.`

export const limitationsOf = (rowType: string | undefined, start: Start, walk: Walk): ReadonlyArray<string> =>
  [walk.joining.rows.length === 0 ? noRows(rowType) : undefined, STARTS[start], endOf(walk), ...flawsOf(start, walk)].filter(
    (reason) => reason !== undefined
  )

/** What a list that has no limitation was seen to do, which is all that `complete` claims. */
export const basisOf = ({ findings, joining, view }: Walk): string => {
  const ends = `Both ends were seen, and no more rows came in ${LATE_MILLIS / 1000} s.`
  return findings.secondPass === "same" || holdsAll(view, joining.rows)
    ? ends
    : `${ends} The list was read once, so a row that moved meanwhile could be missing.`
}
