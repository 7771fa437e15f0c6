import { unicodeEscape } from "../../screen/text.ts"
import type { Hold } from "../../store/files.ts"

/** Quoted and on one line, so that a page's text cannot pass itself off as part of the question, or reorder it. */
const quoted = (text: string): string => JSON.stringify(text).replace(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu, unicodeEscape)

/** The control, or the change, and its app. Any app can give itself any name, so the bundle id goes with it. */
export const describeTouch = ({ label, app, app_name, details }: Hold): string =>
  details !== undefined
    ? `${label} ${quoted(app).slice(1, -1)}`
    : `${quoted(label)} in ${app_name === undefined ? quoted(app) : `${quoted(app_name)} (${quoted(app).slice(1, -1)})`}`

/** The page's title, and its lines that say how much and to whom. */
export const describePage = ({ title, amounts = [], payee = [], details }: Hold): ReadonlyArray<string> => {
  if (details !== undefined) return details.map((line) => `  ${quoted(line)}`)
  const lines = [...new Set([title ?? [], amounts, payee].flat())].map((line) => `  ${quoted(line)}`)
  return lines.length === 0 ? [] : ["The page says:", ...lines]
}

/** What the owner is asked, at a terminal or in a host's prompt. */
export const questionAbout = (hold: Hold): string =>
  [
    `The agent wants to ${hold.details ? "" : "touch "}${describeTouch(hold)}. This may not be undone.`,
    ...describePage(hold)
  ].join("\n")
