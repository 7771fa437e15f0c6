import type { PageState } from "../protocol.ts"
import { inOwnersWords } from "./problems.ts"

/** Why there is no picture. */
export interface Cover {
  readonly kind: "connecting" | "paused" | "locked" | "hidden" | "disconnected" | "ended"
  readonly title: string
  readonly text: string
}

/** An older picture may not be what a touch would land on. Less is allowed once the capture has failed. */
const FRESH_MILLIS = { usually: 3000, failing: 1000 }

export const CONNECTING: Cover = { kind: "connecting", title: "Connecting", text: "Waiting for a picture from the phone." }

export const NO_SERVER: Cover = {
  kind: "disconnected",
  title: "Disconnected",
  text: "iphone-use does not answer. If it has ended, start it again and open the new preview."
}

export const demoEnded = (lastWords = ""): Cover => ({
  kind: "ended",
  title: "Demo ended",
  text: `${lastWords} You can close this tab. To use your own iPhone, run iphone-use setup.`.trim()
})

/** The owner has paused the agent, and this page is theirs. */
export const isTakenOver = (state: PageState | undefined): boolean => state?.paused_by === "person" && state.by_person

const pauseCover = ({ pause_reason, paused_by, by_person }: PageState): Cover => {
  if (pause_reason === "device_locked") return { kind: "locked", title: "Locked", text: "Unlock the phone, then press Refresh." }
  if (paused_by === "person") return { kind: "paused", title: "Paused", text: "The owner has the phone, in another preview." }
  const where = by_person ? "Do it on the phone, or take over here." : "Do it on the phone."
  return {
    kind: "paused",
    title: "Paused",
    text: `The agent cannot see the phone while you sign in. ${where} Then press Resume.`
  }
}

export const coverFor = (state: PageState): Cover | undefined => {
  const { problem, frame_age_ms } = state
  if (state.paused && !isTakenOver(state)) return pauseCover(state)
  if (frame_age_ms !== null && frame_age_ms < FRESH_MILLIS[problem === null ? "usually" : "failing"]) return undefined
  if (problem === null) return CONNECTING
  const text = problem.code === "policy_denied" ? "Your policy.json hides this app. Home leaves it." : inOwnersWords(problem)
  return problem.code.startsWith("policy_") || problem.code === "pua_foreground_unavailable"
    ? { kind: "hidden", title: "Hidden by policy", text }
    : { kind: "disconnected", title: "Disconnected", text }
}

/** The agent can do nothing until the owner has answered or signed in. */
export const needsOwner = (state: PageState | undefined): boolean =>
  state !== undefined &&
  !isTakenOver(state) &&
  (state.holds.some(({ approved }) => !approved) || state.pause_reason === "authentication")

export const badgeFor = (state: PageState | undefined, cover: Cover | undefined): readonly [kind: string, words: string] => {
  if (needsOwner(state) && !state?.paused) return ["approval", "Waiting for you"]
  if (cover !== undefined) return [cover.kind, cover.title]
  if (isTakenOver(state)) return ["yours", "Paused"]
  return state?.busy ? ["working", "Working"] : ["live", "Live"]
}
