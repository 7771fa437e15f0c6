// A picture costs a model far more than an outline, so one comes unasked only where the outline cannot show the way on.
import { type Json, objectIn } from "./fields.ts"

export const asksForPicture = ({ mode, observe, screenshot }: Json): boolean =>
  screenshot === true || [mode, observe].some((what) => what === "screenshot" || what === "both")

/** A target that is covered or cannot be vouched for, and a scroll that did not move. Those with spaces are WebDriverAgent's. */
const BEYOND_AN_OUTLINE: ReadonlyArray<unknown> = [
  "screen_unreadable",
  "occluded_target",
  "unconfirmed_target",
  "element not interactable",
  "element click intercepted",
  "no_scroll_progress"
]

export const hasOutline = ({ outline, diff, unreadable }: Json): boolean => (outline ?? diff) !== undefined && unreadable !== true

/** Whether the picture that came unasked with a result is needed. `error` is empty for a success. */
export const needsPicture = (tool: string, result: Json, error: Json, observation: Json): boolean => {
  if (observation.unreadable === true || error.uncertain === true || BEYOND_AN_OUTLINE.includes(error.code)) return true
  const { next_tool, end_of_list_proven } = objectIn(error.recovery ?? result.recovery)
  if (error.code !== undefined) return !hasOutline(observation) && next_tool === undefined
  if (tool === "pua_collect_list") return end_of_list_proven === false
  // Any other success has one only where the tree told too little, and no text could be read in the picture.
  return tool !== "pua_ready" && tool !== "pua_flow"
}
