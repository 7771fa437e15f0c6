// QuickJS, compiled to WebAssembly, in a thread of its own. A script in it has no way to a file, a process or this program's objects.
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Queue from "effect/Queue"
import * as Schema from "effect/Schema"
import { createRequire } from "node:module"
import { Worker } from "node:worker_threads"
import { InvalidFlow } from "../../core/errors.ts"
import { messageOf } from "../../core/failure.ts"
import { maybe, maybeTexts, Texts } from "../../core/shapes.ts"
import { THREAD } from "./thread.ts"

/** For one evaluation. `seconds` leaves out the time in which it waits for its host, and `secondsInAll` does not. */
export const LIMITS = { seconds: 5, secondsInAll: 300, mebibytes: 128 }

const PAGES_IN_A_MEBIBYTE = 16

/** What the thread says: a question for the host, or how an evaluation ended. */
const Message = Schema.Struct({
  ...maybeTexts("what", "value", "thrown", "line", "exhausted"),
  args: maybe(Schema.Array(Schema.Unknown)),
  log: maybe(Texts)
})

type Message = typeof Message.Type

export interface Request {
  readonly code: string
  readonly variables: Readonly<Record<string, string>>
  readonly copied: string | null
  /** Whether its value is wanted, as a text. */
  readonly wanted: boolean
}

/** Answers a script's question. It fails with the message that the script is to get. */
export type Host = (what: string, args: ReadonlyArray<unknown>) => Effect.Effect<unknown, string>

/** Evaluates code. It fails if a limit is passed, and so does every evaluation after that. */
export type Sandbox = (name: string, request: Request) => Effect.Effect<Message, InvalidFlow>

export const openSandbox = Effect.fnUntraced(function* (host: Host) {
  const messages = yield* Queue.unbounded<Message>()
  const signal = new Int32Array(new SharedArrayBuffer(4))
  const start = (): Worker => {
    const { resolve } = createRequire(import.meta.url)
    const [core, variant] = [resolve("quickjs-emscripten-core"), resolve("@jitl/quickjs-wasmfile-release-sync")]
    const workerData = { core, variant, signal, pages: LIMITS.mebibytes * PAGES_IN_A_MEBIBYTE }
    // Its output is dropped: the interpreter prints as it aborts, and this process's own may be an MCP stream.
    return new Worker(THREAD, { eval: true, workerData, env: {}, execArgv: [], stdout: true, stderr: true })
      .on("message", (text) => {
        const message = Schema.decodeUnknownOption(Schema.parseJson(Message))(text)
        messages.unsafeOffer(Option.getOrElse(message, () => ({ exhausted: "it broke the interpreter" })))
      })
      .on("error", (error) => messages.unsafeOffer({ exhausted: messageOf(error) }))
  }
  const cannotStart = (why: string): InvalidFlow => new InvalidFlow(`The sandbox for scripts cannot be started: ${why}.`)
  const thread = yield* Effect.acquireRelease(
    Effect.try({ try: start, catch: (cause) => cannotStart(messageOf(cause)) }),
    (worker) => Effect.promise(() => worker.terminate())
  )
  const ready = yield* messages.take
  if (ready.exhausted !== undefined) return yield* cannotStart(ready.exhausted)

  const converse = Effect.fnUntraced(function* (request: Request) {
    thread.postMessage(JSON.stringify(request))
    for (let left = LIMITS.seconds * 1000; ;) {
      const [took, message] = yield* Effect.timed(Effect.timeoutOption(messages.take, Math.max(0, left)))
      left -= Duration.toMillis(took)
      if (Option.isNone(message) || left < 0)
        return yield* Effect.fail(`ran for more than ${LIMITS.seconds} s, so it may be an endless script`)
      const { what, args = [], exhausted } = message.value
      if (exhausted !== undefined)
        return yield* Effect.fail(`went beyond a script's ${LIMITS.mebibytes} MiB of memory, or its stack (${exhausted})`)
      if (what === undefined) return message.value
      const answer = yield* Effect.match(host(what, args), {
        onSuccess: (value) => ({ value }),
        onFailure: (thrown) => ({ thrown })
      })
      thread.postMessage(JSON.stringify(answer))
      Atomics.store(signal, 0, 1)
      Atomics.notify(signal, 0)
    }
  })
  let ended: InvalidFlow | undefined
  const sandbox: Sandbox = (name, request) =>
    ended ??
    converse(request).pipe(
      Effect.timeoutFail({
        duration: LIMITS.secondsInAll * 1000,
        onTimeout: () => `took more than ${LIMITS.secondsInAll} s with its requests, so it may be an endless script`
      }),
      Effect.catchAll((why) => {
        ended = new InvalidFlow(`${name} ${why}. It was stopped.`)
        return Effect.zipRight(
          Effect.promise(() => thread.terminate()),
          ended
        )
      })
    )
  return sandbox
})
