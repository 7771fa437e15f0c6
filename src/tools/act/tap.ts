import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { optional, rule, text } from "../../core/arguments.ts"
import type { InvalidArgument, TargetError, TouchError } from "../../core/errors.ts"
import { pressAlertButton, withSystemAlert } from "../../phone/read/alerts.ts"
import { touchPoint, touchTarget, viewportAround } from "../../phone/input/guarded-touch.ts"
import type { PhoneContext } from "../../phone/conversation.ts"
import { failForMiss } from "../../phone/target/miss.ts"
import { act, type Acted, type ActionResult, SENT } from "../../steps/act.ts"
import { isMiss, seek } from "../../phone/target/target.ts"
import type { Point } from "../../screen/geometry.ts"
import type { Selector } from "../../screen/match/match.ts"
import { shortRef } from "../../screen/outline/refs.ts"
import { alertButtonKey } from "../../screen/screen.ts"
import { Coordinate, followUpFields, FullSelector, placeProblem } from "../fields.ts"
import { defineTool } from "../tool.ts"

/** A tap that was sent. */
export interface TapResult extends ActionResult {
  /** Which match was touched, where several matched. */
  readonly target?: { readonly matches: number; readonly chosen: string; readonly index: number }
  /** The control was disabled, which iOS does not report as a failure. */
  readonly target_disabled?: true
}

type Tapped = Effect.Effect<Acted<TapResult>, TouchError | TargetError | InvalidArgument, PhoneContext>

const tapSelector = (selector: Selector): Tapped =>
  Effect.gen(function* () {
    const found = yield* seek(selector)
    if (!isMiss(found)) {
      yield* touchTarget(found)
      const { matches, chosen, index } = found
      const among = chosen === undefined ? {} : { target: { matches, chosen, index } }
      return { result: { ...SENT, ...among, ...(!found.element.enabled && { target_disabled: true }) } }
    }
    // A system alert's buttons are in no tree. Only their refs reach them, since a label could have meant the app's own.
    const alert =
      selector.ref !== undefined && found.miss === "none" ? (yield* withSystemAlert(found.screen, false)).systemAlert : undefined
    const button = alert?.buttons.find((label) => shortRef(alertButtonKey(alert, label)) === selector.ref)
    if (alert === undefined || button === undefined) return yield* failForMiss(selector, found)
    yield* pressAlertButton(alert, button)
    return { result: SENT }
  })

const tapPoint = (at: Point, observationId: string | undefined): Tapped =>
  viewportAround([at], { id: observationId, scope: "page" }).pipe(
    Effect.flatMap((viewport) => touchPoint({ kind: "tap", at }, viewport)),
    Effect.as({ result: SENT })
  )

const Arguments = Schema.Struct({
  selector: optional(FullSelector),
  x: optional(Coordinate),
  y: optional(Coordinate),
  observation_id: optional(text(), "With x, y: refuse if the app or orientation changed since"),
  ...followUpFields
})

export const tap = defineTool({
  name: "pua_tap",
  description:
    'Tap a selector, best {"ref":...}, or x and y in points. expect is a selector that must then be on screen; observe:"diff" returns what changed.',
  character: "destructive",
  access: "acts",
  arguments: Arguments.pipe(
    rule(({ selector, x, y }: typeof Arguments.Type) => placeProblem(["selector", "x", "y"], selector, x, y))
  ),
  run: (args) =>
    act(
      args,
      args.selector === undefined ? tapPoint({ x: args.x ?? 0, y: args.y ?? 0 }, args.observation_id) : tapSelector(args.selector)
    )
})
