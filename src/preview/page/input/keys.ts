import type { Point } from "../../../screen/geometry.ts"
import { byId, part } from "../dom.ts"
import { aimPoint, forgetControl, isAiming, moveAim, nudge, stopAiming } from "./aim.ts"
import { postText, postTouch } from "./outbox.ts"
import { MIDDLE, type Stroke, swipe } from "./stroke.ts"

/** Unseen, and always empty. Only a real field gets text from an input method, or a letter from a dead key. */
const field = byId("typing", HTMLInputElement)

const SWIPE_SHARE = 0.4

const ARROWS: Readonly<Record<string, Point>> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 }
}

let earlier: Promise<unknown> = Promise.resolve()

/** Aiming may have to ask the phone, and the keys that follow must not overtake it. */
const inOrder = (handle: () => unknown): void => void (earlier = earlier.then(handle).catch(reportError))

const type = (text: string): void =>
  inOrder(() => {
    stopAiming()
    postText(text)
  })

const touch = (stroke: Stroke): void => {
  postTouch(stroke)
  forgetControl()
}

const onArrow = (arrow: Point, { shiftKey, altKey, repeat }: KeyboardEvent): unknown => {
  if (!shiftKey) return altKey ? nudge(arrow) : moveAim(arrow)
  const fromAim = swipe(aimPoint(), arrow.x * SWIPE_SHARE, arrow.y * SWIPE_SHARE)
  const stroke = (isAiming() && fromAim) || swipe(MIDDLE, arrow.x * SWIPE_SHARE, arrow.y * SWIPE_SHARE)
  return repeat || (stroke && touch(stroke))
}

const onEnter = ({ shiftKey, repeat }: KeyboardEvent): void => {
  if (repeat) return
  if (!isAiming()) postText("\n")
  else touch(shiftKey ? { kind: "long_press", from: aimPoint(), seconds: 1 } : { kind: "tap", from: aimPoint() })
}

const onKey = (event: KeyboardEvent): void => {
  if (event.isComposing || event.ctrlKey || event.metaKey) return
  const arrow = ARROWS[event.key]
  if (arrow !== undefined) inOrder(() => onArrow(arrow, event))
  else if (event.key === "Enter") inOrder(() => onEnter(event))
  else if (event.key === "Backspace") type("\b")
  else if (event.key === "Escape") inOrder(stopAiming)
  else return
  event.preventDefault()
}

const takeText = (): void => {
  if (field.value !== "") type(field.value)
  field.value = ""
}

/** A copied line often ends in a line break, which would submit the form. */
const onPaste = (event: ClipboardEvent): void => {
  event.preventDefault()
  const text = (event.clipboardData?.getData("text/plain") ?? "").replace(/\r\n?/g, "\n").replace(/\n+$/, "")
  if (text !== "") type(text)
}

export const focusScreen = (): void => field.focus({ preventScroll: true })

export const watchKeys = (): void => {
  field.addEventListener("keydown", onKey)
  field.addEventListener("input", (event) => (event instanceof InputEvent && event.isComposing) || takeText())
  field.addEventListener("compositionend", takeText)
  field.addEventListener("paste", onPaste)
  field.addEventListener("blur", () => inOrder(stopAiming))
  // The press itself would move the focus to the body.
  part("screen").addEventListener("mousedown", (event) => event.preventDefault())
  part("screen").addEventListener("pointerdown", ({ pointerType }) => {
    stopAiming()
    // On a touch screen, the focus would raise that device's own keyboard at every tap.
    if (pointerType !== "touch") focusScreen()
  })
}
