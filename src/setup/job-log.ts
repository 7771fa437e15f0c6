import { appendFileSync, closeSync, fstatSync, openSync, readSync, statSync, writeFileSync } from "node:fs"
import { PRIVATE_FILE } from "../store/store.ts"
import { scrub } from "./scrub.ts"

const TAIL_BYTES = 12_000
const TAIL_LINES = 35
const MAX_BYTES = 4 * 1024 * 1024
const KEPT_BYTES = 512 * 1024

const lastBytes = (path: string, count: number): Buffer => {
  const descriptor = openSync(path, "r")
  try {
    const { size } = fstatSync(descriptor)
    const bytes = Buffer.alloc(Math.min(size, count))
    return bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, size - bytes.length))
  } finally {
    closeSync(descriptor)
  }
}

export const logTail = (path: string): string => {
  try {
    return scrub(lastBytes(path, TAIL_BYTES).toString()).trimEnd().split("\n").slice(-TAIL_LINES).join("\n")
  } catch {
    return ""
  }
}

/** Adds a scrubbed line. A runner can live for weeks, so a log that has grown large is cut down to its end. */
export const appendLog = (path: string, line: string): void => {
  try {
    appendFileSync(path, `${scrub(line)}\n`, { mode: PRIVATE_FILE })
    if (statSync(path).size > MAX_BYTES) writeFileSync(path, lastBytes(path, KEPT_BYTES))
  } catch {
    // A full disk is no reason to take the runner away from the phone.
  }
}
