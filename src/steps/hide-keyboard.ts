import * as Effect from "effect/Effect"
import { ADVICE } from "../core/advice.ts"
import { PostconditionFailed } from "../core/errors.ts"
import { touchOn, touchTarget } from "../phone/input/guarded-touch.ts"
import { scrollTouch } from "../phone/input/touch.ts"
import { UNREADABLE } from "../phone/read/observation.ts"
import { ScreenReader } from "../phone/read/reader.ts"
import { bottom, centre, right } from "../screen/geometry.ts"
import { longestDrag, pageList } from "../screen/lists/list.ts"
import { strokeIn } from "../screen/lists/stroke.ts"
import type { Selector } from "../screen/match/match.ts"
import { isUnreadable, type Screen } from "../screen/screen.ts"
import { buttonsIn, type ScreenNode } from "../screen/tree/node.ts"
import { locate } from "./wait.ts"

const HIDE_KEY = /^(hide|dismiss) keyboard$|^隐藏键盘$|^收起键盘$|^キーボードを(隠す|非表示)/i
const DONE = /^(done|完成|完了)$/i
/** The suggestions strip can lie between a toolbar and the keys. */
const SUGGESTIONS_HEIGHT = 60

/** An iPad's hide key, or Done on the bar above the keys. Never a key that says Done: that is Return, and submits. */
const hideButton = ({ layout }: Screen, keyboard: ScreenNode): ScreenNode | undefined => {
  const bars = layout.covers.filter(
    ({ node }) => node.type === "Toolbar" && Math.abs(keyboard.rect.y - bottom(node.rect)) <= SUGGESTIONS_HEIGHT
  )
  return (
    buttonsIn(keyboard).find((node) => HIDE_KEY.test(node.label)) ??
    bars.flatMap(({ node }) => buttonsIn(node)).find((node) => DONE.test(node.label) || HIDE_KEY.test(node.label))
  )
}

/** Dragging down on a page that is a sheet would throw the page away. */
const isSheet = ({ layout }: Screen): boolean =>
  layout.modals.length > 0 || layout.covers.some(({ node }) => node.type === "NavigationBar" && (node.parent?.rect.y ?? 0) > 0)

/** What ends a search: the button beside its field, or the Search key. Either changes the page, so it is offered and not pressed. */
const searchEnd = ({ lines, layout: { keyboard } }: Screen): Selector | undefined => {
  const field = lines.find(({ node }) => node.type === "SearchField")?.node.rect
  if (field === undefined || keyboard === undefined) return undefined
  const [button, another] = lines.filter(
    ({ node: { type, rect } }) =>
      type === "Button" && rect.x >= right(field) && centre(rect).y > field.y && centre(rect).y < bottom(field)
  )
  if (button !== undefined && another === undefined) return { ref: button.ref }
  const key = buttonsIn(keyboard.node).find(({ name }) => name.toLowerCase() === "search")
  return key && { type: "Button", name: key.name }
}

const stillUp = (screen: Screen, message: string): PostconditionFailed => {
  const selector = searchEnd(screen)
  const way =
    selector === undefined
      ? { next_step: "Bring your target above the keyboard with pua_scroll_find, or press the page's own Done or Cancel." }
      : { next_step: "Ending the search puts the keyboard away.", next_tool: "pua_tap", next_arguments: { selector } }
  return new PostconditionFailed(message, { recovery: { ...ADVICE.postcondition_failed, ...way, replay_action: false } })
}

const dismiss = Effect.fnUntraced(function* (screen: Screen, keyboard: ScreenNode) {
  const button = hideButton(screen, keyboard)
  if (button !== undefined) {
    const index = screen.tree.nodes.filter((node) => node.type === "Button" && node.label === button.label).indexOf(button)
    return yield* touchTarget(yield* locate({ type: "Button", label: button.label, index }))
  }
  const list = pageList(screen)
  if (list?.scroller === undefined)
    return yield* stillUp(screen, "This page offers no way to hide the keyboard that is sure not to submit it.")
  const direction = isSheet(screen) ? "up" : "down"
  const { from, to } = strokeIn(screen, list, direction, longestDrag(list, direction) / 2)
  // A keyboard that is dismissed by dragging closes only once the finger is well inside it.
  const end = direction === "down" ? { x: to.x, y: keyboard.rect.y + keyboard.rect.height * 0.75 } : to
  yield* touchOn(screen, scrollTouch({ from, to: end }))
})

/** Hides the keyboard without pressing Return, and gives the screen without it. `sent` is false if there was none. */
export const hideKeyboard = Effect.gen(function* () {
  const before = yield* ScreenReader.settled()
  const { keyboard } = before.screen.layout
  if (keyboard === undefined)
    return isUnreadable(before.screen) ? yield* new PostconditionFailed(UNREADABLE) : { ...before, sent: false }
  yield* dismiss(before.screen, keyboard.node)
  const after = yield* ScreenReader.settled()
  if (after.screen.layout.keyboard === undefined && !isUnreadable(after.screen)) return { ...after, sent: true }
  return yield* stillUp(after.screen, "The keyboard is still up. Nothing was submitted.")
})
