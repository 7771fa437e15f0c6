import type { BlockedScrollRegion, ModalRequiresRegion } from "../../core/errors.ts"
import type { List } from "../../screen/lists/list.ts"
import { defaultRegion } from "../../screen/lists/stroke.ts"
import { goesOn } from "../../screen/lists/travel.ts"
import type { Screen } from "../../screen/screen.ts"
import { modalInTheWay } from "./scroll.ts"

/** The reason not to drag a list. One in a sheet may be dragged if it scrolls: otherwise the finger presses where it lifts. */
export const modalOverList = (screen: Screen, list: List | undefined): ModalRequiresRegion | BlockedScrollRegion | undefined => {
  const error = modalInTheWay(screen, defaultRegion(screen.layout.viewport), false)
  if (error === undefined || list?.scroller === undefined || screen.layout.modals.some(({ type }) => type === "Alert"))
    return error
  const scrolls = goesOn(screen, list, "up") || goesOn(screen, list, "down")
  return scrolls && modalInTheWay(screen, list.open, true) === undefined ? undefined : error
}
