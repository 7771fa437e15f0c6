import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js"
import { ErrorCode, JSONRPCMessageSchema } from "@modelcontextprotocol/sdk/types.js"
import type { Readable, Writable } from "node:stream"

const MAX_REQUEST_BYTES = 1024 * 1024

const NEWLINE = 10

/** Finds the id in the first and last bytes of an oversized request, so that its sender gets an error and does not wait. */
const ID = /"id"\s*:\s*(\d+|"[\w-]*")(?=\s*(?:,\s*"(?:method|jsonrpc|params)"|}\s*$))/
const ID_BYTES = 200

/**
 * Line-delimited JSON-RPC. The SDK's own transport answers nothing to a line that it cannot parse, and closes on one that
 * is too long; this one says what was wrong and carries on.
 */
export const stdioTransport = (input: Readable, output: Writable): Transport => {
  const write = (message: unknown): Promise<void> =>
    new Promise((resolve) => output.write(`${JSON.stringify(message)}\n`, () => resolve()))
  const refuse = (code: number, message: string, id: unknown = null): void =>
    void write({ jsonrpc: "2.0", id, error: { code, message } })
  let parts: Array<Buffer> = []
  let bytes = 0

  const deliver = (json: unknown): void => {
    const message = JSONRPCMessageSchema.safeParse(json)
    const id = typeof json === "object" && json !== null && "id" in json ? json.id : null
    return message.success
      ? transport.onmessage?.(message.data)
      : refuse(ErrorCode.InvalidRequest, "That is not a JSON-RPC message.", id)
  }

  const take = (line: string): void => {
    if (bytes > MAX_REQUEST_BYTES)
      return refuse(ErrorCode.InvalidRequest, "A request may be 1 MiB at most.", JSON.parse(ID.exec(line)?.[1] ?? "null"))
    if (line.trim() === "") return
    let json: unknown
    try {
      json = JSON.parse(line)
    } catch {
      return refuse(ErrorCode.ParseError, "The line is not JSON.")
    }
    // Protocol 2025-03-26 lets a line hold several messages. Each is answered as soon as it is done.
    for (const each of Array.isArray(json) && json.length > 0 ? json : [json]) deliver(each)
  }

  const keep = (part: Buffer): void => {
    parts.push(part)
    bytes += part.length
    if (bytes <= MAX_REQUEST_BYTES) return
    const whole = Buffer.concat(parts)
    parts = [whole.subarray(0, ID_BYTES), whole.subarray(-ID_BYTES)]
  }

  const endLine = (): void => {
    take(Buffer.concat(parts).toString())
    parts = []
    bytes = 0
  }

  const onData = (chunk: Buffer): void => {
    let start = 0
    for (let end = chunk.indexOf(NEWLINE); end >= 0; start = end + 1, end = chunk.indexOf(NEWLINE, start)) {
      keep(chunk.subarray(start, end))
      endLine()
    }
    keep(chunk.subarray(start))
  }

  const transport: Transport = {
    start: async () => void input.on("data", onData).on("end", endLine),
    send: write,
    close: async () => {
      input.off("data", onData).off("end", endLine).pause()
      transport.onclose?.()
    }
  }
  return transport
}
