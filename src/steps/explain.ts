// What an error gains on its way out: advice, and the screen to follow it on.
import * as Effect from "effect/Effect"
import { ADVICE, ANSWER_ALERT, channelFault, recoveryFor } from "../core/advice.ts"
import { progress } from "../core/call.ts"
import type { ToolError } from "../core/errors.ts"
import { withDetails } from "../core/failure.ts"
import { loggedOr } from "../core/log.ts"
import type { Recovery } from "../core/shapes.ts"
import { readAlert, withSystemAlert } from "../phone/read/alerts.ts"
import { present, presentPicture } from "../phone/read/observation.ts"
import { maySavePicture } from "../phone/read/picture.ts"
import { ScreenReader, stillScreen } from "../phone/read/reader.ts"
import { hasAlert } from "../phone/target/way-on.ts"

const CHANNEL_FAULT = {
  category: "channel_runtime",
  // `tool` and `arguments` are the Python plugin's names here.
  recovery: { ...ADVICE.invalid_response, tool: "pua_ready", arguments: { screenshot: false }, replay_action: false }
} as const

/** The advice for an error's code, unless that would send the caller to coordinates under an alert. */
const usualAdvice = Effect.fnUntraced(function* (error: ToolError) {
  const advice = recoveryFor(error)
  if (advice.use !== "coordinates") return advice
  // Typing without a selector has read no screen, and an alert is a likely reason for a field to lose the focus.
  const screen = error._tag === "NoFocusedField" ? undefined : yield* ScreenReader.last
  const isUnderAlert =
    screen === undefined ? (yield* loggedOr("look for an alert", undefined)(readAlert)) !== undefined : hasAlert(screen)
  if (!isUnderAlert) return advice
  return error._tag === "AmbiguousTarget" ? { ...advice, use: "screenshot" as const } : { ...advice, ...ANSWER_ALERT }
})

const outlineNow = Effect.gen(function* () {
  const own = (yield* progress).lastRead === undefined ? undefined : yield* ScreenReader.remembered()
  return yield* present(yield* withSystemAlert(own ?? (yield* stillScreen), false))
})

/** Adds the outline where the advice leaves the caller a choice, which would otherwise cost a call to make. */
const withOutline = Effect.fnUntraced(function* <E extends ToolError>(error: E, { next_tool }: Recovery) {
  const hasChoice = next_tool === undefined || next_tool === ANSWER_ALERT.next_tool
  if (!hasChoice || error.observation !== undefined || error.uncertain) return error
  const observation = yield* loggedOr("read the screen after an error", undefined)(outlineNow)
  return observation === undefined ? error : withDetails(error, { observation })
})

/** Adds the advice, the outline and the screenshot that go with an error. A read that fails leaves the error standing. */
export const explain = Effect.fnUntraced(function* <E extends ToolError>(bare: E) {
  if (bare.recovery === undefined && channelFault(bare) !== undefined) return withDetails(bare, CHANNEL_FAULT)
  const recovery = bare.recovery ?? (yield* usualAdvice(bare))
  const tried = bare.recovery !== undefined && (bare.observation?.image ?? bare.observation_error) !== undefined
  if (recovery.use === undefined || tried || !(yield* maySavePicture)) return withDetails(bare, { recovery })
  const error = yield* withOutline(bare, recovery)
  if (!(yield* maySavePicture)) return withDetails(error, { recovery })
  return yield* Effect.match(presentPicture(false), {
    onSuccess: (picture) =>
      withDetails(error, {
        observation: { ...picture, ...error.observation, image: picture.image },
        recovery
      }),
    onFailure: ({ code, message }) =>
      withDetails(error, {
        observation_error: { code, message },
        // A call that is ready to be made needs no picture.
        recovery: recovery.next_arguments
          ? recovery
          : { ...recovery, next_tool: "pua_observe", next_arguments: { mode: "screenshot" } }
      })
  })
})
