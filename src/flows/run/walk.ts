// Walks a flow's structure: conditions, loops, retries, subflows and hooks.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { hasTimeFor } from "../../core/call.ts"
import { InvalidFlow, type ToolError } from "../../core/errors.ts"
import { withDetails } from "../../core/failure.ts"
import { loggedOr } from "../../core/log.ts"
import { phoneTime } from "../../core/pace.ts"
import { appQuit, appThatQuit } from "../../phone/read/crash.ts"
import { ScreenReader } from "../../phone/read/reader.ts"
import { isUnchanged } from "../../screen/motion.ts"
import { isUnreadable, type Screen } from "../../screen/screen.ts"
import type { Finished, Work } from "../../steps/plan.ts"
import { waitFor } from "../../steps/wait.ts"
import { MAX_TURNS } from "../file/format.ts"
import type { Flow } from "../file/load.ts"
import { type Block, type FlowNode, type FlowStep, type Frame, type Late, type Place, stepAt, type Test } from "../file/nodes.ts"
import { failingIfSlow } from "../maestro/patterns.ts"
import type { Script } from "../script/script.ts"
import { mayOutlastBudget, unmet } from "./perform.ts"
import { type Course, type Halt, mayGoOn, type Runner } from "./runner.ts"
import { describeStop, screenAfter } from "./stop.ts"

export interface Walk {
  readonly flow: Flow
  readonly runner: Runner
  readonly script: Script
}

type Walked = Work<Halt | undefined>

const OUT_OF_TIME = "time_budget"

/** Why something that is not a step could not be worked out. */
type Trouble = ToolError | typeof OUT_OF_TIME

/** Goes on with a value. Trouble in getting it becomes a step that fails, so that it is explained and reported like any other. */
const using = <A>(value: Work<A, Trouble>, place: Place, course: Course, { runner }: Walk, use: (value: A) => Walked): Walked =>
  Effect.flatMap(Effect.either(failingIfSlow(value)), (got) => {
    if (Either.isRight(got)) return use(got.right)
    const run: Work<Finished, ToolError> =
      got.left === OUT_OF_TIME ? Effect.succeed({ result: {}, stop: { reason: OUT_OF_TIME } }) : Effect.fail(got.left)
    return runner.step(stepAt(place, "assert", { plan: { access: "reads", run } }), { ...course, isLast: false })
  })

/** Whether a `when` or a `while` is met. It never scrolls, and a screen that cannot be read decides nothing. */
const isMet = (test: Late<Test> | undefined, { runner, script }: Walk): Work<boolean, Trouble> =>
  Effect.gen(function* () {
    const { holds, sights }: Test = test === undefined ? { holds: true, sights: [] } : yield* test(script)
    for (const sight of holds ? sights : []) {
      const seconds = yield* runner.secondsFor(sight)
      const pastBudget = !runner.hasBegun() && mayOutlastBudget(seconds)
      const { verdict, outOfTime } = yield* waitFor(sight.condition, { seconds, pastBudget })
      if (verdict._tag === "Met") continue
      const isOpen = isUnreadable(verdict.screen) || (verdict._tag === "Unproven" && sight.condition.want === "off_screen")
      if (verdict.quit !== undefined || isOpen) return yield* unmet(sight.condition, { ...verdict, _tag: "Unproven" })
      return outOfTime ? yield* Effect.fail<Trouble>(OUT_OF_TIME) : false
    }
    return holds
  })

const walkAll = Effect.fnUntraced(function* (nodes: ReadonlyArray<FlowNode>, course: Course, walk: Walk) {
  for (const [nth, node] of nodes.entries()) {
    const halt = yield* walkNode(node, { ...course, isLast: course.isLast && nth === nodes.length - 1 }, walk)
    if (halt !== undefined) return halt
  }
  return undefined
})

/** The screen after some steps, and the halt if the last of them made the app quit: no later step is there to notice. */
export const lookBack = Effect.fnUntraced(function* ({ runner }: Walk) {
  runner.takeUnchecked()
  const { observation } = yield* screenAfter(undefined)
  const screen = observation && (yield* ScreenReader.last)
  const app = screen && (yield* loggedOr("ask whether the app is running", undefined)(appThatQuit(screen)))
  return { observation, halt: app === undefined ? undefined : runner.afterLast(withDetails(appQuit(app), { observation })) }
})

/** A step that opens or quits an app would wipe out the only sign of a crash, so that is looked for first. */
const walkStep = Effect.fnUntraced(function* (step: FlowStep, course: Course, walk: Walk) {
  const crash = step.traits.opens && walk.runner.takeUnchecked() ? (yield* lookBack(walk)).halt : undefined
  return crash ?? (yield* walk.runner.step(step, course))
})

/** Whether nobody has seen what the step did, or would still do. */
const isInDoubt = ({ ending }: Halt): boolean => ending._tag === "Stopped" || ending.error.uncertain === true

/** Runs steps with a frame's variables and hooks. `end` is where the closing hook counts as being. */
export const inFrame = (frame: Frame & Place, start: Course, end: Course, walk: Walk, body: Walked): Walked => {
  const { env, before, after } = frame
  const hooked = Effect.gen(function* () {
    const halt = (before && (yield* walkNode(before, { ...start, isLast: false }, walk))) ?? (yield* body)
    // The hook's writes would come before anyone had seen what an uncertain one did.
    if (after === undefined || (halt !== undefined && isInDoubt(halt))) return halt
    const first = halt ?? (yield* lookBack(walk)).halt
    const described = first && (first.described ?? (yield* describeStop(first.ending, first, walk.flow)))
    const second = yield* walkNode(after, end, walk)
    // The first halt is the one to tell of, unless a retry would follow it and must not follow the second.
    const isWorse =
      first !== undefined && second !== undefined && (isInDoubt(second) || (mayGoOn(first.ending) && !mayGoOn(second.ending)))
    return first === undefined || described === undefined || isWorse ? second : { ...first, described }
  })
  return env === undefined ? hooked : using(env(walk.script), frame, start, walk, (values) => walk.script.having(values, hooked))
}

const withRetries = Effect.fnUntraced(function* (block: Block, retries: number, course: Course, walk: Walk) {
  for (let tried = 0; ; tried++) {
    const name = `${block.heading ?? block.summary}${tried === 0 ? "" : `, try ${tried + 1}`}`
    const caughtBy = tried < retries ? "retry" : course.caughtBy
    const inner: Course = { ...course, caughtBy, within: block.unnamed ? course.within : [...course.within, name] }
    const halt = yield* inFrame(block, inner, inner, walk, walkAll(block.steps, inner, walk))
    if (halt === undefined || tried >= retries || !mayGoOn(halt.ending)) return halt
  }
})

/** A loop with no `times` is taken to be endless after so long, or once its turns have left the screen as it was for so long. */
const ENDLESS = { millis: 600_000, idleMillis: 60_000, idleTurns: 20 }

/** Makes the check before each turn of a loop with no `times`, which says why it will never end. */
const makeLoopGuard = Effect.map(phoneTime, (startedAt) => {
  let idle: { readonly screen: Screen | undefined; readonly since: number; readonly turn: number } | undefined
  return Effect.fnUntraced(function* (turn: number) {
    const [now, screen] = [yield* phoneTime, yield* ScreenReader.last]
    if (idle?.screen === undefined || screen === undefined || !isUnchanged(idle.screen, screen))
      idle = { screen, since: now, turn }
    if (turn > MAX_TURNS / 10) return `it has made ${turn - 1} turns`
    if (now - startedAt > ENDLESS.millis) return `it has run for ${ENDLESS.millis / 60_000} minutes`
    const isIdle = now - idle.since > ENDLESS.idleMillis && turn - idle.turn >= ENDLESS.idleTurns
    return isIdle ? `its last ${turn - idle.turn} turns have not changed the screen` : undefined
  })
})

const loop = Effect.fnUntraced(function* (block: Block, times: number | undefined, course: Course, walk: Walk) {
  const whyEndless = yield* makeLoopGuard
  let isOver = false
  for (let turn = 1; !isOver && turn <= (times ?? Infinity); turn++) {
    const goesOn = Effect.gen(function* () {
      if (turn > 1 && !(yield* hasTimeFor(0))) return yield* Effect.fail<Trouble>(OUT_OF_TIME)
      if (!(yield* isMet(block.repeat?.while, walk))) return false
      const why = times === undefined ? yield* whyEndless(turn) : undefined
      if (why === undefined) return true
      return yield* new InvalidFlow(
        `This looks like an endless loop: ${why}, and its while still holds. If it is not, give it times.`
      )
    })
    const inner: Course = {
      ...course,
      isLast: false,
      within: [...course.within, `${block.heading ?? block.summary}, turn ${turn}`]
    }
    const halt = yield* using(goesOn, block, course, walk, (met) => {
      isOver = !met
      return walkAll(met ? block.steps : [], inner, walk)
    })
    if (halt !== undefined) return halt
  }
  return undefined
})

const walkBlock = (block: Block, outer: Course, walk: Walk): Walked => {
  const { repeat, retries, optional, after } = block
  const course: Course = { ...outer, isLast: outer.isLast && after === undefined, ...(optional && { caughtBy: "optional" }) }
  const body = (met: boolean): Walked => {
    if (!met) return walk.runner.omit({ ...block, _tag: "Omitted", status: "skipped", note: "Its condition is not met." }, course)
    if (repeat !== undefined)
      return using(repeat.times(walk.script), block, course, walk, (times) => loop(block, times, course, walk))
    return using(retries?.(walk.script) ?? Effect.succeed(0), block, course, walk, (most) =>
      withRetries(block, most, course, walk)
    )
  }
  return Effect.map(using(isMet(block.when, walk), block, course, walk, body), (halt) =>
    optional && halt !== undefined && mayGoOn(halt.ending) ? undefined : halt
  )
}

/** Runs one entry of a flow, and gives the step in it that was not done. */
export const walkNode = (node: FlowNode, course: Course, walk: Walk): Walked => {
  switch (node._tag) {
    case "Step":
      return walkStep(node, course, walk)
    case "Omitted":
      return walk.runner.omit(node, course)
    case "Deferred":
      return using(node.steps(walk.script), node, course, walk, (steps) => walkAll(steps, course, walk))
    case "Block":
      return walkBlock(node, course, walk)
  }
}
