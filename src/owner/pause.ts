import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { Call } from "../core/call.ts"
import { PreviewPaused, type StateUnavailable } from "../core/errors.ts"
import { randomHex } from "../core/ids.ts"
import { approveCommand, Settings } from "../core/settings.ts"
import { PAUSE } from "../store/files.ts"
import { load, type Store, update } from "../store/store.ts"

export interface Pause {
  readonly reason: "device_locked" | "authentication" | "unknown"
  /** A person's pause is a take-over: they see and drive the phone, and only they can end it. */
  readonly by: "tool" | "person"
  readonly id: unknown
}

const pauseIn = (stored: typeof PAUSE.empty): Pause | undefined => {
  const reason =
    stored?.pause_reason === "device_locked" || stored?.pause_reason === "authentication" ? stored.pause_reason : "unknown"
  return stored?.paused ? { reason, by: stored.paused_by === "person" ? "person" : "tool", id: stored.pause_id } : undefined
}

export const currentPause: Effect.Effect<Pause | undefined, never, Store> = Effect.map(load(PAUSE), pauseIn)

type Changed = Effect.Effect<Pause | undefined, StateUnavailable, Store>

/** Gives the pause that is in force afterwards. */
const changePause = (change: (current: Pause | undefined) => Pause | undefined): Changed =>
  update(PAUSE, (stored) => {
    const current = pauseIn(stored)
    const next = change(current)
    const fields = {
      paused: next !== undefined,
      pause_reason: next?.reason ?? null,
      pause_id: next?.id ?? null,
      paused_by: next?.by ?? null
    }
    return Effect.succeed([next, next === current ? stored : fields])
  })

/** Starts a pause, unless one that is harder to lift is already in force. */
export const beginPause = (reason: Pause["reason"], by: Pause["by"]): Changed =>
  changePause((current) =>
    current !== undefined && (current.by === "person" || (reason === "device_locked" && current.reason !== reason))
      ? current
      : { reason, by, id: randomHex(12) }
  )

export const liftPause = (mayLift: (pause: Pause) => boolean): Changed =>
  changePause((current) => (current !== undefined && mayLift(current) ? undefined : current))

export const failAsPaused = (pause: Pause): Effect.Effect<never, PreviewPaused, Settings> =>
  Effect.flatMap(
    Settings,
    (settings) =>
      new PreviewPaused(
        pause.by === "person"
          ? `The owner has paused the phone. Only they can resume: in the preview, or with \`${approveCommand(settings)}\`.`
          : 'The phone is paused while its owner signs in. When they say they are done, call pua_screen {"action":"resume","observe":"diff"}.',
        { pause_reason: pause.reason, paused_by: pause.by }
      )
  )

/** Asked before every request. No pause stops the owner, and the one for a locked phone only blanks the preview. */
export const requireNotPaused: Effect.Effect<void, PreviewPaused, Settings | Store> = Effect.flatMap(currentPause, (pause) =>
  pause === undefined || pause.reason === "device_locked"
    ? Effect.void
    : Effect.flatMap(Effect.serviceOption(Call), (call) =>
        Option.exists(call, ({ byPerson }) => byPerson) ? Effect.void : failAsPaused(pause)
      )
)
