// The marker that the arrow keys move from control to control.
import { contains, type Point, type Rect, type Size } from "../../../screen/geometry.ts"
import type { Control } from "../../protocol.ts"
import { act } from "../act.ts"
import { part, setText } from "../dom.ts"
import { boxStyle, placeOf, samplePicture } from "../picture.ts"
import { known } from "../server.ts"
import { changedShare, type Pixels } from "./likeness.ts"
import { neighbourOf } from "./neighbour.ts"
import { allSent } from "./outbox.ts"
import { MIDDLE, moved, WHOLE } from "./stroke.ts"

const NUDGE_PIXELS = 10
/** More than a caret changes. */
const NEW_PICTURE_SHARE = 0.001

const screen = part("screen")

let point = MIDDLE
let aimed: Control | undefined
let listed: { readonly picture: Pixels; readonly controls: ReadonlyArray<Control>; readonly viewport: Size } | undefined

export const aimPoint = (): Point => point

export const isAiming = (): boolean => screen.classList.contains("aiming")

export const stopAiming = (): void => screen.classList.remove("aiming")

const show = (at: Point, on?: { readonly control: Control; readonly viewport: Size }): void => {
  point = at
  aimed = on?.control
  Object.assign(part("aim").style, placeOf(at, WHOLE))
  if (on !== undefined) Object.assign(part("aimed").style, boxStyle(on.control.box, on.viewport))
  part("aimed").hidden = on === undefined
  setText(part("aimed-name"), on?.control.name ?? "")
  screen.classList.add("aiming")
}

/** Keeps the marker, and drops the outline of a control that a touch may be about to take away. */
export const forgetControl = (): void => {
  if (isAiming()) show(point)
}

export const nudge = (arrow: Point): void =>
  show(moved(point, (arrow.x * NUDGE_PIXELS) / screen.clientWidth, (arrow.y * NUDGE_PIXELS) / screen.clientHeight))

const listControls = async (): Promise<typeof listed> => {
  await allSent()
  const picture = samplePicture()
  if (listed !== undefined && changedShare(listed.picture, picture) < NEW_PICTURE_SHARE) return listed
  const { controls, viewport } = (known().state?.by_person && (await act({ action: "controls" }))) || {}
  aimed = undefined
  return (listed = controls && viewport && { picture, controls, viewport })
}

/** Moves to the next control that way. Where the phone names none, the marker moves by a few pixels. */
export const moveAim = async (arrow: Point): Promise<void> => {
  const { controls = [], viewport = WHOLE } = (await listControls()) ?? {}
  const here = { x: point.x * viewport.width, y: point.y * viewport.height }
  const under = aimed ?? controls.findLast(({ box }) => contains(box, here))
  const from: Rect = under?.box ?? { ...here, width: 0, height: 0 }
  const first = controls.toSorted((a, b) => a.box.y - b.box.y || a.box.x - b.box.x).at(arrow.x + arrow.y > 0 ? 0 : -1)
  const control = isAiming() ? (neighbourOf(from, arrow, controls) ?? under ?? first) : first
  if (control === undefined) return nudge(arrow)
  show({ x: control.point.x / viewport.width, y: control.point.y / viewport.height }, { control, viewport })
}
