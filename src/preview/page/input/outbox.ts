// Sends what the owner does to the phone, one thing at a time and in order. Each arrives, or they are told.
import type { Size } from "../../../screen/geometry.ts"
import { attempt, type Reply } from "../act.ts"
import { delay, hasJustShifted, part } from "../dom.ts"
import { showNews, showObstacle } from "../notice.ts"
import { markTouch, samplePicture } from "../picture.ts"
import { UNCERTAIN } from "../problems.ts"
import { known } from "../server.ts"
import { CONNECTING } from "../status.ts"
import { isSamePlace, type Pixels } from "./likeness.ts"
import { actionFor, scrolls, type Stroke, WHOLE } from "./stroke.ts"

interface AimedTouch {
  readonly kind: "touch"
  readonly stroke: Stroke
  /** The picture that it was aimed at, and when the phone showed that. */
  readonly picture: Pixels
  readonly seenAt: number
}

type Item = AimedTouch | { readonly kind: "text"; text: string } | { readonly kind: "home" }
type Outcome = Reply | "refused" | "uncertain" | "outdated"

/** How long the phone takes to begin showing what an action did, and how much longer a pressed key may stay lit. */
const SHOWING_MILLIS = 350
const PATIENCE_MILLIS = 1500
/** After a loss, keys are dropped until the owner stops typing for this long: the rest of a password could go astray. */
const TYPING_REST_MILLIS = 1500
const TEXT_AT_ONCE = 200

const waiting: Array<Item> = []
let sending: Promise<void> | undefined
let last: { readonly item: Item; readonly endedAt: number } | undefined
let dropsKeysUntil = 0

/** Waits for a picture that shows what the last action did and passes the test. Says whether one came. */
const pictureShows = async (suits: () => boolean): Promise<boolean> => {
  const shownBy = (last?.endedAt ?? -Infinity) + SHOWING_MILLIS
  for (const endAt = performance.now() + SHOWING_MILLIS + PATIENCE_MILLIS; performance.now() < endAt; await delay(40))
    if ((known().seenAt ?? -Infinity) >= shownBy && suits()) return true
  return false
}

/** A touch that was aimed before the last action showed is sent only if the same thing still lies under it. */
const isStillAimed = async ({ stroke, picture, seenAt }: AimedTouch): Promise<boolean> =>
  last === undefined ||
  seenAt >= last.endedAt + SHOWING_MILLIS ||
  (scrolls(stroke) && last.item.kind === "touch" && scrolls(last.item.stroke)) ||
  pictureShows(() => isSamePlace(picture, samplePicture(), stroke.from.y))

const sameShape = (a: Size, b: Size): boolean => Math.abs(a.width / a.height / (b.width / b.height) - 1) < 0.02

const sendTouch = async (touch: AimedTouch): Promise<Outcome> => {
  if (!(await isStillAimed(touch))) return "outdated"
  const remembered = known().state?.viewport
  const sized =
    remembered && sameShape(remembered, touch.picture) ? { viewport: remembered } : await attempt({ action: "viewport" })
  if (typeof sized === "string" || sized.viewport === undefined) return "refused"
  if (sameShape(sized.viewport, touch.picture)) return attempt(actionFor(touch.stroke, sized.viewport))
  showObstacle("The app's window does not match this picture.")
  return "refused"
}

const send = async (item: Item): Promise<Outcome> => {
  if (item.kind === "touch") return sendTouch(item)
  if (item.kind === "home") return attempt({ action: "home" })
  // The field that was clicked needs a moment to take the focus from another.
  if (last?.item.kind === "touch") await delay(last.endedAt + SHOWING_MILLIS - performance.now())
  return attempt({ action: "type", text: item.text })
}

const notSent = (items: ReadonlyArray<Item>): string => {
  const touches = items.filter(({ kind }) => kind !== "text").length
  const what = [
    ...(touches === 0 ? [] : [touches === 1 ? "1 touch" : `${touches} touches`]),
    ...(touches < items.length ? ["what you typed"] : [])
  ]
  return what.length === 0 ? "" : `Not sent: ${what.join(", and ")}.`
}

/** Whatever waits behind a failure counted on it, so it is dropped too. */
const sendAll = async (): Promise<void> => {
  for (let item = waiting.shift(); item !== undefined; item = waiting.shift()) {
    const outcome = await send(item)
    if (outcome !== "outdated" && outcome !== "refused") last = { item, endedAt: performance.now() }
    if (typeof outcome !== "string") continue
    const behind = waiting.splice(0)
    dropsKeysUntil = performance.now() + TYPING_REST_MILLIS
    const why = { uncertain: UNCERTAIN, outdated: "The screen changed while you clicked.", refused: "" }[outcome]
    showNews(`${why} ${notSent(outcome === "uncertain" ? behind : [item, ...behind])}`.trim())
  }
}

const post = (item: Item): void => {
  waiting.push(item)
  part("screen").ariaBusy = "true"
  sending ??= sendAll().finally(() => {
    sending = undefined
    part("screen").ariaBusy = "false"
  })
}

/** Resolves when everything so far has been sent or dropped. */
export const allSent = (): Promise<void> => sending ?? Promise.resolve()

export const postTouch = (stroke: Stroke): void => {
  const { seenAt } = known()
  if (seenAt === undefined) return
  if (hasJustShifted()) {
    dropsKeysUntil = performance.now() + TYPING_REST_MILLIS
    return showNews("The page had just moved, so that touch was not sent.")
  }
  dropsKeysUntil = 0
  markTouch({ ...stroke, viewport: WHOLE })
  post({ kind: "touch", stroke, picture: samplePicture(), seenAt })
}

export const postHome = (): void => post({ kind: "home" })

/** Keys that are pressed while the phone is busy go together. Return ends such a run, since it may lead to another page. */
export const postText = (text: string): void => {
  // The picture takes a moment to come back when the owner returns from another tab, perhaps with a password to paste.
  const isCovered = (known().cover ?? CONNECTING) !== CONNECTING
  if (isCovered || performance.now() < dropsKeysUntil) {
    dropsKeysUntil = performance.now() + TYPING_REST_MILLIS
    return showNews("What you typed was not sent. Click the field, and type it again.")
  }
  const [tail, characters] = [waiting.at(-1), Array.from(text)]
  if (tail?.kind === "text" && !tail.text.endsWith("\n") && tail.text.length + text.length <= TEXT_AT_ONCE) tail.text += text
  else while (characters.length > 0) post({ kind: "text", text: characters.splice(0, TEXT_AT_ONCE).join("") })
}
