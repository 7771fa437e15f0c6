import type { PageState, PersonStep, Step, WaitingTouch } from "../protocol.ts"

const PERSON_STEP: PersonStep = "person_"
import { make, onPress, part, setEnabled } from "./dom.ts"

const WORDS: Readonly<Record<string, string>> = {
  ready: "Check the phone",
  observe: "Read the screen",
  launch_app: "Open an app",
  press_button: "Press a button",
  type_text: "Type",
  set_value: "Set",
  scroll_find: "Scroll to",
  collect_list: "Read a list",
  alert: "Check an alert",
  batch: "Several steps",
  home: "Go Home",
  screen_action: "Touch",
  approval_required: "Held",
  no_such_element: "Not found",
  action_uncertain: "Outcome unknown"
}

const inWords = (name: string): string => {
  const bare = name.replace(/^pua_/, "").replace(PERSON_STEP, "")
  return WORDS[bare] ?? bare.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase())
}

const stepRow = ({ tool, target, outcome, at }: Step): HTMLElement =>
  make(
    "li",
    "",
    inWords(tool),
    make("bdi", "", tool.startsWith(PERSON_STEP) ? "by you" : (target ?? "")),
    ...(outcome === "ok" ? [] : [make("span", "outcome", inWords(outcome))]),
    make("time", "", new Date(at).toLocaleTimeString(undefined, { hourCycle: "h23" }))
  )

let shownSteps = ""

export const showSteps = ({ steps, running }: PageState): void => {
  const wanted = JSON.stringify([steps, running])
  if (wanted === shownSteps) return
  shownSteps = wanted
  const now = running === null ? [] : [make("li", "running", `${inWords(running)}…`)]
  part("steps").replaceChildren(...now, ...steps.toReversed().map(stepRow))
}

type Answer = (action: "approve" | "decline", hold: WaitingTouch) => unknown

/** Allow is disabled for this long at first, so that a click meant for what was there before cannot approve. */
const ARMING_MILLIS = 600

const answerButtons = (hold: WaitingTouch, answer: Answer): HTMLElement => {
  const [refuse, allow] = [make("button", "", "Refuse"), make("button", "primary", "Allow once")]
  onPress(refuse, () => answer("decline", hold))
  onPress(allow, () => answer("approve", hold))
  setEnabled(allow, false)
  setTimeout(() => setEnabled(allow, true), ARMING_MILLIS)
  return make("div", "buttons", refuse, allow)
}

const holdCard = (hold: WaitingTouch, answer: Answer | undefined): HTMLElement =>
  make(
    "div",
    "hold",
    make("h2", "", "Touch “", make("bdi", "", hold.label), "”?"),
    make("p", "", "The agent wants to press this in ", make("bdi", "", hold.app), ". It may not be undone."),
    answer === undefined ? make("p", "", "To answer, run iphone-use approve in a terminal.") : answerButtons(hold, answer)
  )

let shownHolds = ""
let shiftedAt = Number.NEGATIVE_INFINITY

/** In a narrow window a card pushes the phone down, and a click just afterwards was aimed at something else. */
export const hasJustShifted = (): boolean => performance.now() - shiftedAt < ARMING_MILLIS

/** Without `answer`, the cards have no buttons, and tell the owner to answer in a terminal. */
export const showHolds = (holds: ReadonlyArray<WaitingTouch>, answer: Answer | undefined): void => {
  const wanted = JSON.stringify([holds, answer === undefined])
  if (wanted === shownHolds) return
  shownHolds = wanted
  const list = part("holds")
  const hadFocus = list.contains(document.activeElement)
  const top = part("stage").offsetTop
  list.replaceChildren(...holds.map((hold) => holdCard(hold, answer)))
  if (part("stage").offsetTop !== top) shiftedAt = performance.now()
  if (hadFocus) (list.querySelector("button") ?? part("pause")).focus()
}

const NOTICE_MILLIS = 8000
let noticeTimer: number | undefined

export const showNotice = (text: string, failed = false): void => {
  const notice = part("notice")
  notice.textContent = text
  notice.classList.toggle("failed", failed)
  clearTimeout(noticeTimer)
  noticeTimer = setTimeout(() => notice.replaceChildren(), NOTICE_MILLIS)
}
