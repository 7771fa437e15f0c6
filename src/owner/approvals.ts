// The life of a hold: it waits, the owner answers, and the agent's next try uses the answer up.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { join } from "node:path"
import { Redaction } from "../core/call.ts"
import { ApprovalRequired, type StateUnavailable } from "../core/errors.ts"
import { randomHex } from "../core/ids.ts"
import { logged, loggedOr } from "../core/log.ts"
import { approveCommand, Settings } from "../core/settings.ts"
import { contains, type Point, sameRect } from "../screen/geometry.ts"
import { type Hold, HOLD_MILLIS, HOLDS, PATHS } from "../store/files.ts"
import { load, Store, update } from "../store/store.ts"
import { noteAnswer } from "./activity.ts"
import { audit, type HoldEvent } from "./audit.ts"

export const APPROVED_SECONDS = 120
const MAX_HOLDS = 8

/** A control that waits for the owner, with what they are shown of its page. */
export type HeldControl = Omit<Hold, "id" | "approved" | "ended" | "expires_at">

/** The places where a person answers. No tool argument leads to any of them. */
export type AnsweredVia = "elicitation" | "preview" | "terminal"

type Holds = ReadonlyArray<Hold>

const unexpired = (all: Holds): Effect.Effect<Holds> =>
  Effect.map(Clock.currentTimeMillis, (now) => all.filter((hold) => hold.expires_at > now))

const isLive = ({ ended }: Hold): boolean => ended === undefined

const keptHolds: Effect.Effect<Holds, never, Store> = Effect.flatMap(load(HOLDS), unexpired)

/** The touches that wait for a person, or are approved and not yet made, oldest first. */
export const liveHolds: Effect.Effect<Holds, never, Store> = Effect.map(keptHolds, (holds) => holds.filter(isLive))

export const waitingHolds: Effect.Effect<Holds, never, Store> = Effect.map(liveHolds, (holds) =>
  holds.filter((hold) => !hold.approved)
)

const pictureFile = ({ id }: Hold): string => join(PATHS.holdPictures, `${encodeURIComponent(id)}.jpg`)

/** The screen as it was when a live hold was made, as a JPEG, if one could be taken. */
export const pictureOfHold = Effect.fnUntraced(function* (id: string) {
  const hold = (yield* liveHolds).find((each) => each.id === id)
  return hold && (yield* loggedOr("read a hold's picture", undefined)((yield* Store).readBytes(pictureFile(hold))))
})

/** Changes the holds under their lock, and deletes the pictures of those that are over. */
const changeHolds = <A, E, R>(change: (holds: Holds, now: number) => Effect.Effect<readonly [A, Holds], E, R>) =>
  update(HOLDS, (all) =>
    Effect.gen(function* () {
      const [answer, holds] = yield* change(yield* unexpired(all), yield* Clock.currentTimeMillis)
      const store = yield* Store
      for (const before of all.filter(({ id }) => !holds.some((hold) => hold.id === id && isLive(hold))))
        yield* logged("delete a hold's picture")(store.remove(pictureFile(before)))
      return [answer, holds] as const
    })
  )

const record = (event: HoldEvent, { id, app, label }: Hold, via?: AnsweredVia) =>
  Effect.zipRight(
    audit({ event, hold: id, app, label, via }),
    event === "held" || event === "approval_used" ? Effect.void : noteAnswer(id, event)
  )

/** What is kept of a hold that is over: enough to know the agent's next try, and nothing that the page said. */
const endedAs = (ended: Hold["ended"], { id, app, label, control, page, details }: Hold, now: number): Hold => ({
  id,
  app,
  label,
  control,
  page,
  details: details && [],
  approved: false,
  ended,
  expires_at: now + HOLD_MILLIS
})

/** The advice for an agent whose touch the owner has said no to. */
export const REFUSED = {
  next_step:
    "Do not try it again, by any means. Only if the owner has since asked for it, repeat the call, which asks them anew.",
  replay_action: false
} as const

const wasTurnedDown = ({ ended }: Hold): boolean => ended === "refused" || ended === "withdrawn"

const nameOf = ({ label, app, details }: Hold): string =>
  details === undefined ? `touch on ${JSON.stringify(label)}` : `request to ${label} ${app}`

/** Earlier steps of the same call may have been sent, so it says what was not. */
const notSent = ({ details }: Hold): string => `This ${details === undefined ? "touch" : "request"} was not sent.`

export const refusalOf = (hold: Hold): string =>
  `The owner ${hold.ended === "withdrawn" ? "withdrew their approval of" : "refused"} the ${nameOf(hold)}. ${notSent(hold)}`

const refusal = (hold: Hold): ApprovalRequired =>
  new ApprovalRequired(refusalOf(hold), {
    hold: { id: hold.id, app: hold.app, label: hold.label },
    approved: false,
    recovery: REFUSED
  })

const whyAskedAgain = (earlier: Hold | undefined): string =>
  earlier?.ended === "taken_over"
    ? " The owner has used the phone since they were asked, and may have done it themselves. Observe first."
    : earlier?.approved
      ? ` Their approval has lapsed, because the ${earlier.details ? "request" : "page"} is no longer the one that they saw.`
      : ""

const waitingError = (hold: Hold, earlier: Hold | undefined, command: string): ApprovalRequired =>
  new ApprovalRequired(
    `A ${nameOf(hold)} may not be undone, so it waits for the owner. ${notSent(hold)}${whyAskedAgain(earlier)}`,
    {
      hold: { id: hold.id, app: hold.app, label: hold.label },
      recovery: {
        next_step: `Ask the owner to approve it in the preview or with \`${command}\`, then make the same ${hold.details ? "call" : "touch"} again.`,
        replay_action: false
      }
    }
  )

/** Only an unchanged question keeps its id, so that an answer to the old one cannot approve the new. */
const asksTheSame = (hold: Hold, { page, place }: HeldControl): boolean =>
  isLive(hold) &&
  hold.page === page &&
  (hold.place === undefined || place === undefined || sameRect(hold.place.box, place.box, 1))

/** Uses up the owner's answer about this control on this page, and fails unless it was yes. Without one, it asks them. */
export const spendApproval = Effect.fnUntraced(function* <R = never>(
  given: HeldControl,
  takePicture: Effect.Effect<Uint8Array | undefined, never, R> = Effect.succeed(undefined)
) {
  const [{ mask }, store] = [yield* Redaction, yield* Store]
  const held: HeldControl = { ...mask(given), app: given.app, control: given.control, page: given.page }
  const isSame = (hold: Hold): boolean => hold.app === held.app && hold.label === held.label && hold.control === held.control
  const answers = (hold: Hold): boolean => isSame(hold) && hold.page === held.page && (hold.approved || wasTurnedDown(hold))
  // Taken before the holds are locked, since it can take seconds.
  const picture = (yield* keptHolds).some(answers) ? undefined : yield* takePicture
  const command = approveCommand(yield* Settings)
  const error = yield* changeHolds((holds, now) =>
    Effect.gen(function* () {
      const earlier = holds.find(isSame)
      const others = holds.filter((hold) => hold !== earlier)
      if (earlier !== undefined && answers(earlier))
        return [
          earlier.approved ? yield* Effect.as(record("approval_used", earlier), undefined) : refusal(earlier),
          others
        ] as const
      if (earlier?.approved) yield* record("lapsed", earlier)
      const id = earlier !== undefined && asksTheSame(earlier, held) ? earlier.id : randomHex(12)
      const waiting: Hold = { id, ...held, approved: false, expires_at: now + HOLD_MILLIS }
      yield* record("held", waiting)
      if (picture !== undefined) yield* logged("save a hold's picture")(store.writeBytes(pictureFile(waiting), picture))
      return [waitingError(waiting, earlier, command), [...others, waiting].slice(-MAX_HOLDS)] as const
    })
  )
  if (error !== undefined) return yield* error
})

type Answered = Effect.Effect<boolean, StateUnavailable, Store>

/** Replaces each live hold that `chosen` picks, logs that, and says whether there was any. */
const settle = (
  chosen: (hold: Hold) => boolean,
  next: (hold: Hold, now: number) => Hold,
  event: HoldEvent,
  via?: AnsweredVia
): Answered =>
  changeHolds((holds, now) => {
    const picked = holds.filter((hold) => isLive(hold) && chosen(hold))
    return Effect.as(
      Effect.forEach(picked, (hold) => record(event, hold, via)),
      [picked.length > 0, holds.map((hold) => (picked.includes(hold) ? next(hold, now) : hold))] as const
    )
  })

/** Records a person's answer, and says whether the hold was still waiting. */
export const answerHold = (id: string, approved: boolean, via: AnsweredVia): Answered =>
  settle(
    (hold) => hold.id === id && !hold.approved,
    (hold, now) => (approved ? { ...hold, approved, expires_at: now + APPROVED_SECONDS * 1000 } : endedAs("refused", hold, now)),
    approved ? "approved" : "declined",
    via
  )

/** Takes an approval back, and says whether that was in time. */
export const withdrawApproval = (id: string, via: AnsweredVia): Answered =>
  settle(
    (hold) => hold.id === id && hold.approved,
    (hold, now) => endedAs("withdrawn", hold, now),
    "withdrawn",
    via
  )

/**
 * For whatever the owner does to the phone. They may be making the touch themselves, so every approval lapses. A hold that
 * still waits ends only if they touch `at` its control, since they may be scrolling to see what they are asked about.
 */
export const noteOwnerActed = Effect.fnUntraced(function* (at?: Point) {
  const lapses = ({ approved, place }: Hold): boolean =>
    approved || (at !== undefined && place !== undefined && contains(place.box, at))
  if ((yield* liveHolds).some(lapses)) yield* settle(lapses, (hold, now) => endedAs("taken_over", hold, now), "lapsed")
})
