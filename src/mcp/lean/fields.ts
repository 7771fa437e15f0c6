// Which fields a lean result leaves out. A field that is not named here is always given, so a new one cannot get lost.
import * as Predicate from "effect/Predicate"

export type Json = Readonly<Record<string, unknown>>

/** For each field, whether it can be left out, given its value and the object that it is in. */
export type Omissions = Readonly<Record<string, (value: unknown, within: Json) => boolean>>

export const objectIn = (value: unknown): Json => (Predicate.isRecord(value) ? value : {})

export const listIn = (value: unknown): ReadonlyArray<unknown> => (Array.isArray(value) ? value : [])

/** The arguments of a call, and those of each of its steps. */
export const argumentsIn = (input: unknown): ReadonlyArray<Json> => [
  objectIn(input),
  ...listIn(objectIn(input).steps).map((step) => objectIn(objectIn(step).args))
]

export const without = (omissions: Omissions, whole: Json): Json =>
  Object.fromEntries(
    Object.entries(whole).filter(([name, value]) => !(Object.hasOwn(omissions, name) && omissions[name]?.(value, whole)))
  )

const always = (...names: ReadonlyArray<string>): Omissions => Object.fromEntries(names.map((name) => [name, () => true]))

const is =
  (usual: unknown) =>
  (value: unknown): boolean =>
    value === usual

export const isEmpty = (value: unknown): boolean => Array.isArray(value) && value.length === 0

/** In the result of any tool, or of any step. */
export const IN_ANY: Omissions = {
  action_executed: is(true),
  action_complete: is(true),
  verified: is(false),
  truncated: is(false),
  warnings: isEmpty,
  // `verified` and `evidence` say all that these do.
  ...always("verification_deferred", "postcondition", "foreground_verified", "progress_verified")
}

export const IN_OBSERVATION: Omissions = {
  ...always("observed_at", "total_nodes_scope", "snapshot_limits"),
  // It guards a touch by coordinates, which come from a picture.
  observation_id: (_, { image }) => image === undefined,
  total_nodes: (_, { truncated }) => truncated !== true,
  truncated: is(false)
}

export const IN_IMAGE: Omissions = always("mimeType")

/** `uncertain` and `action_executed` are always given. */
export const IN_ERROR: Omissions = {
  ...always("polls", "attempts", "swipes", "max_swipes", "freshness_scope", "viewport", "target_rect", "native_modals"),
  ...always("unknown_fields", "foreground_verified", "region"),
  verification_required: (_, { action_complete }) => action_complete === false,
  action_complete: (_, { step_executed }) => step_executed !== undefined,
  verified: is(false),
  candidates_truncated: is(false),
  secure_field: is(false),
  stop_reason: is("visual_check_required")
}

/** The flags among these have only one value, and `next_step` says it in words. */
export const IN_RECOVERY: Omissions = {
  ...always("use", "visual_check_required", "tool", "arguments"),
  replay_action: is(false),
  same_gesture_retry: is(false),
  same_observation_retry: is(false)
}

/** A match that is on screen has a point to tap. */
export const IN_TARGET: Omissions = { rect: (_, { tap }) => tap !== undefined, hittable: is(true) }

export const IN_APP: Omissions = always("aliases", "origin", "verified_at", "track_id", "country", "source_url", "store_url")

/** A row and its own text are one thing to a model, so nothing was chosen for it. */
const NESTED = "innermost_of_nested_matches"

const whenComplete = (_: unknown, { complete }: Json): boolean => complete === true

const IN_SEQUENCE: Omissions = {
  completed_steps: (count, { complete, stopped_at }) => complete === true || count === stopped_at,
  stop_reason: (reason, { error }) => reason === objectIn(error).code
}

const IN_LIST: Omissions = {
  ...always("pages", "page_count", "end_marker_seen"),
  stop_reason: whenComplete,
  coverage_verified: (value, { complete }) => value === complete
}

export const IN_TOOL: Readonly<Record<string, Omissions>> = {
  pua_ready: { ...always("proof"), state: is("ready"), preview: (value) => objectIn(value).paused === false },
  pua_apps: always("ok", "query", "source"),
  pua_batch: IN_SEQUENCE,
  pua_flow: { ...IN_SEQUENCE, total_steps: whenComplete },
  pua_launch_app: { bundle_id: (id, { observation }) => id === objectIn(observation).app },
  pua_collect_list: IN_LIST,
  pua_scroll_find: { ...always("swipes", "chosen"), matches: (count, { chosen }) => count === 1 || chosen === NESTED },
  pua_screen: {
    ...always("server_time", "stream_id", "device", "frame", "frame_available", "frame_age_ms", "viewport"),
    ...always("busy", "input_busy", "events"),
    pause_reason: is(null),
    paused_by: is(null)
  },

  pua_tap: { target: (value) => objectIn(value).chosen === NESTED },
  pua_swipe: always("strategy", "attempts"),
  pua_type_text: {
    characters: (_, { input_complete }) => input_complete !== false,
    submitted: is(false),
    exact_readback: (_, { verified }) => verified === false
  },
  pua_wait: { ...always("polls"), matches: (count, { criterion }) => count === (criterion === "gone" ? 0 : 1) }
}
