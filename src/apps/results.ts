import * as Schema from "effect/Schema"
import { Count, Flag, List, maybe, maybeTexts, OneOf, struct, Text, texts, Texts } from "../core/shapes.ts"

const Origin = Schema.suspend(() => OneOf("installed", "catalog", "apple"))

const Candidate = struct(() => ({
  ...texts("name", "bundle_id"),
  aliases: Texts,
  origin: Origin,
  /** The phone listed it. False proves nothing unless `installation_checked` is true. */
  installed_verified: Flag,
  installation_checked: Flag,
  /** When the phone or Apple named it. */
  verified_at: Schema.NullOr(Text),
  track_id: maybe(Count),
  ...maybeTexts("store_name", "publisher", "country", "store_url"),
  /** The request to Apple that named it. */
  source_url: maybe(Text)
}))
export type Candidate = typeof Candidate.Type

export const AppsFound = struct(() => ({
  ok: OneOf(true),
  ...texts("query", "country", "next_action"),
  source: Schema.Union(OneOf("auto"), Origin),
  candidates: List(Candidate),
  total_matches: Count,
  searched_sources: List(Origin),
  warnings: Texts
}))

/** The apps that match a name. */
export type AppsFound = typeof AppsFound.Type

/** The gist of a crash report: when it happened, why, and the top of the stack. */
export const Crash = struct(() => ({ at: maybe(Text), reason: Text, frames: List(Text) }))
export type Crash = typeof Crash.Type
