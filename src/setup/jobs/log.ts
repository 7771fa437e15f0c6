// A job's log. It is written with synchronous calls, so that lines from several callbacks keep their order.
import * as Effect from "effect/Effect"
import { appendFileSync, closeSync, fstatSync, openSync, readSync, statSync, writeFileSync } from "node:fs"
import type { SetupFailed } from "../../core/errors.ts"
import { logged, loggedOr } from "../../core/log.ts"
import { type Invocation, Processes } from "../../core/processes.ts"
import { scrub } from "../../core/scrub.ts"
import { attempt, PRIVATE_FILE } from "../../store/disk.ts"
import { ADVICE_ON, causesIn, WAITING_FOR_UNLOCK } from "../causes.ts"
import { setupFailed } from "../context.ts"

export type Log = (line: string) => void

const TAIL_BYTES = 12_000
const TAIL_LINES = 35
const MAX_BYTES = 4 * 1024 * 1024
const KEPT_BYTES = 512 * 1024
const CLUES_KEPT = 8

const lastBytes = (path: string, count: number): Buffer => {
  const descriptor = openSync(path, "r")
  try {
    const { size } = fstatSync(descriptor)
    const bytes = Buffer.alloc(Math.min(size, count))
    return bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, size - bytes.length))
  } finally {
    closeSync(descriptor)
  }
}

export const logTail = (path: string): Effect.Effect<string> =>
  attempt(`read ${path}`, () => lastBytes(path, TAIL_BYTES)).pipe(
    Effect.map((bytes) => scrub(bytes.toString()).trimEnd().split("\n").slice(-TAIL_LINES).join("\n")),
    loggedOr("read a job's log", "")
  )

/** XCTest prints a timed line for each thing that it finds, touches or types, for the owner too, with labels and points. */
const ACTIVITY = /^\s*t =\s+\S+s\s+(?!Start Test|Set Up|Tear Down|Assertion Failure)\S/

/** Adds a scrubbed line, and cuts a large log down to its end. It never fails: a full disk is no reason to stop a runner. */
export const appendLog = (path: string, line: string): Effect.Effect<void> =>
  attempt(`write ${path}`, () => {
    if (ACTIVITY.test(line)) return
    appendFileSync(path, `${scrub(line)}\n`, { mode: PRIVATE_FILE })
    if (statSync(path).size > MAX_BYTES) writeFileSync(path, lastBytes(path, KEPT_BYTES))
  }).pipe(logged("add to a job's log"))

/** Looks at each line of a program's output, and may end the job for it. */
export type Watcher = (line: string) => SetupFailed | undefined

export const watchForLock: Watcher = (line) =>
  WAITING_FOR_UNLOCK.test(line)
    ? setupFailed("xcodebuild was waiting for a locked phone, and was stopped.", [ADVICE_ON.locked])
    : undefined

/** Runs a program to its end, with its output in the log. */
export const runLogged = Effect.fnUntraced(function* (program: Invocation, log: Log, watch?: Watcher) {
  log(`$ ${program.command.join(" ")}`)
  // The line that explains a failure can be far above the log's tail, so such lines go into the error.
  const clues = new Set<string>()
  const running = (yield* Processes).follow(program, (line) => {
    log(line)
    if (clues.size < CLUES_KEPT && /\berror\b/i.test(line) && causesIn(line).length > 0) clues.add(line.trim().slice(0, 500))
    return watch?.(line)
  })
  yield* Effect.catchTag(running, "CommandFailed", ({ message }) => setupFailed([message, ...clues].join("\n"), []))
})
