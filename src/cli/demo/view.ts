// What `demo --view` adds: a viewer who follows the job, may interrupt it, and answers the held Pay.
import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import * as Ref from "effect/Ref"
import { PERSON_STEP } from "../../owner/activity.ts"
import { waitingHolds } from "../../owner/approvals.ts"
import { LiveView } from "../../owner/live-view.ts"
import { currentPause } from "../../owner/pause.ts"
import { ACTIVITY, type Answer, ANSWERS } from "../../store/files.ts"
import { load } from "../../store/store.ts"
import { IPhone } from "../../tools/iphone.ts"
import { VirtualPhone } from "../../virtual/virtual-phone.ts"
import { openViewer } from "../commands/view.ts"
import { print } from "../terminal.ts"
import type { Ask } from "./job.ts"

/** The viewer has changed the phone, or stopped a call, so the script no longer fits. */
class Interrupted extends Data.TaggedError("Interrupted") {}

const waitWhile = Effect.fnUntraced(function* <R>(condition: Effect.Effect<boolean, never, R>) {
  while (yield* condition) yield* Effect.sleep("100 millis")
})

/** At a terminal, waits with no limit. Otherwise it waits a minute at most, and only while the page is open. */
const waitForPerson = <R>(condition: Effect.Effect<boolean, never, R>): Effect.Effect<unknown, never, R | LiveView> =>
  process.stdout.isTTY
    ? waitWhile(condition)
    : Effect.timeoutOption(
        waitWhile(Effect.zipWith(condition, LiveView.isWatched, (waiting, watched) => waiting && watched)),
        "60 seconds"
      )

const isPaused = Effect.map(currentPause, (pause) => pause !== undefined)
const hasTouched = Effect.map(load(ACTIVITY), ({ steps }) => steps.some(({ tool }) => tool === PERSON_STEP))

/** Leaves a viewer time to read. */
const linger = (millis: number) => Effect.whenEffect(Effect.sleep(millis), LiveView.isWatched)

const STOPPED_BY_VIEWER = /"code":"(preview_paused|device_busy)"|someone_else_acted/

const ANSWERED: Readonly<Record<Answer, string>> = {
  approved: "You allowed Pay",
  declined: "You refused Pay",
  withdrawn: "You took back your approval",
  lapsed: "You used the phone yourself"
}

/** Serves the preview, waits for it to be opened, and gives the parts of the demo that involve its viewer. */
export const inviteViewer = Effect.gen(function* () {
  const [{ provide }, phone, note] = [yield* IPhone, yield* VirtualPhone, yield* Ref.make<string | undefined>(undefined)]
  yield* print(`Open this address in a browser, and the demo begins:\n${yield* openViewer("demo", 0, Ref.get(note))}\n`)
  const opened = provide(waitWhile(Effect.negate(LiveView.isWatched)))
  yield* process.stdout.isTTY ? opened : Effect.timeoutOption(opened, "3 seconds")

  const tell = (words: string) => Effect.zipRight(Ref.set(note, words), print(`\n${words}`))
  const requireUntouched = provide(Effect.whenEffect(new Interrupted(), hasTouched))
  const awaitTurn = Effect.gen(function* () {
    yield* linger(1200)
    if (!(yield* isPaused)) return
    yield* tell("You interrupted the demo. If you leave the phone as it is, Resume lets it go on.")
    yield* waitForPerson(isPaused)
  })
  const end = (words: string) => provide(Effect.all([tell(words), waitForPerson(isPaused), linger(2000)]))

  const paced =
    <E>(ask: Ask<E>) =>
    (tool: string, input: object) =>
      Effect.zipRight(provide(awaitTurn), requireUntouched).pipe(
        Effect.zipRight(ask(tool, input)),
        Effect.tap((reply) => (STOPPED_BY_VIEWER.test(reply) ? new Interrupted() : Effect.void))
      )

  /** The agent repeats the held touch if the viewer allows it, and does not think better of that. */
  const leavePay = Effect.fnUntraced(function* <E>(ask: Ask<E>) {
    const answer = provide(Effect.map(load(ANSWERS), (answers) => answers.at(-1)?.answer))
    yield* print("\nPay waits for you. Allow or refuse it in the preview.")
    yield* provide(waitForPerson(Effect.map(waitingHolds, (holds) => holds.length > 0)))
    if ((yield* answer) === "approved") yield* provide(linger(3000))
    if ((yield* answer) === "approved") yield* ask("pua_tap", { selector: { label: "Pay" }, observe: "diff" })
    const last = yield* answer
    yield* end(`${last === undefined ? "Nobody answered" : ANSWERED[last]}. Payments on the phone: ${phone.state.payments}.`)
  })

  return { paced, requireUntouched, leavePay, interrupted: end("You interrupted the demo, so the agent has stopped.") }
})
