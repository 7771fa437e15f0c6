import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { appendFileSync, renameSync, statSync, truncateSync } from "node:fs"
import type { StateUnavailable } from "../core/errors.ts"
import { attempt, PRIVATE_FILE, Store } from "../store/store.ts"

const AUDIT_FILE = "audit.jsonl"
const OLDER_FILE = "audit.1.jsonl"
export const AUDIT_FILE_BYTES = 512 * 1024

/** One line of the log. Typed text, links and the clipboard have no field here, so they cannot get in. */
export type AuditEntry =
  | {
      readonly event: "write"
      readonly tool: string
      readonly request: string
      readonly by: "agent" | "person"
      readonly subject?: WriteSubject | undefined
    }
  | {
      readonly event: "write_failed"
      readonly tool: string
      readonly request: string
      readonly code: string
      readonly uncertain: boolean
    }
  | {
      readonly event: "held" | "approved" | "declined" | "approval_used"
      readonly hold: string
      readonly app: string
      readonly label: string
      readonly via?: string
    }

/** What a write was aimed at. It names no label, since a label can be text that was typed a moment before. */
export interface WriteSubject {
  readonly app?: string | undefined
  readonly type?: string | undefined
  readonly point?: readonly [number, number]
  readonly characters?: number
}

/** Appends to the owner's log. When the file is full it becomes the one older file that is kept. */
export const audit = (entry: AuditEntry): Effect.Effect<void, StateUnavailable, Store> =>
  Effect.gen(function* () {
    const files = yield* Store
    const path = files.path(AUDIT_FILE)
    const line = `${JSON.stringify({ at: new Date(yield* Clock.currentTimeMillis).toISOString(), ...entry })}\n`
    yield* attempt(`write ${path}`, () => {
      const size = (): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0
      if (size() >= AUDIT_FILE_BYTES) renameSync(path, files.path(OLDER_FILE))
      const whole = size()
      try {
        appendFileSync(path, line, { mode: PRIVATE_FILE })
      } catch (cause) {
        // A full disk can take the start of a line, which would spoil the next one too.
        if (size() > whole) truncateSync(path, whole)
        throw cause
      }
    })
  })
