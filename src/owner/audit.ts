import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { PATHS } from "../store/files.ts"
import { Store } from "../store/store.ts"

export const AUDIT_FILE_BYTES = 512 * 1024

/** One line of the log. Typed text, links and the clipboard have no field here, so they cannot get in. */
export type AuditEntry =
  | (Write & { readonly event: "write"; readonly by: "agent"; readonly subject?: WriteSubject | undefined })
  | (Write & { readonly event: "write_failed"; readonly code: string; readonly uncertain: boolean })
  | { readonly event: "used"; readonly by: "person" }
  | (Held & { readonly event: HoldEvent; readonly via?: string | undefined })

export type HoldEvent = "held" | "approved" | "declined" | "withdrawn" | "lapsed" | "approval_used"

type Write = Readonly<Record<"tool" | "request", string>>
type Held = Readonly<Record<"hold" | "app" | "label", string>>

/** What a write was aimed at. It names no label, since a label can be text that was typed a moment before. */
export interface WriteSubject {
  readonly app?: string | undefined
  readonly type?: string | undefined
  /** Left out for a key. */
  readonly point?: readonly [number, number]
  readonly characters?: number
}

/** Appends to the owner's log. When the file is full it becomes the one older file that is kept. */
export const audit = Effect.fnUntraced(function* (entry: AuditEntry) {
  const line = `${JSON.stringify({ at: new Date(yield* Clock.currentTimeMillis).toISOString(), ...entry })}\n`
  yield* (yield* Store).append(PATHS.audit, line, { bytes: AUDIT_FILE_BYTES, becomes: PATHS.olderAudit })
})
