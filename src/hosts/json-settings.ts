// Settings files with an `mcpServers` object, as Claude Code and Cursor keep them.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { applyEdits, modify } from "jsonc-parser"
import { SetupFailed } from "../core/errors.ts"
import { Flag, maybe, maybeTexts, Text, Texts } from "../core/shapes.ts"
import type { SetupError } from "../setup/context.ts"
import { attempt } from "../store/disk.ts"
import { parseEditedJson } from "../store/edited-json.ts"
import { readBytes, writeThrough } from "./files.ts"

const Variables = Schema.Record({ key: Text, value: Text })

/** A server in a host's settings: a command to run, or an address. Each host has its own name for the last few fields. */
export const Entry = Schema.Struct({
  ...maybeTexts("type", "command", "url", "headersHelper"),
  args: maybe(Texts),
  env: maybe(Schema.NullOr(Variables)),
  headers: maybe(Variables),
  http_headers_helper: maybe(Schema.NullOr(Text)),
  enabled: maybe(Flag)
})
export type Entry = typeof Entry.Type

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
  return yield* leftAlone(path, `has an entry ${name} that is not a command or a URL`)
})

export const readEntry = (path: string, name: string): Effect.Effect<Entry | undefined, SetupError> =>
  Effect.flatMap(readText(path), (text) => entryIn(path, text, name))

export const includes = (entry: Entry | undefined, wanted: Entry): boolean =>
  JSON.stringify({ ...entry, ...wanted }) === JSON.stringify({ ...entry })

/** The fields that make an entry one kind of server. Those of the other kind would leave a host to guess. */
const FOR_A_COMMAND = ["command", "args", "env"]
const FOR_AN_ADDRESS = ["url", "headers"]

/** Sets an entry's fields. Comments, other entries and the entry's other fields stay. */
export const writeEntry = Effect.fnUntraced(function* (path: string, name: string, wanted: Entry) {
  let text = yield* readText(path)
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  "
  const formattingOptions = { insertSpaces: !indent.includes("\t"), tabSize: indent.length }
  const old = (yield* entryIn(path, text, name)) ?? {}
  const stale = (wanted.url === undefined ? FOR_AN_ADDRESS : FOR_A_COMMAND).filter((field) => field in old)
  const dropped = stale.length > 0 && "type" in old ? [...stale, "type"] : stale
  for (const [field, value] of [...dropped.map((each) => [each, undefined] as const), ...Object.entries(wanted)]) {
    const before = text
    text = yield* attempt(`edit ${path}`, () =>
      applyEdits(before, modify(before, ["mcpServers", name, field], value, { formattingOptions }))
    )
  }
  // Of two equal keys, the first is edited and the last is the one that counts.
  if (!includes(yield* entryIn(path, text, name), wanted)) return yield* leftAlone(path, "has the same key twice")
  return yield* writeThrough(path, text, wanted.headers !== undefined)
})
