import * as Effect from "effect/Effect"
import type { DeviceBusy, InvalidArgument, InvalidConfiguration, StateUnavailable } from "../core/errors.ts"
import { maybeTexts, OneOf, struct, Text } from "../core/shapes.ts"

export const ListedPhone = struct(() => ({
  name: Text,
  /** `busy` is in the middle of a call, and `offline` has a WebDriverAgent that does not answer. */
  state: OneOf("free", "yours", "reserved", "busy", "paused", "offline"),
  ...maybeTexts("model", "reserved_by", "reserved_until")
}))
export type ListedPhone = typeof ListedPhone.Type

export type ReserveError = DeviceBusy | InvalidArgument | InvalidConfiguration | StateUnavailable

/** Where one client chooses among the phones that it may use. */
export interface DeskService {
  readonly list: Effect.Effect<ReadonlyArray<ListedPhone>>
  /** The phone that this client's calls go to, unless it has yet to choose one. */
  readonly chosen: Effect.Effect<string | undefined>
  /** Without a name, it takes any free phone. A phone that the client had before is released. */
  readonly reserve: (name: string | undefined) => Effect.Effect<{ phone: string; reserved_until: string }, ReserveError>
  /** Says whether it had a phone to let go. */
  readonly release: Effect.Effect<boolean, StateUnavailable>
}

export class Desk extends Effect.Tag("iphone-use/Desk")<Desk, DeskService>() {}
