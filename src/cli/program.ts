import * as NodeRuntime from "@effect/platform-node/NodeRuntime"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as FiberRef from "effect/FiberRef"
import * as HashSet from "effect/HashSet"
import * as Logger from "effect/Logger"
import { printable, printError } from "./terminal.ts"

const toStderr = Logger.make(({ date, logLevel, message }) => {
  process.stderr.write(`${date.toISOString().slice(11, 23)} ${logLevel.label} ${printable([message].flat().join(" "))}\n`)
})

const INTERRUPTED = 130

/** Runs a command as the whole of this process, and exits. */
export const runProgram = (command: Effect.Effect<void>): void => {
  // A reader that has gone away is no reason to die with a stack trace.
  process.stdout.on("error", () => {})
  command.pipe(
    Effect.locally(FiberRef.currentLoggers, HashSet.make(toStderr, Logger.tracerLogger)),
    Effect.tapDefect((cause) => printError(Cause.pretty(cause))),
    // Stdout belongs to JSON, and runMain would report failures there.
    NodeRuntime.runMain({
      disableErrorReporting: true,
      disablePrettyLogger: true,
      teardown: (exit) => process.exit(Exit.isSuccess(exit) ? process.exitCode : Exit.isInterrupted(exit) ? INTERRUPTED : 1)
    })
  )
}
