import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { Discretion } from "../../core/call.ts"
import { heldAreas } from "../../owner/holds.ts"
import { Policy, type PolicyRules } from "../../owner/policy.ts"
import { digest, type Line } from "../../screen/outline/refs.ts"
import { isLockScreen, isUnreadable, type Screen } from "../../screen/screen.ts"
import { type Sighting, sightingsOf } from "../../screen/match/sightings.ts"
import { SCREEN_FILES } from "../../store/artifacts.ts"
import { Store } from "../../store/store.ts"
import { Rect } from "../../wda/routes.ts"

const LastScreen = Schema.Struct({
  writes: Schema.Number,
  nodes: Schema.Number,
  app: Schema.optional(Schema.String),
  locked: Schema.optional(Schema.Boolean),
  unread: Schema.optional(Schema.Boolean),
  /** A digest of the labels that the policy held when `held` was worked out. */
  rules: Schema.String,
  held: Schema.Array(Schema.Struct({ app: Schema.String, label: Schema.String, control: Schema.String, box: Rect }))
})

/** What every process needs from the last screen that any of them read. It keeps no text but the labels of held controls. */
export type LastScreen = typeof LastScreen.Type

export const rulesOf = (policy: PolicyRules): string => digest(policy.hold_labels)

export const loadLastScreen: Effect.Effect<LastScreen | undefined, never, Store> = Effect.flatMap(Store, (files) =>
  files.read(SCREEN_FILES.lastScreen.name, LastScreen)
)

/** A disk that cannot take this cannot take the note of a write either, so no touch is judged by an older screen. */
export const saveLastScreen = (screen: Screen, writes: number): Effect.Effect<void, never, Store | Policy> =>
  Effect.gen(function* () {
    const policy = yield* Policy
    const files = yield* Store
    if (isUnreadable(screen) && !screen.unread && (yield* loadLastScreen)?.writes === writes) return
    const text = JSON.stringify({
      writes,
      nodes: screen.tree.nodes.length,
      app: screen.app,
      locked: isLockScreen(screen) || undefined,
      unread: screen.unread,
      rules: rulesOf(policy),
      held: (yield* Discretion).mask(heldAreas(screen, policy))
    } satisfies LastScreen)
    if (text !== (yield* files.readText(SCREEN_FILES.lastScreen.name)))
      yield* files.writeBytes(SCREEN_FILES.lastScreen.name, text)
  }).pipe(Effect.ignore)

const SIGHTINGS_FILE = "refs.jsonl"
const SCREENS_KEPT = 8
const Sightings = Schema.parseJson(Schema.Array(Schema.Tuple(Schema.String, Schema.Number, Schema.Number)))

/** One line for each of the last few screens whose refs were given out, the newest first. */
const sightingLines: Effect.Effect<ReadonlyArray<string>, never, Store> = Store.pipe(
  Effect.flatMap((files) => files.readText(SIGHTINGS_FILE)),
  Effect.orElseSucceed(() => undefined),
  Effect.map((text) => text?.split("\n") ?? [])
)

/** Notes where lines were when their refs were given to a caller. */
export const saveSightings = (screen: Screen, lines: ReadonlyArray<Line>): Effect.Effect<void, never, Store> =>
  Effect.gen(function* () {
    const known = yield* sightingLines
    const latest = JSON.stringify(sightingsOf(screen, lines))
    const kept = [latest, ...known.filter((line) => line !== latest)].slice(0, SCREENS_KEPT)
    if (known[0] !== latest) yield* Effect.ignore((yield* Store).writeBytes(SIGHTINGS_FILE, kept.join("\n")))
  })

/** The screen on which a ref was last given out, if that was recent. */
export const sightingsWith = (ref: string): Effect.Effect<ReadonlyArray<Sighting> | undefined, never, Store> =>
  Effect.map(sightingLines, (lines) => {
    const latest = lines.find((line) => line.includes(`["${ref}`))
    return Option.getOrUndefined(Schema.decodeUnknownOption(Sightings)(latest))
  })
