import type { Point, Size } from "../../screen/geometry.ts"
import type { Action, Frame, PageState, Problem, WaitingTouch } from "../protocol.ts"
import { onPress, part, setEnabled, setText } from "./dom.ts"
import { clamp, type Stroke, watchInput } from "./input.ts"
import { type Link, openLink } from "./link.ts"
import { hasJustShifted, showHolds, showNotice, showSteps } from "./panel.ts"
import { drawFrame, erasePicture, markTouch } from "./picture.ts"
import { badgeFor, CONNECTING, type Cover, coverFor, NO_SERVER } from "./status.ts"

/** A host relays every poll, so it is asked less often than our own server. */
const POLL_MILLIS = document.body.dataset.host === "app" ? 250 : 80
const IDLE_POLL_MILLIS = 1000
const MARK_MILLIS = 2000

const PLAINLY: Readonly<Record<string, string>> = {
  device_busy: "The agent is using the phone, so nothing was sent. Try again in a moment.",
  observation_required: "The outcome of an earlier action is unknown. Touches wait until the agent has read the screen."
}

let closed = false
const linked: Promise<Link> = openLink(() => (closed = true))

let state: PageState | undefined
/** The frame on show. There is none while the picture is covered. */
let frame: Frame | undefined
let lastEventId = 0
let wake = (): void => {}

const isFailure = (reply: unknown): reply is { readonly error: Problem } =>
  typeof reply === "object" && reply !== null && "error" in reply

/** Gives the reply, or shows why there is none. Nothing is ever sent again. */
const act = async (action: Action): Promise<{ readonly viewport?: Size; readonly service_ready?: boolean } | undefined> => {
  showNotice("")
  const reply = await (await linked).call("pua_screen_action", action).catch(() => undefined)
  wake()
  if (isFailure(reply)) showNotice(PLAINLY[reply.error.code] ?? reply.error.message, true)
  else if (typeof reply === "object" && reply !== null) return reply
  else showNotice("There was no answer. Look at the phone before you try again.", true)
  return undefined
}

const answer = async (action: "approve" | "decline", { id }: WaitingTouch): Promise<void> => {
  if (await act({ action, hold: id })) showNotice(action === "approve" ? "Allowed once. Tell the agent to go on." : "Refused.")
}

const render = (cover: Cover | undefined): void => {
  const [kind, words] = badgeFor(state, cover)
  document.body.dataset.state = kind
  document.body.toggleAttribute("data-showing", cover === undefined)
  setText(part("status"), words)
  if (cover !== undefined) {
    frame = undefined
    erasePicture()
    part("cover").dataset.kind = cover.kind
    setText(part("cover-title"), cover.title)
    setText(part("cover-text"), cover.text)
  }
  const paused = cover?.kind === "paused"
  setText(part("pause-label"), paused ? "Resume" : "Pause")
  part("pause").classList.toggle("primary", paused)
  setEnabled(part("pause"), state !== undefined)
  setEnabled(part("home"), state?.paused === false)
  setEnabled(part("save"), cover === undefined)
  // Refresh also lifts a pause, which nobody would expect, so it is disabled during one.
  setEnabled(part("refresh"), state !== undefined && !paused)
  showHolds(state?.holds ?? [], state?.by_person ? answer : undefined)
  if (state === undefined) return
  setText(part("model"), state.device.model)
  showSteps(state)
}

const poll = async (): Promise<Cover | undefined> => {
  const reply = await (await linked).call("pua_screen_frame", { after_seq: frame?.seq ?? 0, last_event_id: lastEventId })
  if (isFailure(reply)) {
    state = undefined
    return { ...NO_SERVER, text: reply.error.message }
  }
  const next = reply as PageState
  // Another server counts its frames afresh.
  if (next.stream_id !== state?.stream_id) {
    frame = undefined
    if (!next.by_person) (await linked).renewKey?.().catch(() => {})
  }
  state = next
  lastEventId = next.events.at(-1)?.id ?? lastEventId
  const cover = coverFor(next)
  if (cover !== undefined) return cover
  if (next.frame !== null) await drawFrame(next.frame)
  frame = next.frame ?? frame
  next.events.filter(({ at }) => next.server_time - at < MARK_MILLIS).forEach(markTouch)
  return frame === undefined ? CONNECTING : undefined
}

const keepPolling = async (): Promise<void> => {
  for (;;) {
    if (closed) return
    const startedAt = performance.now()
    const woken = new Promise<void>((resolve) => (wake = resolve))
    const cover = document.hidden
      ? CONNECTING
      : await poll().catch(() => {
          state = undefined
          return NO_SERVER
        })
    render(cover)
    const gap = cover === undefined || cover === CONNECTING ? POLL_MILLIS : IDLE_POLL_MILLIS
    await Promise.race([woken, new Promise((resolve) => setTimeout(resolve, startedAt + gap - performance.now()))])
  }
}

const sameShape = (a: Size, b: Size): boolean => Math.abs(a.width / a.height / (b.width / b.height) - 1) < 0.02

const sendStroke = async ({ from, to, seconds = 0.3 }: Stroke, aimedAt: Frame): Promise<unknown> => {
  const known = state?.viewport
  const size = known && sameShape(known, aimedAt) ? known : (await act({ action: "viewport" }))?.viewport
  if (size === undefined) return undefined
  if (!sameShape(size, aimedAt)) return showNotice("The app's window does not match this picture, so nothing was touched.", true)
  const { width, height } = size
  const inPoints = ({ x, y }: Point): Point => ({
    x: Math.min(width - 1, Math.round(x * width)),
    y: Math.min(height - 1, Math.round(y * height))
  })
  const start = { ...inPoints(from), width, height }
  if (to === undefined) return act({ action: "tap", ...start })
  const end = inPoints(to)
  return act({ action: "drag", ...start, to_x: end.x, to_y: end.y, duration: clamp(seconds, 0.05, 1) })
}

/** A second touch is dropped, not queued: it was aimed at a screen that the first is about to change. */
const touch = async (stroke: Stroke): Promise<void> => {
  if (frame === undefined) return
  if (hasJustShifted()) return showNotice("The page had just moved, so that touch was not sent.")
  const screen = part("screen")
  if (screen.ariaBusy === "true") return showNotice("The last touch is still on its way, so this one was not sent.")
  screen.ariaBusy = "true"
  await sendStroke(stroke, frame).finally(() => (screen.ariaBusy = "false"))
}

const save = async (): Promise<void> => {
  if (frame === undefined) return
  const name = `iphone-${new Date().toISOString().replace(/[-:]|\..*/g, "")}.jpg`
  if (await (await linked).download(name, frame).catch(() => false)) showNotice(`Downloading ${name}.`)
  else if (await act({ action: "screenshot" })) showNotice("Copied the picture to the clipboard.")
}

const refresh = async (): Promise<void> => {
  if ((await act({ action: "refresh" }))?.service_ready === false) showNotice("WebDriverAgent does not answer.", true)
}

watchInput(touch)
onPress(part("pause"), () => act({ action: part("pause").classList.contains("primary") ? "resume" : "pause" }))
onPress(part("home"), () => act({ action: "home" }))
onPress(part("save"), save)
onPress(part("refresh"), refresh)
render(CONNECTING)
void keepPolling()
