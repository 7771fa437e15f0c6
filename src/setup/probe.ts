import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import { wdaUrl } from "../store/config-file.ts"
import { Transport } from "../wda/transport.ts"
import type { Setup } from "./context.ts"

export interface Service {
  readonly reachable: boolean
  readonly ready: boolean
  /** Whether a runner that says it is ready also takes requests. Missing where that was not looked into. */
  readonly health?: "responsive" | "starting" | "busy_or_hung"
  readonly wda?: Readonly<Record<string, unknown>>
  readonly error?: string
}

const Status = Schema.parseJson(Schema.Struct({ value: Schema.Record({ key: Schema.String, value: Schema.Unknown }) }))

/** Asks WebDriverAgent for its status, which needs no session and shows nothing of the screen. */
export const probeService: Setup<Service, never> = Effect.gen(function* () {
  const url = `${yield* wdaUrl}/status`
  const { status, body } = yield* (yield* Transport).send({ url, method: "GET", body: undefined, timeoutMillis: 1500 })
  return yield* Effect.match(Schema.decode(Status)(body.toString()), {
    onSuccess: ({ value }): Service => ({ reachable: true, ready: status === 200 && value.ready === true, wda: value }),
    onFailure: (): Service => ({ reachable: true, ready: false, error: `What answers at ${url} is not WebDriverAgent.` })
  })
}).pipe(Effect.catchAll(({ message }) => Effect.succeed({ reachable: false, ready: false, error: message })))

/** A runner can answer for tens of seconds after its xcodebuild has gone. This gives it a minute, and says whether it stopped. */
export const awaitSilence: Setup<boolean, never> = probeService.pipe(
  Effect.repeat({ while: ({ reachable }) => reachable, schedule: Schedule.spaced("500 millis") }),
  Effect.timeout("1 minute"),
  Effect.isSuccess
)
