// Which of our assumptions hold on this phone, and how its apps behave. It is all reset when the runner or iOS changes.
import * as Effect from "effect/Effect"
import { type AppLessons, LESSONS, type Lessons } from "../store/files.ts"
import { load, note, type Store } from "../store/store.ts"

const APPS_KEPT = 100

/** Each assumption, with the slower and safer fallback that is used once it has failed. */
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

type Noted = Effect.Effect<void, never, Store>

export const readLessons: Effect.Effect<Lessons, never, Store> = load(LESSONS)

/** Forgets what was learnt under another runner or another iOS. Neither can change without a new session. */
export const noteRunner = (runner: string): Noted =>
  note(LESSONS, (known) => (known.runner === runner ? known : { runner, assumptions: {}, apps: {} }))

export const hasFailed = (assumption: Assumption): Effect.Effect<boolean, never, Store> =>
  Effect.map(readLessons, ({ assumptions }) => assumptions[assumption] === "failed")

export const setAssumptions = (assumptions: Lessons["assumptions"]): Noted =>
  note(LESSONS, (known) => ({ ...known, assumptions }))

/** `doubted` is for weak evidence. Two doubts make `failed`, and a doubt is ignored once the assumption is `confirmed`. */
export const noteAssumption = Effect.fnUntraced(function* (assumption: Assumption, seen: Lessons["assumptions"][string]) {
  const { assumptions } = yield* readLessons
  const before = assumptions[assumption]
  const verdict = seen !== "doubted" || before === undefined ? seen : before === "confirmed" ? before : "failed"
  if (verdict === before) return
  yield* Effect.logDebug(`Assumption ${assumption}: ${verdict}${verdict === "failed" ? `, so ${WAYS_OUT[assumption]}` : ""}`)
  yield* setAssumptions({ ...assumptions, [assumption]: verdict })
})

export const clearDoubt = (assumption: Assumption): Noted =>
  Effect.flatMap(readLessons, ({ assumptions }) =>
    assumptions[assumption] === "doubted" ? noteAssumption(assumption, "confirmed") : Effect.void
  )

export const lessonsOf = (app: string | undefined): Effect.Effect<AppLessons, never, Store> =>
  Effect.map(readLessons, ({ apps }) => (app !== undefined && Object.hasOwn(apps, app) ? apps[app] : undefined) ?? {})

export const noteApp = Effect.fnUntraced(function* (app: string, lesson: AppLessons) {
  const all = { ...(yield* lessonsOf(app)), ...lesson }
  yield* Effect.logDebug(`Known of ${app}: ${JSON.stringify(all)}`)
  yield* note(LESSONS, (known) => ({
    ...known,
    apps: Object.fromEntries(Object.entries({ ...known.apps, [app]: all }).slice(-APPS_KEPT))
  }))
})
