// A talk carries one call or one chain of flows. The caller opens it and only answers; the host that joins it asks. So a host
// gets its work, and leave for each write, from a caller that is still there, and no clocks are compared. A question is sent
// again until it is answered, and is acted on once. Long ones and long answers go in parts.
import * as Either from "effect/Either"
import type * as Effect from "effect/Effect"
import * as Runtime from "effect/Runtime"
import * as Schema from "effect/Schema"
import { counts, struct, Text } from "../../core/shapes.ts"
import type { BrokerService } from "./broker.ts"

/** Names a process or a talk. It becomes part of a subject. */
export const Id = Text.pipe(Schema.pattern(/^[\da-f]{24}$/))

/** All that a host needs to join a talk, and all that the broker is ever given to keep. */
export const Ticket = struct(() => ({ peer: Id, talk: Id, beatMillis: Schema.Number.pipe(Schema.between(100, 30_000)) }))
export type Ticket = typeof Ticket.Type

/** Starts watching over a talk after its first beat, which most calls do not last. What it gives stops that. */
export const afterABeat = (
  { beatMillis }: Ticket,
  runtime: Runtime.Runtime<never>,
  watch: Effect.Effect<unknown>
): (() => void) => {
  let stop = (): void => clearTimeout(timer)
  const timer = setTimeout(() => (stop = Runtime.runCallback(runtime)(watch)), beatMillis)
  return () => stop()
}

export interface Question<Asked, Answer> {
  readonly name: string
  readonly asked: Schema.Schema<Asked, string>
  readonly answer: Schema.Schema<Answer, string>
}

export const question = <Asked, I, Answer, J>(
  name: string,
  asked: Schema.Schema<Asked, I>,
  answer: Schema.Schema<Answer, J>
): Question<Asked, Answer> => ({ name, asked: Schema.parseJson(asked), answer: Schema.parseJson(answer) })

/** Goes with each part of a question. The parts beyond `parts` fetch the rest of the answer, and a beat has none. */
export const Label = Schema.parseJson(struct(() => ({ peer: Id, asker: Id, name: Text, ...counts("serial", "part", "parts") })))
export type Label = typeof Label.Type

export const HEADERS = { label: "Label", parts: "Parts" } as const

/** Effect's own base64 is written in JavaScript, and takes ten times as long for a picture. */
export const Bytes: Schema.Schema<Buffer, string> = Schema.transform(
  Text,
  Schema.declare((value): value is Buffer => Buffer.isBuffer(value)),
  { decode: (text) => Buffer.from(text, "base64"), encode: (bytes) => bytes.toString("base64") }
)

export const MAX_MESSAGE_BYTES = 256 * 1024 * 1024

const PART_BYTES = 256 * 1024
const ROOM_FOR_HEADERS = 1024

export const inParts = ({ connection }: BrokerService, text: string): ReadonlyArray<Buffer> => {
  const size = Math.min(PART_BYTES, Math.max(1, (connection.info?.max_payload ?? PART_BYTES) - ROOM_FOR_HEADERS))
  const bytes = Buffer.from(text)
  return Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) => bytes.subarray(at * size, (at + 1) * size))
}

/** A small message of ours, or `undefined` for anything else. */
export const reading = <A, I>(schema: Schema.Schema<A, I>): ((message: { readonly string: () => string }) => A | undefined) => {
  const decode = Schema.decodeUnknownEither(Schema.parseJson(schema))
  return (message) => Either.getOrUndefined(decode(message.string()))
}

/** The host's end of a talk. Whatever uses it is interrupted once the caller has given up. */
export interface Asking {
  readonly ask: <Asked, Answer>(question: Question<Asked, Answer>, asked: Asked) => Effect.Effect<Answer>
}

/** The host is about to change the phone. */
export const MayWrite = question("may_write", Schema.Null, Schema.Null)
