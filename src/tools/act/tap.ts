import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { accepting, optional, rule, type Taking, text } from "../../core/arguments.ts"
import type { InvalidArgument, TargetError, TouchError } from "../../core/errors.ts"
import { Count, maybe, OneOf, struct, Text } from "../../core/shapes.ts"
import { touchPoint, touchTarget, viewportAround } from "../../phone/input/guarded-touch.ts"
import { pressAlertButton, withSystemAlert } from "../../phone/read/alerts.ts"
import { failForMiss } from "../../phone/target/miss.ts"
import type { Point } from "../../screen/geometry.ts"
import type { Selector } from "../../screen/match/match.ts"
import { shortRef } from "../../screen/outline/refs.ts"
import { alertButtonKey } from "../../screen/screen.ts"
import { act, type Acted, actionResult, SENT } from "../../steps/act.ts"
import type { Work } from "../../steps/plan.ts"
import { seek } from "../../steps/wait.ts"
import { Coordinate, followUpFields, FullSelector, placeProblem } from "../fields.ts"
import { ACTION, defineTool, touching } from "../tool.ts"

const TapResult = actionResult(() => ({
  /** Which match was touched, where several matched. */
  target: maybe(Schema.Struct({ matches: Count, chosen: Text, index: Count })),
  /** The control was disabled, which iOS does not report as a failure. */
  target_disabled: maybe(OneOf(true))
}))

/** A tap that was sent. */
export type TapResult = typeof TapResult.Type

type Tapped = Work<Acted<TapResult>, TouchError | TargetError | InvalidArgument>

const tapSelector = (selector: Selector): Tapped =>
  Effect.gen(function* () {
    const found = yield* seek(selector)
    if (found._tag === "Met") {
      yield* touchTarget(found)
      const { matches, chosen, index } = found
      const among = chosen === undefined ? {} : { target: { matches: matches.length, chosen, index } }
      return { result: { ...SENT, ...among, ...(found.element?.enabled === false && { target_disabled: true }) } }
    }
    // A system alert's buttons are not in the tree. They are pressed by ref only, since a label could mean the app's own.
    const alert =
      selector.ref !== undefined && found._tag === "Absent"
        ? (yield* withSystemAlert(found.screen, false)).systemAlert
        : undefined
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

const Arguments = struct(() => ({
  selector: optional(FullSelector),
  x: optional(Coordinate),
  y: optional(Coordinate),
  observation_id: optional(text(), "With x, y: refuse if the app or orientation changed since"),
  ...followUpFields
}))

type Input<Needs extends "selector" | "x" | "y"> = Taking<typeof Arguments.Encoded, "selector" | "x" | "y", Needs>

/** Taps what a selector means, or a point. */
export const tap = defineTool({
  ...ACTION,
  name: "pua_tap",
  description:
    'Tap a selector, best {"ref":...}, or x and y in points. expect is a selector that must then be on screen; observe:"diff" returns what changed.',
  arguments: Arguments.pipe(
    rule(({ selector, x, y }: typeof Arguments.Type) => placeProblem(["selector", "x", "y"], selector, x, y)),
    accepting<Input<"selector"> | Input<"x" | "y">>()
  ),
  result: TapResult,
  inFlow: touching,
  run: (args) =>
    act(
      args,
      args.selector === undefined ? tapPoint({ x: args.x ?? 0, y: args.y ?? 0 }, args.observation_id) : tapSelector(args.selector)
    )
})
