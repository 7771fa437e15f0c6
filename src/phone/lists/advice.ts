// What to do when scrolling did not get there. None of it is to make the same call on the same screen.
import type { Recovery } from "../../core/shapes.ts"
import type { Selector } from "../../screen/match/match.ts"
import { LIES, OPPOSITE } from "../../screen/motion.ts"
import { isUnreadable, type Screen, showsNothing, SPRINGBOARD } from "../../screen/screen.ts"
import { pastCover } from "../target/way-on.ts"
import type { GaveUp } from "./search.ts"

const advice = (next_step: string, next_tool?: string, next_arguments?: Recovery["next_arguments"]): Recovery => ({
  ...(next_tool !== undefined && { next_tool }),
  ...(next_arguments !== undefined && { next_arguments }),
  next_step,
  replay_action: false
})

const pictured = (use: Recovery["use"], recovery: Recovery): Recovery => ({ use, visual_check_required: true, ...recovery })

export const HIDE_KEYBOARD = advice("Hide the keyboard first.", "pua_device", { action: "hide_keyboard" })
export const OTHER_REGION = pictured("screenshot", advice("Give a region that is clear of the bars."))

/** The way past the alert, sheet or popover that is showing. */
export const pastModal = (screen: Screen): Recovery => ({ ...pastCover(screen, {}, "Popover", undefined), replay_action: false })

/** The advice for a search that ended on `screen` without its target. */
export const adviceAfter = (selector: Selector, { miss, stop, direction, hasMoreBehind }: GaveUp, screen: Screen): Recovery => {
  const searching = (next_step: string, way = direction): Recovery =>
    pictured("coordinates", advice(next_step, "pua_scroll_find", { selector, direction: way, through_list: true }))
  const { modals, keyboard } = screen.layout
  if (screen.systemAlert !== undefined || (stop === "no_list" && modals.length > 0)) return pastModal(screen)
  if (showsNothing(screen) || (isUnreadable(screen) && stop === "end_of_list"))
    return pictured("coordinates", advice("Work from the screenshot, with pua_swipe and pua_tap."))
  if (stop === "one_swipe" || stop === "max_swipes")
    return searching(`Search the rest of the list, which lies ${LIES[direction]}.`)
  if (stop === "time_budget") return searching("Go on from where the list is now.")
  if (miss._tag === "Absent" && hasMoreBehind)
    return searching(`Search the part of the list that lies ${LIES[OPPOSITE[direction]]}.`, OPPOSITE[direction])
  if (keyboard !== undefined && miss._tag !== "Absent") return HIDE_KEYBOARD
  const name = selector.label ?? selector.name
  if (screen.app === SPRINGBOARD && name !== undefined)
    return pictured("coordinates", advice("If it is an app, open it by its name.", "pua_launch_app", { name, observe: "diff" }))
  if (miss._tag === "Absent")
    return pictured(
      "coordinates",
      advice("Searching again will not find it. Choose from nearest or the outline, or open another page.")
    )
  return pictured("screenshot", advice("Scrolling does not bring it into reach. Close what covers it, or open what holds it."))
}
