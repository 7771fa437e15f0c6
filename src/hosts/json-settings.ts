// Settings files with an `mcpServers` object, as Claude Code and Cursor keep them.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { applyEdits, modify } from "jsonc-parser"
import { SetupFailed } from "../core/errors.ts"
import type { SetupError } from "../setup/context.ts"
import { attempt } from "../store/disk.ts"
import { parseEditedJson } from "../store/edited-json.ts"
import { readBytes, writeThrough } from "./files.ts"

export const Entry = Schema.Struct({
  command: Schema.optional(Schema.String),
  args: Schema.optional(Schema.Array(Schema.String)),
  env: Schema.optional(Schema.NullOr(Schema.Record({ key: Schema.String, value: Schema.String })))
})
export type Entry = typeof Entry.Type

export interface Server {
  readonly name: string
  readonly command: string
  readonly args: ReadonlyArray<string>
}

const SettingsFile = Schema.Struct({ mcpServers: Schema.optional(Schema.Record({ key: Schema.String, value: Schema.Unknown })) })

const leftAlone = (path: string, problem: string): SetupFailed => new SetupFailed(`${path} ${problem}, so it was left alone.`)

const readText = (path: string): Effect.Effect<string, SetupError> =>
  Effect.flatMap(readBytes(path), (bytes) =>
    attempt(`read ${path}, which has to be saved as UTF-8`, () => new TextDecoder("utf-8", { fatal: true }).decode(bytes))
  )

const entryIn = Effect.fnUntraced(function* (path: string, text: string, name: string) {
  const value = yield* Effect.mapError(parseEditedJson(text), (reason) => leftAlone(path, `cannot be read (${reason})`))
  if (value === undefined) return undefined
  if (Array.isArray(value) || !Schema.is(SettingsFile)(value))
    return yield* leftAlone(path, "is not an object with an object in mcpServers")
  const entry = new Map(Object.entries(value.mcpServers ?? {})).get(name)
  if (entry === undefined || Schema.is(Entry)(entry)) return entry
  return yield* leftAlone(path, `has an entry ${name} that is not a command with args and env`)
})

export const readEntry = (path: string, name: string): Effect.Effect<Entry | undefined, SetupError> =>
  Effect.flatMap(readText(path), (text) => entryIn(path, text, name))

export const starts = (entry: Entry | undefined, { command, args }: Server): boolean =>
  JSON.stringify([entry?.command, entry?.args]) === JSON.stringify([command, args])

/** Sets the entry's command and arguments. Comments, other entries and the entry's other fields stay. */
export const writeEntry = Effect.fnUntraced(function* (path: string, server: Server) {
  let text = yield* readText(path)
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  "
  const formattingOptions = { insertSpaces: !indent.includes("\t"), tabSize: indent.length }
  for (const field of ["command", "args"] as const) {
    const before = text
    text = yield* attempt(`edit ${path}`, () =>
      applyEdits(before, modify(before, ["mcpServers", server.name, field], server[field], { formattingOptions }))
    )
  }
  // Of two equal keys, the first is edited and the last is the one that counts.
  if (!starts(yield* entryIn(path, text, server.name), server)) return yield* leftAlone(path, "has the same key twice")
  return yield* writeThrough(path, text)
})
