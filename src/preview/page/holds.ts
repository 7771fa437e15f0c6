import type { PageState } from "../protocol.ts"
import { cardFor } from "./card.ts"
import { noteShift, part } from "./dom.ts"

const stageTop = (): number => part("stage").getBoundingClientRect().top

let shown = ""

/** Every card is made anew when any changes, which disarms the buttons that may have moved under the pointer. */
export const showHolds = (state: PageState | undefined): void => {
  const [holds, command] = [state?.holds ?? [], state?.by_person ? undefined : state?.approve_command]
  const wanted = JSON.stringify(holds.map((hold) => [hold, command]))
  if (wanted === shown) return
  shown = wanted
  const [list, top] = [part("holds"), stageTop()]
  const hadFocus = list.contains(document.activeElement)
  list.replaceChildren(...holds.map((hold) => cardFor(hold, command)))
  list.children[holds.findLastIndex(({ approved }) => !approved)]?.scrollIntoView({ block: "nearest" })
  // In a narrow window a card pushes the phone down.
  if (stageTop() !== top) noteShift()
  if (hadFocus) (list.querySelector("button") ?? part("pause")).focus()
}
