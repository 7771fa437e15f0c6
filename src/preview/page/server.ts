// What the page knows of the server, kept current by polling.
import type { Frame, PageState, Problem } from "../protocol.ts"
import { delay } from "./dom.ts"
import { type Link, openLink } from "./link.ts"
import { drawFrame, erasePicture, markTouch } from "./picture.ts"
import { inOwnersWords } from "./problems.ts"
import { CONNECTING, type Cover, coverFor, demoEnded, NO_SERVER } from "./status.ts"

/** A host relays every poll, so it is asked less often than our own server. */
const POLL_MILLIS = document.body.dataset.host === "app" ? 250 : 80
const IDLE_POLL_MILLIS = 500
const MARK_MILLIS = 2000
/** The capture starts afresh when the owner takes over or hands back. The picture stays for this long, so as not to flicker. */
const BRIDGE_MILLIS = 1500

export interface Known {
  readonly state?: PageState | undefined
  readonly cover?: Cover | undefined
  /** The frame on show. There is none while the picture is covered. */
  readonly frame?: Frame | undefined
  /** When the phone last showed that frame, by `performance.now()`. */
  readonly seenAt?: number
}

let closed = false
export const linked: Promise<Link> = openLink(() => (closed = true))

let latest: Known = { cover: CONNECTING }
let lastEventId = 0
let lastNote: string | undefined
let wake = (): void => {}

export const known = (): Known => latest

export const pollNow = (): void => wake()

export const isFailure = (reply: unknown): reply is { readonly error: Problem & { readonly uncertain?: boolean } } =>
  typeof reply === "object" && reply !== null && "error" in reply

const poll = async (): Promise<Known> => {
  const [link, askedAt, { hidden }] = [await linked, performance.now(), document]
  const reply = await link.call("pua_screen_frame", { after_seq: latest.frame?.seq ?? 0, last_event_id: lastEventId, hidden })
  if (isFailure(reply)) return { cover: { ...NO_SERVER, text: inOwnersWords(reply.error) } }
  const state = reply as PageState
  // Another server counts its frames afresh, and has another key.
  const isSameServer = state.stream_id === latest.state?.stream_id
  if (!isSameServer && !state.by_person) link.renewKey?.().catch(() => {})
  lastEventId = state.events.at(-1)?.id ?? lastEventId
  lastNote = state.note
  const cover = coverFor(state)
  if (cover === CONNECTING && isSameServer && askedAt - (latest.seenAt ?? -Infinity) < BRIDGE_MILLIS) return { ...latest, state }
  const frame = state.frame ?? (isSameServer ? latest.frame : undefined)
  if (cover !== undefined || frame === undefined) return { state, cover: cover ?? CONNECTING }
  if (state.frame !== null) await drawFrame(state.frame)
  state.events.filter(({ at }) => state.server_time - at < MARK_MILLIS).forEach(markTouch)
  return { state, frame, seenAt: askedAt - (state.frame_age_ms ?? 0) }
}

/** A hidden page goes on polling, for no frames, so that its title can tell of a hold. */
export const keepPolling = async (onChange: (now: Known, before: Known) => void): Promise<void> => {
  document.addEventListener("visibilitychange", pollNow)
  for (;;) {
    if (closed) return
    const [before, startedAt] = [latest, performance.now()]
    const woken = new Promise<void>((resolve) => (wake = resolve))
    latest = await poll().catch(() => ({ cover: document.body.dataset.host === "demo" ? demoEnded(lastNote) : NO_SERVER }))
    if (latest.frame === undefined) erasePicture()
    onChange(latest, before)
    const isLive = !document.hidden && (latest.cover ?? CONNECTING) === CONNECTING
    await Promise.race([woken, delay(startedAt + (isLive ? POLL_MILLIS : IDLE_POLL_MILLIS) - performance.now())])
  }
}
