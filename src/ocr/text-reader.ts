import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { packagePath } from "../core/package.ts"
import { startWorker, type Worker } from "../core/processes.ts"
import { scrub } from "../core/scrub.ts"
import type { PictureText } from "../screen/picture/text.ts"
import { Reply, type Sheet } from "./protocol.ts"

/** The picture is damaged, or the engine cannot run. */
export class OcrFailed extends Data.TaggedError("OcrFailed")<{ readonly message: string }> {}

/** Recognises the texts in a picture, on this computer. */
export interface TextReaderService {
  readonly read: (sheet: Sheet) => Effect.Effect<ReadonlyArray<PictureText>, OcrFailed>
}

export class TextReader extends Effect.Tag("iphone-use/TextReader")<TextReader, TextReaderService>() {}

export interface WorkerOptions {
  readonly program?: string
  /** How long the worker is kept after its last picture. */
  readonly idleMillis?: number
}

/** Longer than a model usually takes over a turn. */
const IDLE_MILLIS = 60_000
const ANSWER_SECONDS = 25
const LONGEST_REASON = 200

const failed = (reason: string): OcrFailed => new OcrFailed({ message: scrub(reason).slice(0, LONGEST_REASON) })

/**
 * The engine runs in a process of its own: its memory goes back to the system when it ends, and its crash is not ours. That
 * process never keeps this one alive, and ends with it.
 */
export const makeTextReader = ({ program, idleMillis = IDLE_MILLIS }: WorkerOptions = {}): TextReaderService => {
  const turn = Effect.unsafeMakeSemaphore(1)
  let worker: Worker | undefined
  let idle: NodeJS.Timeout | undefined
  const stop = (): void => {
    worker?.kill("SIGKILL")
    worker = undefined
  }
  const start = async (): Promise<Worker> => {
    const started = await startWorker(program ?? packagePath("dist", "ocr", "worker.js"))
    const forget = (): void => (worker === started ? stop() : undefined)
    return started.on("error", forget).on("exit", forget)
  }
  const ask = (asked: Worker, sheet: Sheet): Effect.Effect<unknown, OcrFailed> =>
    Effect.async((resume) => {
      const finish = (outcome: Effect.Effect<unknown, OcrFailed>): void => {
        asked.off("message", onReply).off("exit", onExit).off("error", onError).unref()
        resume(outcome)
      }
      const onReply = (reply: unknown): void => finish(Effect.succeed(reply))
      const onExit = (status: number | null, signal: string | null): void =>
        finish(failed(`The OCR worker ended with ${signal ?? `status ${status}`}.`))
      const onError = ({ message }: Error): void => finish(failed(`The OCR worker cannot be reached: ${message}`))
      asked.on("message", onReply).on("exit", onExit).on("error", onError).ref()
      asked.send(sheet)
      // Its answer would be taken for that of the next sheet.
      return Effect.sync(stop)
    })
  const read = Effect.fnUntraced(function* (sheet: Sheet) {
    clearTimeout(idle)
    const running = yield* Effect.tryPromise({
      try: async () => (worker ??= await start()),
      catch: (cause) => failed(`The OCR worker cannot be started: ${String(cause)}`)
    }).pipe(Effect.uninterruptible)
    const reply = yield* ask(running, sheet).pipe(
      Effect.timeoutFail({ duration: ANSWER_SECONDS * 1000, onTimeout: () => failed(`OCR took over ${ANSWER_SECONDS} s.`) }),
      Effect.filterOrFail(Schema.is(Reply), () => failed("The OCR worker's answer is not a reading."))
    )
    return "texts" in reply ? reply.texts : yield* failed(reply.failure)
  })
  const rest = Effect.sync(() => (idle = setTimeout(stop, idleMillis).unref()))
  return { read: (sheet) => turn.withPermits(1)(Effect.ensuring(read(sheet), rest)) }
}

/** All of a program's phones share one worker, since each would take hundreds of megabytes. */
export const sharedTextReader: TextReaderService = makeTextReader()
