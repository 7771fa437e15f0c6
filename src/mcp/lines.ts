import type { Readable } from "node:stream"

const NEWLINE = 10
const BYTES_KEPT_AT_EACH_END = 200

/** Splits input into lines, and gives a function that stops. Of a line past `maxBytes`, only the two ends are kept. */
export const readLines = (
  input: Readable,
  maxBytes: number,
  onLine: (line: string, isCut: boolean) => void,
  onEnd: () => void
): (() => void) => {
  let parts: Array<Buffer> = []
  let bytes = 0

  const keep = (part: Buffer): void => {
    parts.push(part)
    bytes += part.length
    if (bytes <= maxBytes) return
    const whole = Buffer.concat(parts)
    parts = [whole.subarray(0, BYTES_KEPT_AT_EACH_END), whole.subarray(-BYTES_KEPT_AT_EACH_END)]
  }

  const endLine = (): void => {
    onLine(Buffer.concat(parts).toString(), bytes > maxBytes)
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

  const end = (): void => {
    endLine()
    onEnd()
  }

  input.on("data", onData).on("end", end)
  return () => void input.off("data", onData).off("end", end).pause()
}
