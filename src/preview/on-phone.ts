// The page's actions that use the phone. Those of the owner leave no trace of what they were.
import * as Effect from "effect/Effect"
import * as Logger from "effect/Logger"
import * as LogLevel from "effect/LogLevel"
import { Call } from "../core/call.ts"
import * as Errors from "../core/errors.ts"
import { poll } from "../core/pace.ts"
import { noteOwnersSpell } from "../owner/activity.ts"
import { noteOwnerActed } from "../owner/approvals.ts"
import { currentPause, failAsPaused } from "../owner/pause.ts"
import { goHome } from "../phone/input/apps.ts"
import { touchPoint } from "../phone/input/guarded-touch.ts"
import { typeKeys } from "../phone/input/keyboard.ts"
import type { Touch } from "../phone/input/touch.ts"
import { displaySize, fillsDisplay } from "../phone/read/display.ts"
import { requireUnlocked } from "../phone/read/lock-screen.ts"
import { ScreenReader } from "../phone/read/reader.ts"
import { focusedElement } from "../phone/target/lookup.ts"
import { contains, frameOf, sameSize, type Size } from "../screen/geometry.ts"
import { toScreen } from "../screen/screen.ts"
import { insetOf } from "../screen/tree/frames.ts"
import { TYPE_PREFIX } from "../screen/tree/node.ts"
import { parseSource } from "../screen/tree/parse.ts"
import { SENT } from "../steps/act.ts"
import { listed } from "../steps/listing.ts"
import type { Work } from "../steps/plan.ts"
import { admit } from "../steps/step.ts"
import { takeTurn } from "../steps/turn.ts"
import { routes } from "../wda/routes.ts"
import { read } from "../wda/wda.ts"
import { controlsOn } from "./controls.ts"

export type Done = Work<object, Errors.ToolError>

/** Unlike the other tools, these stop for the lock screen's pause too, since the picture that they aim by is blank. */
export const requireShowing = (byPerson: boolean): Work<void, Errors.PreviewPaused> =>
  Effect.flatMap(currentPause, (current) => {
    if (current?.reason === "device_locked")
      return new Errors.PreviewPaused("The phone was locked. Unlock it, then refresh the preview.", {
        pause_reason: current.reason
      })
    return current === undefined || byPerson ? Effect.void : failAsPaused(current)
  })

const ownersOnly = (message: string, tool: string): Work<void, Errors.ApprovalRequired> =>
  Effect.flatMap(Call, ({ byPerson }) =>
    byPerson
      ? Effect.void
      : new Errors.ApprovalRequired(message, { recovery: { next_step: `Use ${tool} instead.`, replay_action: false } })
  )

/** Run just before a write. */
const noteIfOwner = Effect.flatMap(Call, ({ byPerson }) =>
  byPerson ? Effect.zipRight(noteOwnersSpell, noteOwnerActed()) : Effect.void
)

export const home: Done = Effect.as(Effect.all([admit("goes_home"), noteIfOwner, goHome]), SENT)

const freshViewport = Effect.zipRight(requireUnlocked(true), ScreenReader.freshViewport)

export const screenSize: Done = Effect.map(freshViewport, (viewport) => ({ viewport }))

/** Goes round `ScreenReader`, which would remember the screen for the agent and note its app on disk. */
const readTree = Effect.flatMap(read(routes.source, { query: "format=xml&excluded_attributes=visible,accessible" }), (source) =>
  Effect.orElseSucceed(parseSource(source), () => undefined)
)

const isWindowed = Effect.fnUntraced(function* (viewport: Size) {
  return (yield* displaySize) !== undefined && !(yield* fillsDisplay(viewport))
})

export const controls: Done = Effect.gen(function* () {
  yield* ownersOnly("Only the owner's page may ask for this.", "pua_observe")
  const viewport = yield* freshViewport
  const tree = (yield* isWindowed(viewport)) ? undefined : yield* readTree
  return { viewport, controls: tree === undefined ? [] : controlsOn(toScreen(tree, viewport, "")) }
})

/** The owner aims at a picture of the whole display, and a touch counts from the corner of the app's window. */
const requireAtCorner = Effect.fnUntraced(function* (viewport: Size) {
  const tree = (yield* Call).byPerson && (yield* isWindowed(viewport)) ? yield* readTree : undefined
  if (tree !== undefined && insetOf(tree) !== undefined)
    return yield* new Errors.InvalidArgument("This app is in a window. Make it fill the screen, or touch it on the device.")
})

/** Sends a touch only if the screen is still the size that the page aimed at. */
export const touchAimed = (touch: Touch, aimedAt: Size): Done =>
  Effect.gen(function* () {
    if (![touch.at, ...("to" in touch ? [touch.to] : [])].every((point) => contains(frameOf(aimedAt), point)))
      return yield* new Errors.InvalidArgument("The coordinates lie outside the width and height that came with them.")
    yield* admit("acts")
    const viewport = yield* ScreenReader.freshViewport
    if (!sameSize(viewport, aimedAt))
      return yield* new Errors.StaleViewport("The screen has turned or changed size, so nothing was touched.", { viewport })
    yield* Effect.zipRight(requireAtCorner(viewport), noteIfOwner)
    yield* touchPoint(touch, viewport)
    return { ...SENT, viewport }
  })

const FOCUS_MILLIS = 1000

/** Some fields take keys and do not report the focus, so a raised keyboard is enough. */
const takerOfKeys = Effect.gen(function* () {
  const focus = yield* focusedElement
  if (focus !== undefined) return focus.type
  const keyboards = yield* read(routes.find, { body: { using: "predicate string", value: `type == '${TYPE_PREFIX}Keyboard'` } })
  return keyboards.length > 0 ? "unknown" : undefined
})

/** Types at the caret, into a password field too. WebDriverAgent would accept keys that nothing takes, so that is checked. */
export const typeText = (text: string): Done =>
  Effect.gen(function* () {
    yield* ownersOnly("Only the owner can type here.", "pua_type_text")
    yield* admit("acts")
    const { last: taker } = yield* poll(() => takerOfKeys, { until: (seen) => seen !== undefined, forMillis: FOCUS_MILLIS })
    if (taker === undefined) return yield* new Errors.NoFocusedField("No field has the keyboard focus, so nothing was typed.")
    if (taker.endsWith("Field") && /\n[^]/.test(text))
      return yield* new Errors.NewlineUnsafe("The first line would submit this field, so nothing was typed.")
    yield* noteIfOwner
    return yield* Effect.as(typeKeys(text), SENT)
  })

/**
 * Takes the lock or fails at once: a touch that waited for the agent would land on a screen that the person never saw. An
 * agent's action is listed as `tool`, if that is given.
 */
export const onPhone = (byPerson: boolean, work: Done, tool?: string): Done => {
  const shown = byPerson || tool === undefined ? work : listed(work, () => ({ tool }), false)
  const turn = takeTurn(Effect.map(shown, (result) => ({ result }))).pipe(
    Effect.updateService(Call, (call) => ({ ...call, byPerson })),
    Effect.map(({ result }) => result)
  )
  return Effect.zipRight(requireShowing(byPerson), byPerson ? Logger.withMinimumLogLevel(turn, LogLevel.Info) : turn)
}
