import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { Redaction } from "../../core/call.ts"
import { Count, List, Text } from "../../core/shapes.ts"
import { heldAreas } from "../../owner/holds.ts"
import { Policy, type PolicyRules } from "../../owner/policy.ts"
import { type Sighting, sightingsOf } from "../../screen/match/sightings.ts"
import { digest, type Line } from "../../screen/outline/refs.ts"
import { isLockScreen, isUnreadable, type Screen } from "../../screen/screen.ts"
import { LAST_SCREEN, SIGHTINGS } from "../../store/files.ts"
import { load, note, Store } from "../../store/store.ts"

export const rulesOf = (policy: PolicyRules): string => digest(policy.hold_labels)

/** Saves what other processes need. A failed save is safe: the journal then fails too, so no touch is sent on old data. */
export const saveLastScreen = Effect.fnUntraced(function* (screen: Screen, writes: number) {
  const policy = yield* Policy
  const held = (yield* Redaction).mask(heldAreas(screen, policy))
  const { app, unread, tree } = screen
  const locked = isLockScreen(screen) || undefined
  yield* note(LAST_SCREEN, (before) =>
    isUnreadable(screen) && !unread && before?.writes === writes
      ? before
      : { writes, nodes: tree.nodes.length, app, locked, unread, rules: rulesOf(policy), held }
  )
})

const SCREENS_KEPT = 8
const Sightings = Schema.suspend(() => Schema.parseJson(List(Schema.Tuple(Text, Count, Count))))

/** Notes where lines were when their refs were given to a caller. */
export const saveSightings = (screen: Screen, lines: ReadonlyArray<Line>): Effect.Effect<void, never, Store> => {
  const latest = JSON.stringify(sightingsOf(screen, lines))
  return note(SIGHTINGS, (all) => [latest, ...all.filter((line) => line !== latest)].slice(0, SCREENS_KEPT))
}

/** The screen on which a ref was last given out, if that was recent. */
export const sightingsWith = (ref: string): Effect.Effect<ReadonlyArray<Sighting> | undefined, never, Store> =>
  Effect.map(load(SIGHTINGS), (lines) =>
    Option.getOrUndefined(Schema.decodeUnknownOption(Sightings)(lines.find((line) => line.includes(`["${ref}`))))
  )
