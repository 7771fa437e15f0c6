// The call that gets a caller past a target that is covered or out of sight.
import { ADVICE, type Advice, ANSWER_ALERT } from "../../core/advice.ts"
import { PINNED } from "../../screen/cover/pinned.ts"
import { closesPopover } from "../../screen/cover/system.ts"
import { intersect, padded } from "../../screen/geometry.ts"
import { linesIn, pageList } from "../../screen/lists/list.ts"
import { goesOn } from "../../screen/lists/travel.ts"
import type { Selector } from "../../screen/match/match.ts"
import type { Screen } from "../../screen/screen.ts"
import type { ScreenNode } from "../../screen/tree/node.ts"
import { LIST_EDGE } from "../../screen/cover/aim.ts"

export const BANNER = "a notification's banner"
export const VIEW_IN_FRONT = "another view"

const looking = (next_step: string): Advice => ({ use: "screenshot", visual_check_required: true, next_step })

const calling = (next_tool: string, next_arguments: Advice["next_arguments"], next_step: string): Advice => ({
  ...looking(next_step),
  next_tool,
  next_arguments
})

export const scrollingTo = (selector: Selector): Advice => ({
  ...ADVICE.offscreen_target,
  next_tool: "pua_scroll_find",
  next_arguments: { selector, through_list: true }
})

export const hasAlert = ({ systemAlert, layout }: Screen): boolean =>
  systemAlert !== undefined || layout.covers.some(({ kind }) => kind === "Alert" || kind === "Sheet")

/** Whether the page's list goes on, and keeps no far rows in its tree. */
const dropsRows = (screen: Screen): boolean => {
  const list = pageList(screen)
  if (list === undefined || !(goesOn(screen, list, "up") || goesOn(screen, list, "down"))) return false
  const reach = padded(list.frame, list.frame.height / 2)
  return linesIn(screen, list).every(({ node }) => intersect(node.rect, reach) !== undefined)
}

/** `undefined` where nothing on the page says where a missing target could be. */
export const towardsMissing = (screen: Screen, selector: Selector): Advice | undefined => {
  if (selector.ref !== undefined) return undefined
  if (hasAlert(screen)) return ANSWER_ALERT
  const next_step = "Use a ref from the outline if one fits. Otherwise search the list and try again, both in one pua_batch."
  return selector.index === undefined && dropsRows(screen) ? { ...scrollingTo(selector), next_step } : undefined
}

const SCROLLS_CLEAR = ["NavigationBar", "TabBar", "Toolbar", "StatusBar", PINNED, LIST_EDGE]

/** `undefined` where nothing is known of the cover, so that the caller has to look. */
export const pastCover = (
  screen: Screen,
  selector: Selector,
  cover: string | undefined,
  node: ScreenNode | undefined
): Advice | undefined => {
  if (hasAlert(screen)) return ANSWER_ALERT
  if (cover === undefined) return undefined
  if (cover === "Keyboard")
    return calling("pua_device", { action: "hide_keyboard" }, "Hide the keyboard, then try again. One pua_batch can do both.")
  if (cover === BANNER) return { ...looking("The banner goes by itself. Wait, then try again."), retry_after_seconds: 5 }
  const outside = cover === "Popover" ? screen.tree.nodes.find(closesPopover) : undefined
  if (outside !== undefined)
    return calling(
      "pua_tap",
      { selector: { name: outside.name } },
      "Close the popover, then try again. One pua_batch can do both."
    )
  return node !== undefined && screen.layout.place(node).scroller !== undefined && SCROLLS_CLEAR.includes(cover)
    ? scrollingTo(selector)
    : looking("Deal with what is in front, or close it, then try again. A tap at the target's place would go to that instead.")
}
