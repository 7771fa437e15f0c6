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
