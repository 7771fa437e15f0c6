import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { accepting, number, optional, rule, type Taking } from "../../core/arguments.ts"
import { InvalidArgument } from "../../core/errors.ts"
import { struct } from "../../core/shapes.ts"
import { screenToJudge } from "../../phone/input/approval.ts"
import { swipeBack } from "../../phone/input/back.ts"
import { touchPoint, touchTarget, viewportAround } from "../../phone/input/guarded-touch.ts"
import type { Touch } from "../../phone/input/touch.ts"
import { swipeRow } from "../../phone/lists/swipe.ts"
import { fillsDisplay } from "../../phone/read/display.ts"
import { uncoveredPart } from "../../screen/cover/layout.ts"
import { centre, frameOf, type Point, type Rect, right } from "../../screen/geometry.ts"
import { act, ActionResult, SENT } from "../../steps/act.ts"
import { locate } from "../../steps/wait.ts"
import { BriefSelector, Coordinate, fieldsProblem, followUpFields, placeProblem } from "../fields.ts"
import { ACTION, defineTool, touching } from "../tool.ts"

const Fields = struct(() => ({
  kind: Schema.Literal("long_press", "double_tap", "drag", "pinch", "swipe_left", "swipe_right", "back"),
  selector: optional(BriefSelector),
  x: optional(Coordinate),
  y: optional(Coordinate),
  to: optional(BriefSelector, "Drag: a selector, or to_x and to_y"),
  to_x: optional(Coordinate),
  to_y: optional(Coordinate),
  duration: optional(number(0.05, 10), "Seconds"),
  scale: optional(number(0.1, 10), "Pinch: above 1 zooms in"),
  ...followUpFields
}))

type Args = typeof Fields.Type

const PLACE = ["selector", "x", "y"] as const
const DESTINATION = ["to", "to_x", "to_y"] as const
const OPTIONAL = {
  long_press: [...PLACE, "duration"],
  double_tap: PLACE,
  drag: [...PLACE, ...DESTINATION, "duration"],
  pinch: PLACE,
  swipe_left: [],
  swipe_right: [],
  back: []
}

type Variable = (typeof PLACE | typeof DESTINATION)[number] | "duration" | "scale"
type Input<Kind, Needs extends Variable, May extends Variable = never> = Taking<typeof Fields.Encoded, Variable, Needs, May> & {
  readonly kind: Kind
}
type Placed<Kind, Needs extends Variable, May extends Variable = never> =
  Input<Kind, Needs | "selector", May> | Input<Kind, Needs | "x" | "y", May>
type GestureInput =
  | Placed<"long_press", never, "duration">
  | Placed<"double_tap", never>
  | Placed<"drag", "to", "duration">
  | Placed<"drag", "to_x" | "to_y", "duration">
  | Placed<"pinch", "scale">
  | Input<"pinch", "scale">
  | Input<"swipe_left" | "swipe_right", "selector">
  | Input<"back", never>

const isSwipe = ({ kind }: Args): boolean => kind === "swipe_left" || kind === "swipe_right"

const problemWith = (args: Args): string | undefined => {
  const { kind, selector, x, y } = args
  const placed = kind !== "back" && (kind !== "pinch" || (selector ?? x ?? y) !== undefined)
  return (
    fieldsProblem(
      args,
      kind,
      [...PLACE, ...DESTINATION, "duration", "scale"],
      kind === "pinch" ? ["scale"] : isSwipe(args) ? ["selector"] : [],
      OPTIONAL[kind]
    ) ??
    (placed ? placeProblem(PLACE, selector, x, y) : undefined) ??
    (kind === "drag" ? placeProblem(DESTINATION, args.to, args.to_x, args.to_y) : undefined) ??
    (args.scale === 1 ? "needs a scale other than 1" : undefined)
  )
}

/** Long enough for iOS to lift a row or an icon. */
const LIFT_MILLIS = 600

const touchOf = ({ kind, duration, scale = 1, selector }: Args, at: Point, to: Point, room: Rect): Touch => {
  switch (kind) {
    case "long_press":
      return { kind, at, millis: (duration ?? 1) * 1000 }
    case "drag":
      return {
        kind,
        at,
        to,
        pace: "steady",
        millis: (duration ?? 0.5) * 1000,
        holdMillis: selector === undefined ? 0 : LIFT_MILLIS
      }
    case "pinch":
      return { kind, at, scale, reach: 0.8 * Math.min(at.x - room.x, right(room) - at.x, 200) }
    default:
      return { kind: "double_tap", at }
  }
}

const pointAt = (x: number | undefined, y: number | undefined): Point | undefined =>
  x === undefined || y === undefined ? undefined : { x, y }

const perform = Effect.fnUntraced(function* (args: Args) {
  if (args.kind === "back") return yield* swipeBack
  const [start, end] = [pointAt(args.x, args.y), pointAt(args.to_x, args.to_y)]
  const given = [start, end].filter((point) => point !== undefined)
  if (args.kind === "pinch" && (args.selector ?? start) !== undefined && !(yield* fillsDisplay(yield* viewportAround([])))) {
    return yield* new InvalidArgument(
      "An app that does not fill the display can be pinched only as a whole. Leave the place out."
    )
  }
  // A drag can set off more than its target, as a knob does "Slide to pay", so no earlier call's read will do.
  if ((args.kind === "drag" || isSwipe(args)) && args.selector !== undefined) yield* screenToJudge
  const known = given.length > 0 ? yield* viewportAround(given) : undefined
  // The start is confirmed last, since that is where the finger lands.
  const destination = args.to && (yield* locate(args.to))
  const to = destination?.point ?? end
  if (args.selector !== undefined) {
    const target = yield* locate(args.selector, { alongWith: destination })
    if (isSwipe(args)) return yield* swipeRow(target, args.kind === "swipe_left")
    const room = uncoveredPart(target.screen.layout, target.node) ?? target.node.rect
    return yield* touchTarget(target, touchOf(args, target.point, to ?? target.point, room))
  }
  const viewport = known ?? (yield* viewportAround([]))
  const at = start ?? centre(frameOf(viewport))
  return yield* touchPoint(touchOf(args, at, to ?? at, frameOf(viewport)), viewport)
})

/** Makes a long press, double tap, drag or pinch, swipes a row, or swipes back from the edge. */
export const gesture = defineTool({
  ...ACTION,
  name: "pua_gesture",
  description:
    "Make a gesture at a selector or x, y. swipe_left on a row shows its actions, such as Delete. back swipes from the edge.",
  arguments: Fields.pipe(rule(problemWith), accepting<GestureInput>()),
  result: ActionResult,
  inFlow: touching,
  run: (args) => act(args, Effect.as(perform(args), { result: SENT }))
})
