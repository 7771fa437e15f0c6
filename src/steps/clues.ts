// What only the screen can say of a step, and saving a flow needs: to tell jobs apart, and to name and follow parameters.
import type { RecordedStep } from "../phone/conversation.ts"
import type { Resolved } from "../phone/target/meaning.ts"
import { centre } from "../screen/geometry.ts"
import { picksOnly } from "../screen/match/durable.ts"
import { isRowItself } from "../screen/match/row-texts.ts"
import { lineAround } from "../screen/screen.ts"
import { caseless } from "../screen/text.ts"
import { closest, isControl } from "../screen/tree/node.ts"
import { nameOf } from "./listing.ts"

const isBackButton = ({ screen, node }: Resolved): boolean =>
  node.type === "Button" &&
  closest(node, ({ type }) => type === "NavigationBar") !== undefined &&
  (node.name === "BackButton" || centre(node.rect).x < screen.layout.viewport.width / 3)

/** A wide button or a link is taken for a row only among a search's results. Elsewhere it is likely to do something. */
const isRow = ({ screen, node }: Resolved, afterSearch: boolean): boolean =>
  screen.layout.place(node).scroller !== undefined &&
  (!isControl(node) || (afterSearch && (isRowItself(screen, node) || node.type === "Link")))

/** Steps that can come between typing a text and choosing from what it found. */
const isLooking = ({ op, args }: RecordedStep): boolean =>
  ["wait", "scroll_find", "swipe", "screenshot"].includes(op) || args.action === "hide_keyboard"

const foundBy = ({ screen, node }: Resolved, typing: RecordedStep | undefined): RecordedStep["found"] => {
  const by = typing?.op === "type_text" ? String(typing.args.text) : ""
  const title = lineAround(screen, node)?.texts[0]?.text ?? node.label
  if (by === "" || (!typing?.inSearch && !caseless(title).startsWith(caseless(by)))) return undefined
  const isOnly = typing?.inSearch && title.includes(by) && picksOnly(screen, { type: node.type, label_contains: by }, node)
  return { by, type: isOnly ? node.type : undefined }
}

export const cluesOf = (
  { op, args }: RecordedStep,
  target: Resolved | undefined,
  earlier: ReadonlyArray<RecordedStep>
): Partial<RecordedStep> => {
  const previous = earlier.findLast((step) => !isLooking(step))
  if (op === "alert") return { pressed: String(args.button), page: previous?.page }
  if (op === "gesture" && args.kind === "back") return { goesBack: true }
  // Typing with no selector goes into the field that was touched last.
  if (target === undefined) return op === "type_text" ? { page: previous?.page, inSearch: previous?.inSearch } : {}
  const { screen, node } = target
  const [called, onRow] = [nameOf(target), isRow(target, previous?.inSearch === true)]
  const isSearch = node.type === "SearchField" || (node.type === "TextField" && /search/i.test(`${called} ${node.name}`))
  return {
    page: `${screen.app} ${screen.title}`,
    called,
    // A row that leads to another page does nothing, even if it is called Archive.
    pressed: op === "tap" && !(onRow && screen.lineOf(node)?.row?.navigates) ? (called ?? node.label) : undefined,
    goesBack: op === "tap" && isBackButton(target),
    isRow: onRow,
    inSearch: isSearch,
    found: onRow && op !== "wait" ? foundBy(target, previous) : undefined
  }
}
