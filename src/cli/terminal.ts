import * as Effect from "effect/Effect"

const writeLine = (stream: NodeJS.WriteStream, text: string): Effect.Effect<void> =>
  Effect.async((resume) => void stream.write(`${text}\n`, () => resume(Effect.void)))

/** Writes a line to stdout, and waits until it has gone, so that exiting cannot cut it short. */
export const print = (text: string): Effect.Effect<void> => Effect.suspend(() => writeLine(process.stdout, text))

export const printError = (text: string): Effect.Effect<void> => Effect.suspend(() => writeLine(process.stderr, text))

export const exitWith = (code: number): Effect.Effect<void> => Effect.sync(() => void (process.exitCode = code))

/** Text from the phone, made safe to print: an escape sequence in a label must not reach a terminal. */
export const printable = (text: string): string => text.replace(/[^\P{Cc}\n]|[\u202a-\u202e\u2066-\u2069]/gu, "")

export const failWith = (code: number, message: string): Effect.Effect<void> =>
  Effect.zipRight(printError(printable(message)), exitWith(code))
