import type { PageState } from "../protocol.ts"
import { act } from "./act.ts"
import { noteShift, onPress, part, REACTION_MILLIS, setEnabled, setText } from "./dom.ts"
import { showHolds } from "./holds.ts"
import { focusScreen, watchKeys } from "./input/keys.ts"
import { allSent, postHome } from "./input/outbox.ts"
import { watchPointer } from "./input/pointer.ts"
import { showNews, showObstacle } from "./notice.ts"
import { inOwnersWords } from "./problems.ts"
import { keepPolling, type Known, known, linked } from "./server.ts"
import { badgeFor, CONNECTING, isTakenOver, needsOwner } from "./status.ts"
import { showSteps } from "./steps.ts"

const TITLE = document.title

const offersResume = ({ state }: Known): boolean => state?.paused === true && state.pause_reason !== "device_locked"

const showCover = ({ state, cover }: Known): void => {
  document.body.toggleAttribute("data-showing", cover === undefined)
  part("take-over").hidden = !(cover?.kind === "paused" && state?.by_person)
  if (cover === undefined) return
  part("cover").dataset.kind = cover.kind
  setText(part("cover-title"), cover.title)
  setText(part("cover-text"), cover.text)
}

const showButtons = (now: Known): void => {
  const { state, cover } = now
  const isUsable = state !== undefined && (!state.paused || isTakenOver(state))
  setText(part("pause-label"), offersResume(now) ? "Resume" : "Pause")
  part("pause").classList.toggle("primary", offersResume(now))
  setEnabled(part("pause"), state !== undefined)
  setEnabled(part("home"), isUsable)
  setEnabled(part("save"), cover === undefined)
  // Refresh also lifts an agent's pause, which nobody would expect, so it is disabled during one.
  setEnabled(part("refresh"), isUsable || cover?.kind === "locked")
}

const showReservation = (reserved: PageState["reserved"]): void => {
  part("reserved").hidden = reserved === null
  if (reserved === null) return
  const until = new Date(reserved.until).toLocaleTimeString([], { timeStyle: "short" })
  setText(part("reserved"), `Reserved by ${reserved.by} until ${until}`)
}

const render = (now: Known, before: Known = {}): void => {
  const { state, cover } = now
  const [kind, words] = badgeFor(state, cover)
  document.body.dataset.state = kind
  document.body.toggleAttribute("data-yours", isTakenOver(state))
  document.title = needsOwner(state) ? `● Waiting for you · ${TITLE}` : TITLE
  setText(part("status"), words)
  showCover(now)
  showButtons(now)
  showHolds(state)
  // A cover says for itself what is wrong, and a change of the pause ends what the last notice was about.
  if (cover?.kind !== before.cover?.kind || state?.paused !== before.state?.paused) showObstacle("")
  if (state?.note !== before.state?.note) showNews(state?.note ?? "")
  if (state === undefined) return
  setText(part("model"), state.device.model)
  showReservation(state.reserved)
  showSteps(state)
}

let pressedAt = Number.NEGATIVE_INFINITY

/** The second click of a double click would undo the first. What the owner has typed arrives before the agent comes back. */
const togglePause = async ({ detail, timeStamp }: MouseEvent): Promise<void> => {
  if (detail > 1 || timeStamp - pressedAt < REACTION_MILLIS / 2) return
  pressedAt = timeStamp
  if (offersResume(known())) await allSent().then(() => act({ action: "resume" }))
  else await act({ action: "pause" })
}

const takeOver = async (): Promise<void> => {
  noteShift()
  if (await act({ action: "pause" })) focusScreen()
}

const save = async (): Promise<void> => {
  const { frame } = known()
  if (frame === undefined) return
  const name = `iphone-${new Date().toISOString().replace(/[-:]|\..*/g, "")}.jpg`
  if (await (await linked).download(name, frame).catch(() => false)) showNews(`Downloading ${name}.`)
  else if (await act({ action: "screenshot" })) showNews("Copied the picture to the clipboard.")
}

const refresh = async (): Promise<void> => {
  if ((await act({ action: "refresh" }))?.service_ready === false)
    showObstacle(inOwnersWords({ code: "pua_unreachable", message: "" }))
}

watchPointer()
watchKeys()
onPress(part("pause"), togglePause)
onPress(part("take-over"), takeOver)
onPress(part("home"), postHome)
onPress(part("save"), save)
onPress(part("refresh"), refresh)
render({ cover: CONNECTING })
void keepPolling(render)
