// What a failure leaves behind: the screen, the app's log and any crash report. It is kept with or without a report.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { crashesOf, logOf } from "../../apps/records.ts"
import type { Crash } from "../../apps/results.ts"
import { Redaction } from "../../core/call.ts"
import { loggedOr } from "../../core/log.ts"
import { poll } from "../../core/pace.ts"
import { newStem, saveArtifact } from "../../store/artifacts.ts"
import type { Shot } from "./camera.ts"

export interface Remains {
  readonly shot: Shot | undefined
  /** The app's last lines since the flow began. */
  readonly log: ReadonlyArray<string>
  readonly crash: (Crash & { readonly report: string }) | undefined
  /** Why something is missing. */
  readonly gaps: ReadonlyArray<string>
  /** Where each has been saved. */
  readonly files: Partial<Record<"screen" | "log" | "crash", string>>
}

const LOG_LINES = 2000

/** iOS writes a report some seconds after the crash. */
const REPORT_MILLIS = 10_000

const NO_REPORT = "There is no crash report yet. iOS can take a minute to write one, which `pua_app` then gives."

interface Scene {
  readonly shot: Shot | undefined
  /** The app that the flow names. No other's records are read. */
  readonly app: string | undefined
  readonly hasQuit: boolean
  /** When the try began. What is older belongs to another. */
  readonly startedAt: number
}

const recordsOf = Effect.fnUntraced(function* (app: string, { hasQuit, startedAt }: Scene) {
  const elapsed = Effect.map(Clock.currentTimeMillis, (now) => (now - startedAt) / 1000)
  const log = yield* Effect.either(Effect.flatMap(elapsed, (seconds) => logOf(app, seconds)))
  const look = Effect.flatMap(elapsed, (seconds) => Effect.map(crashesOf(app, seconds), ({ crashes }) => crashes[0]))
  const found = yield* Effect.either(
    Effect.map(
      poll(() => look, { until: (crash) => crash !== undefined || !hasQuit, forMillis: REPORT_MILLIS, everyMillis: 1000 }),
      ({ last }) => last
    )
  )
  const newest = Either.getOrUndefined(found)
  return {
    log: Either.getOrElse(log, () => []).slice(-LOG_LINES),
    crash: newest && { ...newest.crash, report: newest.report },
    gaps: [
      ...(Either.isLeft(log) ? [log.left.message] : []),
      ...(!hasQuit || newest !== undefined ? [] : [Either.isLeft(found) ? found.left.message : NO_REPORT])
    ]
  }
})

export const keepRemains = Effect.fnUntraced(function* (scene: Scene) {
  const { shot, app } = scene
  const records = app === undefined ? { log: [], crash: undefined, gaps: [] } : yield* recordsOf(app, scene)
  const [{ log, crash, gaps }, stem] = [(yield* Redaction).mask(records), yield* newStem]
  const keep = (name: keyof Remains["files"], ending: string, content: Uint8Array | string | undefined) =>
    content === undefined || content === ""
      ? Effect.succeed({})
      : loggedOr(
          "keep a failure's evidence",
          {}
        )(Effect.map(saveArtifact(`${stem}.${ending}`, Buffer.from(content)), (path) => ({ [name]: path })))
  const files = {
    ...(yield* keep("screen", "jpg", shot && "jpeg" in shot ? shot.jpeg : undefined)),
    ...(yield* keep("log", "log", log.map((line) => `${line}\n`).join(""))),
    ...(yield* keep("crash", "ips", crash?.report))
  }
  const remains: Remains = { shot, log, crash, gaps, files }
  return remains
})
