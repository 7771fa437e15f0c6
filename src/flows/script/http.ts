import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { messageOf } from "../../core/failure.ts"
import { maybe, maybeTexts, Text } from "../../core/shapes.ts"

const Arguments = Schema.Tuple(
  Text,
  Schema.Struct({
    ...maybeTexts("method", "body"),
    headers: maybe(Schema.Record({ key: Text, value: Schema.Union(Text, Schema.Number, Schema.Boolean) })),
    multipartForm: maybe(Schema.Unknown)
  })
)

const SECONDS = 60
const MAX_BYTES = 16 * 1024 * 1024

const send = async (
  [url, { method = "GET", body, headers = {} }]: typeof Arguments.Type,
  signal: AbortSignal
): Promise<object> => {
  const response = await fetch(url, {
    method,
    headers: Object.entries(headers).map(([name, value]): [string, string] => [name, String(value)]),
    body: body === undefined || method === "GET" ? null : Buffer.from(body),
    signal: AbortSignal.any([signal, AbortSignal.timeout(SECONDS * 1000)])
  })
  const chunks: Array<Uint8Array> = []
  let bytes = 0
  for await (const chunk of response.body ?? []) {
    bytes += chunk.length
    if (bytes > MAX_BYTES) throw new RangeError("the reply is over 16 MiB")
    chunks.push(chunk)
  }
  const { ok, status } = response
  return { ok, status, headers: Object.fromEntries(response.headers), body: Buffer.concat(chunks).toString() }
}

/** Makes a request for a script's `http`. */
export const request = Effect.fnUntraced(function* (args: ReadonlyArray<unknown>) {
  const given = yield* Effect.mapError(
    Schema.decodeUnknown(Arguments)(args),
    () => "http takes an address, and then { headers, body, method }. A body is a text, such as JSON.stringify gives."
  )
  if (!/^\s*https?:\/\//i.test(given[0]))
    return yield* Effect.fail("http takes an address that begins with http:// or https://. Is a variable in it not set?")
  if (given[1].multipartForm !== undefined)
    return yield* Effect.fail("http has no multipartForm, since a script cannot read files.")
  return yield* Effect.tryPromise({
    try: (signal) => send(given, signal),
    catch: (cause) => `The request failed: ${messageOf(cause instanceof Error ? (cause.cause ?? cause) : cause)}.`
  })
})
