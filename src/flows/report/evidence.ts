import * as Effect from "effect/Effect"
import { Redaction } from "../../core/call.ts"
import { loggedOr } from "../../core/log.ts"
import { DEFAULT_LINES } from "../../phone/read/observation.ts"
import { ScreenReader, stillScreen } from "../../phone/read/reader.ts"
import { focusedElement, matchesOn } from "../../phone/target/lookup.ts"
import { diffOutlines } from "../../screen/outline/diff.ts"
import { outline } from "../../screen/outline/outline.ts"
import type { Screen } from "../../screen/screen.ts"
import { isField } from "../../screen/tree/node.ts"
import type { Work } from "../../steps/plan.ts"
import { ACTIVITY, type TouchEvent } from "../../store/files.ts"
import { load } from "../../store/store.ts"
import type { FlowStep } from "../file/nodes.ts"
import type { StepEnd, Watcher } from "../run/replay.ts"
import { type Exposure, HIDES_A_SECRET, shoot, type Shot } from "./camera.ts"

export type Mark = typeof TouchEvent.Type

/** What a report shows of a step, beyond its words and its time. */
export interface Evidence {
  /** The screen that was touched, and where. */
  readonly touched?: { readonly shot: Shot; readonly marks: ReadonlyArray<Mark> }
  readonly after: Shot
  /** What changed on the screen, if both were read. */
  readonly diff?: ReadonlyArray<string>
}

const readIfAble = loggedOr("read the screen for a report", undefined)(stillScreen)

const linesOf = (screen: Screen | undefined): Effect.Effect<ReadonlyArray<string> | undefined> =>
  Effect.map(Redaction, ({ mask }) => screen && mask(outline(screen, { maxLines: DEFAULT_LINES, includeHidden: false }).lines))

/** Strips the refs and the `@` lines from a diff, since only a model needs them. */
const forPeople = (diff: ReadonlyArray<string>): ReadonlyArray<string> =>
  diff.filter((line) => !line.startsWith("@")).map((line) => line.replace(/^(.) \w+/, "$1"))

/** Whether a step is certain to type into a secure field. */
const typesHidden = Effect.fnUntraced(
  function* ({ traits: { awaits } }: FlowStep, screen: Screen | undefined) {
    const named = awaits?.want === "in_reach" && screen !== undefined ? yield* matchesOn(screen, awaits.selector) : []
    const fields = awaits?.want === "focus" ? [yield* focusedElement] : (named ?? []).filter(isField)
    return fields.length > 0 && fields.every((field) => field?.type === "SecureTextField")
  },
  loggedOr("tell what a secret is typed into", false)
)

/** Notes where a secret is about to be typed, if the step types one. */
export const noteSecret = Effect.fnUntraced(function* (exposure: Exposure, step: FlowStep) {
  if (step.secret) exposure[(yield* typesHidden(step, yield* ScreenReader.last)) ? "typedHidden" : "typedOpenly"] = true
})

/** The screen on which a flow has stopped. */
export const pictureOfStop = (exposure: Exposure): Work<Shot> => Effect.flatMap(readIfAble, (screen) => shoot(exposure, screen))

export interface Gatherer extends Pick<Watcher, "acts"> {
  readonly begins: Work<void>
  readonly ends: (step: FlowStep, end: StepEnd) => Work<Evidence>
}

/** Gathers the evidence for one flow's report. It reads and photographs the screen, so it is used only when one is asked for. */
export const makeGatherer = (exposure: Exposure): Gatherer => {
  let before: ReadonlyArray<string> | undefined
  let touched: { readonly shot: Shot; readonly lastEvent: number } | undefined
  let acted = false
  const current = Effect.flatMap(ScreenReader.remembered(), (screen) =>
    screen === undefined ? readIfAble : Effect.succeed(screen)
  )
  return {
    begins: Effect.sync(() => {
      touched = undefined
      acted = false
    }),
    acts: (step) =>
      Effect.gen(function* () {
        acted = true
        const screen = yield* step.traits.awaits === undefined ? readIfAble : current
        before = yield* linesOf(screen)
        yield* noteSecret(exposure, step)
        if (step.traits.touches)
          touched = { shot: yield* shoot(exposure, screen), lastEvent: (yield* load(ACTIVITY)).last_event_id }
      }),
    ends: (step, { readable }) =>
      Effect.gen(function* () {
        const { events } = yield* load(ACTIVITY)
        // The first touch is the step's own. Any later one scrolled to what it expected.
        const marks = events.filter(({ id }) => id === (touched?.lastEvent ?? Number.NaN) + 1)
        const touch = touched !== undefined && marks.length > 0 ? { touched: { shot: touched.shot, marks } } : {}
        if (!readable) return { ...touch, after: { leftOut: "No picture, since the phone could not be used." } }
        const screen = yield* readIfAble
        const [was, now] = [before, yield* linesOf(screen)]
        before = now
        if (step.secret && acted) return { after: HIDES_A_SECRET }
        return { ...touch, after: yield* shoot(exposure, screen), ...(was && now && { diff: forPeople(diffOutlines(was, now)) }) }
      })
  }
}
