import {
  INVALID_REQUEST,
  type JSONRPCMessage,
  PARSE_ERROR,
  parseJSONRPCMessage,
  PROTOCOL_VERSION_META_KEY,
  type Transport
} from "@modelcontextprotocol/server"
import * as Option from "effect/Option"
import type { Readable, Writable } from "node:stream"
import { readLines } from "./lines.ts"

export const MAX_REQUEST_BYTES = 1024 * 1024

/** Finds the id in the first and last bytes of an oversized request, so that its sender gets an error and does not wait. */
const ID = /"id"\s*:\s*(\d+|"[\w-]*")(?=\s*(?:,\s*"(?:method|jsonrpc|params)"|}\s*$))/

const LAST_WITH_BATCHES = "2025-03-26"

const parseJson = Option.liftThrowable((line: string): unknown => JSON.parse(line))
const parseMessage = Option.liftThrowable(parseJSONRPCMessage)

/** An error has no id where the request's could not be read. */
const refusal = (code: number, message: string, id?: unknown): object => ({
  jsonrpc: "2.0",
  ...((typeof id === "string" || typeof id === "number") && { id }),
  error: { code, message }
})

const revisionIn = (message: JSONRPCMessage): unknown =>
  "method" in message
    ? message.method === "initialize"
      ? message.params?.protocolVersion
      : message.params?._meta?.[PROTOCOL_VERSION_META_KEY]
    : undefined

/** The requests of one line, which are answered together. */
interface Batch {
  readonly isArray: boolean
  readonly replies: Array<object>
  unanswered: number
}

/**
 * Line-delimited JSON-RPC. The SDK's own transport answers nothing to a line that it cannot parse, and closes on one that
 * is too long; this one says what was wrong and carries on. It is `finished` when input has ended and all of it is answered.
 */
export const stdioTransport = (input: Readable, output: Writable): Transport & { readonly finished: Promise<void> } => {
  const waiting = new Map<unknown, Batch>()
  let [revision, hasEnded, writing] = [LAST_WITH_BATCHES, false, 0]
  let finish = (): void => {}
  let stopReading = (): void => {}
  const finishIfDone = (): void => (hasEnded && waiting.size === 0 && writing === 0 ? finish() : undefined)

  const write = async (message: unknown): Promise<void> => {
    writing++
    await new Promise((resolve) => output.write(`${JSON.stringify(message)}\n`, resolve))
    writing--
    finishIfDone()
  }

  const countDown = async (batch: Batch): Promise<void> => {
    if (--batch.unanswered === 0 && batch.replies.length > 0) await write(batch.isArray ? batch.replies : batch.replies[0])
    finishIfDone()
  }

  /** A cancelled request is settled with no reply. */
  const settle = (id: unknown, reply?: object): Promise<void> | undefined => {
    const batch = waiting.get(id)
    waiting.delete(id)
    if (reply !== undefined) batch?.replies.push(reply)
    return batch && countDown(batch)
  }

  const deliver = (json: unknown, batch: Batch): void => {
    const message = Option.getOrUndefined(parseMessage(json))
    const id = typeof json === "object" && json !== null && "id" in json ? json.id : undefined
    const refuse = (why: string): void => void batch.replies.push(refusal(INVALID_REQUEST, why, id))
    if (message === undefined) return refuse("That is not a JSON-RPC message.")
    const stated = revisionIn(message)
    if (typeof stated === "string") revision = stated
    if (batch.isArray && revision > LAST_WITH_BATCHES) return refuse(`Revision ${revision} has no batches.`)
    if ("method" in message && message.method === "notifications/cancelled") void settle(message.params?.requestId)
    // A subscription is answered only when it ends.
    if ("method" in message && id !== undefined && message.method !== "subscriptions/listen") {
      if (waiting.has(id)) return refuse("A request with that id is still under way.")
      waiting.set(id, batch)
      batch.unanswered++
    }
    transport.onmessage?.(message)
  }

  const take = (line: string, isCut: boolean): void => {
    if (isCut)
      return void write(refusal(INVALID_REQUEST, "A request may be 1 MiB at most.", JSON.parse(ID.exec(line)?.[1] ?? "null")))
    if (line.trim() === "") return
    const json = parseJson(line)
    if (Option.isNone(json)) return void write(refusal(PARSE_ERROR, "The line is not JSON."))
    const several: ReadonlyArray<unknown> | undefined =
      Array.isArray(json.value) && json.value.length > 0 ? json.value : undefined
    const batch: Batch = { isArray: several !== undefined, replies: [], unanswered: 1 }
    for (const each of several ?? [json.value]) deliver(each, batch)
    void countDown(batch)
  }

  const transport: ReturnType<typeof stdioTransport> = {
    finished: new Promise((resolve) => (finish = resolve)),
    start: async () => {
      stopReading = readLines(input, MAX_REQUEST_BYTES, take, () => {
        hasEnded = true
        finishIfDone()
      })
    },
    setProtocolVersion: (version) => void (revision = version),
    send: (message) => ("method" in message ? undefined : settle(message.id, message)) ?? write(message),
    close: async () => {
      stopReading()
      transport.onclose?.()
    }
  }
  return transport
}
