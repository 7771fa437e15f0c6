// Tries what iphone-use assumes of a phone, in Settings and on the Home Screen, and stores the fallbacks that it needs.
import * as Effect from "effect/Effect"
import { connect } from "node:net"
import { NotReady, type ToolError } from "../core/errors.ts"
import { awaitForeground, goHome, launchApp } from "../phone/input/apps.ts"
import { capture, lookAlike } from "../phone/read/capture.ts"
import { displaySize } from "../phone/read/display.ts"
import { requireUnlocked } from "../phone/read/lock-screen.ts"
import { ScreenReader } from "../phone/read/reader.ts"
import { findStream, readStream } from "../preview/mjpeg.ts"
import { isUnreadable, type Screen, SPRINGBOARD } from "../screen/screen.ts"
import { RunnerBackend } from "../setup/backends/backend.ts"
import type { Plan } from "../steps/plan.ts"
import { appsBeside, foregroundApp } from "../wda/active-apps.ts"
import { requireWritesAllowed } from "../wda/once.ts"
import { type Assumption, hasFailed, readLessons, setAssumptions, WAYS_OUT } from "../wda/lessons.ts"
import { routes } from "../wda/routes.ts"
import { read } from "../wda/wda.ts"
import { type Check, runTrials, type Skipped, type Trial } from "./check.ts"
import { LOOKUP_TRIALS, pageTrials, SCROLL_TRIALS, SETTINGS, TYPING_TRIAL } from "./gestures.ts"

export interface SelfTest {
  readonly ok: boolean
  readonly checks: ReadonlyArray<Check>
  /** What could not be tried on this phone as it was. */
  readonly skipped: ReadonlyArray<Skipped>
  /** The assumptions whose slower way is now used for this phone. */
  readonly fallbacks: ReadonlyArray<string>
  readonly versions: { readonly wda?: string | undefined; readonly ios?: string | undefined }
  /** Why the run ended early. */
  readonly error?: ToolError
}

/** The time budget. Its last fifth is kept for putting things back. */
export const SELFTEST_SECONDS = 110

const stillAssumed = (assumption: Assumption) => Effect.negate(hasFailed(assumption))

/** Switches apps. A failure turns the fallback on, so it is tried once more. */
const switchTo = (bundleId: string) => {
  const once = Effect.zipRight(bundleId === SPRINGBOARD ? goHome : launchApp(bundleId), awaitForeground(bundleId))
  return Effect.catchTag(once, "PostconditionFailed", () => once)
}

const accepts = (host: string, port: number): Effect.Effect<boolean> =>
  Effect.async((resume) => {
    const socket = connect({ host, port, timeout: 1500 })
    const end = (open: boolean) => (): void => resume(Effect.sync(() => (socket.destroy(), open)))
    socket.on("connect", end(true)).on("error", end(false)).on("timeout", end(false))
    return Effect.sync(() => socket.destroy())
  })

const closedPorts = Effect.gen(function* () {
  const [host, ports] = [(yield* read(routes.status)).ios?.ip, (yield* RunnerBackend.phoneInUse()).networkPorts]
  if (!host || ports.length === 0) return { untried: "The phone has no address on a network." }
  return !(yield* Effect.forEach(ports, (port) => accepts(host, port), { concurrency: 2 })).includes(true)
})

const stream = Effect.gen(function* () {
  const address = yield* findStream(yield* read(routes.status))
  if (address === undefined) return { untried: "It is not known where this runner's stream is." }
  const frame = yield* Effect.makeLatch()
  return yield* Effect.race(
    Effect.as(frame.await, true),
    Effect.as(
      readStream(address, () => frame.unsafeOpen()),
      false
    )
  )
})

const trials = (): ReadonlyArray<Trial> => {
  let startedIn = SPRINGBOARD
  let settings: Screen | undefined
  return [
    {
      name: "runner",
      claim: "The runner is ready, and its queue answers",
      run: Effect.gen(function* () {
        if ((yield* read(routes.status)).ready !== true) return yield* new NotReady("WebDriverAgent says that it is not ready.")
        return yield* Effect.as(read(routes.locked), true)
      })
    },
    {
      name: "unlocked",
      claim: "The phone is unlocked, by WebDriverAgent's word and by its screen",
      otherwise: "Unlock it, and run this again.",
      run: Effect.gen(function* () {
        yield* Effect.all([requireWritesAllowed, requireUnlocked(true)])
        startedIn = yield* foregroundApp
        // The owner's own app is not read.
        if (startedIn === SPRINGBOARD) yield* ScreenReader.settled()
        return true
      })
    },
    {
      name: "launch",
      claim: "Settings opens without being waited for",
      run: Effect.zipRight(switchTo(SETTINGS), stillAssumed("launch"))
    },
    {
      name: "source",
      claim: "Its page can be read",
      run: Effect.map(ScreenReader.settled(), ({ screen }) => !isUnreadable((settings = screen)) && screen.app === SETTINGS)
    },
    { name: "active_app", claim: "No invisible overlay is taken for the app in front", run: stillAssumed("active_app") },
    {
      name: "app_list",
      claim: "The list of active apps holds the app in front",
      run: Effect.flatMap(ScreenReader.settled(), ({ screen }) =>
        Effect.zipRight(Effect.repeatN(appsBeside(screen), 1), stillAssumed("app_list"))
      )
    },
    { name: "display_size", claim: "The display's size can be read", run: Effect.map(displaySize, (size) => size !== undefined) },
    {
      name: "screenshots",
      claim: "Two pictures of a still screen are alike",
      otherwise: "Heavy pages take two reads to settle.",
      run: Effect.flatMap(Effect.all([capture(), capture()]), ([one, other]) => lookAlike(one, other))
    },
    ...LOOKUP_TRIALS,
    ...SCROLL_TRIALS,
    ...pageTrials(),
    TYPING_TRIAL,
    {
      name: "settings_restored",
      claim: "Settings is on the page where it was",
      tidies: true,
      run: Effect.map(
        ScreenReader.settled(),
        ({ screen }) => screen.title === settings?.title && !screen.layout.keyboard === !settings.layout.keyboard
      )
    },
    {
      name: "home",
      claim: "Home leaves the app",
      tidies: true,
      run: Effect.zipRight(switchTo(SPRINGBOARD), stillAssumed("home"))
    },
    {
      name: "app_restored",
      claim: "What was in front is in front again",
      tidies: true,
      run: Effect.gen(function* () {
        return (startedIn === SPRINGBOARD ? yield* foregroundApp : yield* switchTo(startedIn)) === startedIn
      })
    },
    { name: "stream", claim: "The screen's stream gives a picture", otherwise: "The preview uses screenshots.", run: stream },
    {
      name: "closed_ports",
      claim: "Neither of the runner's ports can be reached from this computer over the network",
      otherwise: "Anyone on that network can watch and drive the phone. Run: iphone-use setup --loopback-only",
      run: closedPorts
    }
  ]
}

const selfTest = Effect.fnUntraced(function* (onCheck: (check: Check | Skipped) => Effect.Effect<void>) {
  const { assumptions: before } = yield* readLessons
  yield* setAssumptions({})
  const { checks, skipped, stoppedBy } = yield* runTrials(trials(), onCheck)
  // What was not tried stays as it was known.
  const untried = Object.entries(before).filter(([name]) => !checks.some((check) => check.name === name))
  const assumptions = { ...(yield* readLessons).assumptions, ...Object.fromEntries(untried) }
  yield* setAssumptions(assumptions)
  const status = stoppedBy === undefined ? yield* Effect.orElseSucceed(read(routes.status), () => undefined) : undefined
  return {
    ok: checks.every(({ ok }) => ok),
    checks,
    skipped,
    fallbacks: Object.keys(WAYS_OUT).filter((name) => assumptions[name] === "failed"),
    versions: { wda: status?.build?.version, ios: status?.os?.version },
    ...(stoppedBy && { error: stoppedBy })
  } satisfies SelfTest
})

export const planSelfTest = (onCheck: (check: Check | Skipped) => Effect.Effect<void>): Plan<SelfTest, never> => ({
  tool: "selftest",
  access: "reads",
  run: Effect.map(selfTest(onCheck), (result) => ({ result }))
})
