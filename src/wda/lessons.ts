// What this phone has shown about our assumptions. It holds for one runner on one iOS, and is tried afresh after that.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Store } from "../store/store.ts"

const FILE = "lessons.json"
const APPS_KEPT = 100

/** Each assumption that has a slower, safe way round it. */
export const WAYS_OUT = {
  predicates: "targets are found by name, and the screen is read again before a touch",
  display_size: "touches take the routes that WebDriverAgent rescales",
  app_list: "the app in front and system alerts are asked about one by one",
  active_app: "WebDriverAgent is told which app is in front",
  actions: "touches take WebDriverAgent's own gesture routes",
  shallow_gestures: "touches are made with a whole snapshot",
  glide: "lists are scrolled with the exact drag",
  launch: "apps are activated, which waits for them",
  home: "Home is pressed as a button"
} as const

export type Assumption = keyof typeof WAYS_OUT

const AppLessons = Schema.Struct({
  /** `exact` where a glide overshot or did nothing, and `short` where the exact drag overshot too. */
  drag: Schema.optional(Schema.Literal("exact", "short")),
  /** Some page of it takes seconds to read. */
  heavy: Schema.optional(Schema.Boolean),
  /** How many reads have run out of time since the last whole one, and when the latest did. */
  timeouts: Schema.optional(Schema.Number),
  timed_out_at: Schema.optional(Schema.Number),
  screenshots_fail: Schema.optional(Schema.Boolean)
})

export type AppLessons = typeof AppLessons.Type

const Lessons = Schema.Struct({
  runner: Schema.optional(Schema.String),
  assumptions: Schema.Record({ key: Schema.String, value: Schema.Literal("held", "doubted", "failed") }),
  apps: Schema.Record({ key: Schema.String, value: AppLessons })
})

export type Lessons = typeof Lessons.Type

export const readLessons = Effect.map(
  Effect.flatMap(Store, (files) => files.read(FILE, Lessons)),
  (lessons): Lessons => lessons ?? { assumptions: {}, apps: {} }
)

// A lesson that cannot be saved is only learnt again.
const learn = Effect.fnUntraced(function* (change: (known: Lessons) => Lessons) {
  const known = yield* readLessons
  const changed = change(known)
  if (JSON.stringify(changed) !== JSON.stringify(known)) yield* Effect.ignore((yield* Store).write(FILE, changed))
})

/** Forgets what was learnt under another runner or another iOS. Neither can change without a new session. */
export const noteRunner = (runner: string): Effect.Effect<void, never, Store> =>
  learn((known) => (known.runner === runner ? known : { runner, assumptions: {}, apps: {} }))

export const hasFailed = (assumption: Assumption): Effect.Effect<boolean, never, Store> =>
  Effect.map(readLessons, ({ assumptions }) => assumptions[assumption] === "failed")

/** `doubted` is for a sign that could have another cause: it takes two, and counts for nothing once the assumption has held. */
export const noteAssumption = Effect.fnUntraced(function* (assumption: Assumption, seen: Lessons["assumptions"][string]) {
  yield* learn((known) => {
    const before = known.assumptions[assumption]
    const verdict = seen !== "doubted" || before === undefined ? seen : before === "held" ? before : "failed"
    return { ...known, assumptions: { ...known.assumptions, [assumption]: verdict } }
  })
})

export const clearDoubt = Effect.fnUntraced(function* (assumption: Assumption) {
  if ((yield* readLessons).assumptions[assumption] === "doubted") yield* noteAssumption(assumption, "held")
})

export const setAssumptions = Effect.fnUntraced(function* (assumptions: Lessons["assumptions"]) {
  yield* learn((known) => ({ ...known, assumptions }))
})

export const lessonsOf = (app: string | undefined): Effect.Effect<AppLessons, never, Store> =>
  Effect.map(readLessons, ({ apps }) => (app !== undefined && Object.hasOwn(apps, app) ? apps[app] : undefined) ?? {})

export const noteApp = Effect.fnUntraced(function* (app: string, lesson: AppLessons) {
  const all = { ...(yield* lessonsOf(app)), ...lesson }
  yield* learn((known) => ({
    ...known,
    apps: Object.fromEntries(Object.entries({ ...known.apps, [app]: all }).slice(-APPS_KEPT))
  }))
})
