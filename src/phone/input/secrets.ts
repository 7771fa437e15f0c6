// Passwords, PINs and codes are the owner's to enter, by whatever means.
import * as Effect from "effect/Effect"
import { Step } from "../../core/call.ts"
import { NotEditable } from "../../core/errors.ts"
import { beginPause } from "../../owner/pause.ts"
import { isTestApp, Policy } from "../../owner/policy.ts"
import type { Point } from "../../screen/geometry.ts"
import { sameNames, sameShape } from "../../screen/match/predicate.ts"
import type { Screen } from "../../screen/screen.ts"
import { asksForSecret, isSecretAlone, secretFields } from "../../screen/secrets/fields.ts"
import { entersText } from "../../screen/secrets/keys.ts"
import { isField } from "../../screen/tree/node.ts"
import { foregroundApp } from "../../wda/active-apps.ts"
import { stillScreen } from "../read/reader.ts"
import { focusedElement, type LiveElement } from "../target/lookup.ts"

/** The phone is asked what is in front, since a sheet of the system's can ask for a real password over a test app. */
const isInTestApp = Effect.gen(function* () {
  const policy = yield* Policy
  return (policy.test_apps ?? []).length > 0 && isTestApp(policy, yield* foregroundApp)
})

const leaveToOwner = Effect.gen(function* () {
  if (yield* isInTestApp) return
  yield* beginPause("authentication", "tool")
  const next_step =
    'Ask the owner to enter it on the phone. When they say they are done, call pua_screen {"action":"resume"} and observe.'
  return yield* new NotEditable(
    "That would enter a password, PIN or code. The phone is now paused, so that its owner can do so unobserved.",
    { secure_field: true, recovery: { next_step, replay_action: false } }
  )
})

/** Pauses the phone for its owner and fails, unless the step types a flow's declared secret, or types in a test app. */
export const leaveIfSecret = Effect.fnUntraced(function* (secret: boolean) {
  if (secret && !(yield* Step).secret) yield* leaveToOwner
})

/** A field that has moved since the read could be any of those with its names. */
const isSecretOn = (screen: Screen, field: LiveElement): boolean => {
  const node = screen.tree.nodes.find((each) => sameShape(each, field))
  const secret = secretFields(screen)
  return node === undefined ? [...secret].some((each) => sameNames(each, field)) : secret.has(node)
}

/** The screen is read only for a field whose own names leave it open. */
export const isSecret = Effect.fnUntraced(function* (field: LiveElement) {
  return isSecretAlone(field) ?? isSecretOn(yield* stillScreen, field)
})

/** Whether typing may read back a field that it has not focused itself. */
export const mayRead = Effect.fnUntraced(function* (field: LiveElement) {
  return (yield* Step).secret || !(yield* isSecret(field))
})

/** Pauses for the owner if a touch would press a key, of the keyboard or of a pad, that goes into a secret. */
export const leaveSecretKeys = Effect.fnUntraced(function* (screen: Screen, at: Point) {
  if (!entersText(screen, at) || !asksForSecret(screen)) return
  const focus = yield* focusedElement
  if (focus === undefined || !isField(focus) || (isSecretAlone(focus) ?? isSecretOn(screen, focus))) yield* leaveToOwner
})
