import * as Effect from "effect/Effect"
import { advised } from "../core/advice.ts"
import { InvalidArgument, type ToolError } from "../core/errors.ts"
import { layerForClient } from "../runtime/iphone.ts"
import { errorReply } from "../runtime/pipeline.ts"
import { reply } from "../runtime/reply.ts"
import type { Finished } from "../steps/plan.ts"
import type { PhoneOptions } from "./options.ts"
import { exitWith, print } from "./terminal.ts"

const MAX_BYTES = 1024 * 1024

const readStdin: Effect.Effect<string, InvalidArgument> = Effect.tryPromise({
  try: async () => {
    const chunks: Array<Buffer> = []
    let bytes = 0
    for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
      if ((bytes += chunk.length) > MAX_BYTES) throw new RangeError()
      chunks.push(chunk)
    }
    return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks))
  },
  catch: () => new InvalidArgument("The arguments on stdin must be UTF-8, and 1 MiB at most.")
})

// The parser's own message quotes the text, which may be something that was meant to be typed.
const NOT_JSON = `The arguments are not valid JSON. Write them as in '{"selector":{"label":"OK"}}', with finite numbers.`

const parseJson = (text: string): Effect.Effect<unknown, InvalidArgument> =>
  Effect.try({ try: (): unknown => JSON.parse(text), catch: () => new InvalidArgument(NOT_JSON) })

type Printed = Pick<Finished, "result" | "ok"> & { readonly error?: unknown }

const callThrough = Effect.fnUntraced(function* (fleet: string, phone: PhoneOptions, name: string, input: unknown) {
  const { openLine } = yield* Effect.promise(() => import("../fleet/caller.ts"))
  return yield* (yield* openLine(fleet, phone, "shell")).line.call(name, input)
}, Effect.scoped)

/** Makes one call, prints its one JSON document, and sets the exit code. */
export const callOnce = (name: string, json: string, phone: PhoneOptions, fleet?: string): Effect.Effect<void> =>
  (json === "-" ? readStdin : Effect.succeed(json)).pipe(
    Effect.flatMap(parseJson),
    Effect.flatMap((input): Effect.Effect<Printed, ToolError> =>
      fleet === undefined ? Effect.provide(reply(name, input), layerForClient(phone)) : callThrough(fleet, phone, name, input)
    ),
    Effect.catchAll((error) => Effect.succeed(errorReply(advised(error)))),
    Effect.flatMap(({ result, error, ok = true }) =>
      Effect.zipRight(exitWith(ok && error === undefined ? 0 : 1), print(JSON.stringify(result)))
    )
  )
