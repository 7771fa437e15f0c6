import * as Effect from "effect/Effect"
import { createInterface } from "node:readline"

/** The line that a person types, in lower case. Nothing, if the terminal was closed. */
export const ask = (question: string, output: NodeJS.WriteStream): Effect.Effect<string | undefined> =>
  Effect.async((resume) => {
    const terminal = createInterface({ input: process.stdin, output, terminal: false })
    terminal.on("close", () => resume(Effect.succeed(undefined)))
    terminal.question(question, (answer) => {
      resume(Effect.succeed(answer.normalize("NFKC").trim().toLowerCase()))
      terminal.close()
    })
    return Effect.sync(() => terminal.close())
  })

const PIPE_SECONDS = 10

/** The first line of stdin. A person is asked for it, and what they type is not shown. */
export const readSecret = (question: string): Effect.Effect<string | undefined> => {
  const { isTTY } = process.stdin
  const reading = Effect.async<string | undefined>((resume) => {
    const lines = createInterface({ input: process.stdin, terminal: isTTY })
    if (isTTY) process.stderr.write(question)
    lines.once("close", () => resume(Effect.succeed(undefined)))
    lines.once("line", (line) => {
      if (isTTY) process.stderr.write("\n")
      resume(Effect.succeed(line))
      lines.close()
    })
    return Effect.sync(() => lines.close())
  })
  // A program that starts this one may leave stdin open and never write to it.
  return isTTY
    ? reading
    : Effect.timeoutTo(reading, { duration: PIPE_SECONDS * 1000, onSuccess: (line) => line, onTimeout: () => undefined })
}
