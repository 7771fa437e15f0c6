// Every file of a state directory. Their names and forms are a released format.
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { BundleId } from "../core/arguments.ts"
import {
  Count,
  counts,
  Flag,
  flags,
  List,
  maybe,
  maybeTexts,
  named,
  OneOf,
  Point,
  Rect,
  RectTuple,
  RowData,
  Size,
  struct,
  Text,
  texts
} from "../core/shapes.ts"

/** The phone's lock. Files with this as their `lock` change only under it, so a call reads each of them once. */
export const OPERATION_LOCK = "operation.lock"
/** Held around `OPERATION_LOCK` by a wait for one look at the screen, which is worth waiting for. */
export const LOOK_LOCK = ".look.lock"

export interface StateFile<A> {
  readonly name: string
  /** What it counts as holding when it is missing. */
  readonly empty: A
  decode(text: string): A
  encode(value: A): string
  /** The lock that whoever changes it holds. */
  readonly lock: string | undefined
  /** It holds something from the screen or the keyboard, and is deleted this long after its last change. */
  readonly lifetimeMillis?: number
}

type Traits<A> = Pick<StateFile<A>, "empty" | "lifetimeMillis"> & { readonly lock?: string; readonly damaged?: A }

const parseJson = Option.liftThrowable((text: string): unknown => JSON.parse(text.replace(/^\ufeff/, "")))

const json = <A, I, const Empty extends A | undefined>(
  name: string,
  schema: Schema.Schema<A, I>,
  traits: Traits<NoInfer<A> | Empty> & { readonly empty: Empty }
): StateFile<A | (Empty & undefined)> => ({
  name,
  lock: undefined,
  decode: (text) =>
    Option.getOrElse(
      Option.flatMap(parseJson(text), Schema.decodeUnknownOption(schema)),
      () => traits.damaged ?? traits.empty
    ) as A,
  encode: (value) => JSON.stringify(value),
  ...(traits as Traits<A>)
})

/** A file that holds one object, and counts as `undefined` when it is missing or damaged. */
const objectFile = <Fields extends Schema.Struct.Fields>(
  name: string,
  traits: Omit<Traits<never>, "empty">,
  fields: () => Fields
) => json(name, struct(fields), { ...traits, empty: undefined })

const DAY_MILLIS = 86_400_000
const inCall = { lock: OPERATION_LOCK }
const forADay = { ...inCall, lifetimeMillis: DAY_MILLIS }

/** Folders, and files that are not JSON of ours. People write the first three by hand. */
export const PATHS = {
  config: "config.json",
  policy: "policy.json",
  flows: "flows",
  exports: "exports",
  /** Screenshots: the newest 100 of each kind, for a day. */
  artifacts: "artifacts",
  /** The screen as it was when each waiting touch was held. */
  holdPictures: "holds",
  /** The owner's log, and the one older part that is kept. */
  audit: "audit.jsonl",
  olderAudit: "audit.1.jsonl",
  /** WebDriverAgent as it was fetched, the edited copy that is built, and what Xcode makes of that. */
  source: "runtime/WebDriverAgent",
  buildCopy: "runtime/build-source",
  derivedData: "derived_data",
  /** On Linux: the developer images that the owner agreed to download, and the keys of go-ios's tunnel. */
  developerImages: "runtime/developer-images",
  tunnelKeys: "runtime/tunnel",
  /** In the root: the tokens of the servers that `install --server` has registered, for their hosts to read. */
  hostTokens: "hosts",
  jobs: "jobs",
  jobLogs: "logs",
  /** In the root: what belongs to a fleet, and to no phone of this computer. */
  fleet: "fleet",
  /** Held while a job is created or the configuration changes. */
  setupLock: "setup.lock",
  /** In the root, for all phones: held while one of them claims a port. */
  devicesLock: "devices.lock"
} as const

export const SessionId = Schema.suspend(() => Text.pipe(Schema.pattern(/^[A-Za-z\d-]{1,128}$/)))

export const SnapshotLimits = struct(() => {
  const limit = maybe(Schema.Int.pipe(Schema.between(1, 2_147_483_647)))
  return { snapshotMaxDepth: limit, snapshotMaxChildren: limit }
})

/** WebDriverAgent's one session, which every process shares, and the settings to put back if they have been changed. */
export const SESSION = objectFile("session.json", inCall, () => ({
  url: Text,
  session_id: SessionId,
  settings_restore: maybe(SnapshotLimits)
}))

const Journal = struct(() => ({
  /** Counts the writes of every process, so that each can tell when its picture of the screen is out of date. */
  writes: Count,
  /** A write whose outcome nobody has seen. It is set before the write is sent, so a kill leaves it behind. */
  unconfirmed: maybe(Text),
  /** The conversation that made the last write. A write of the owner's has none. */
  writer: maybe(Text),
  /** Uncertain writes after which someone has seen the screen, but not yet the conversation that made them. */
  unseen: maybe(List(Schema.Struct(texts("writer", "write")))),
  /** The count of writes that commands at a shell know of. Other conversations keep theirs in memory. */
  known_at_shell: maybe(Count),
  /** An accepted write whose call has not returned yet. If the call dies, the next one treats the write as unconfirmed. */
  unreported: maybe(Text),
  /** No read has waited for the screen to stop since the last write. */
  unsettled: maybe(Flag),
  /** When the last write was answered, in epoch milliseconds. */
  answered_at: maybe(Count),
  /** Reading this screen in full ran out of time. */
  slow: maybe(Flag),
  /** Set if the last write may have opened an app: its bundle id, or `""` if that is not known. */
  opens: maybe(Text),
  /** The last write was a touch that WebDriverAgent made with a snapshot of the app's frame alone. */
  shallow: maybe(Flag),
  /** Set if the last write was a drag: the way that the finger went. */
  drags: maybe(OneOf("up", "down", "left", "right")),
  /** Set while an abandoned request may still be running: the number of requests that have timed out behind it. */
  stalls: maybe(Count)
}))
export type Journal = typeof Journal.Type

/** A damaged journal may have held an unconfirmed write, so it counts as holding one. */
export const JOURNAL = json("writes.json", Journal, {
  ...inCall,
  empty: { writes: 0 },
  damaged: { writes: 0, unconfirmed: "an earlier action", unsettled: true }
})

const AppLessons = struct(() => ({
  /** `exact` where a glide overshot or did nothing, and `short` where the exact drag overshot too. */
  drag: maybe(OneOf("exact", "short")),
  /** A fling lost track of a list, or went nothing like as far as it was aimed. */
  flings_fail: maybe(Flag),
  /** True while iOS has called each text in its rows hittable, and false once only the row around one was. */
  texts_hittable: maybe(Flag),
  /** Some page of it takes seconds to read. */
  heavy: maybe(Flag),
  /** How many reads have run out of time since the last whole one, and when the latest did. */
  timeouts: maybe(Count),
  timed_out_at: maybe(Count),
  screenshots_fail: maybe(Flag)
}))
export type AppLessons = typeof AppLessons.Type

const Lessons = struct(() => ({
  runner: maybe(Text),
  assumptions: Schema.Record({ key: Text, value: OneOf("confirmed", "doubted", "failed") }),
  apps: Schema.Record({ key: Text, value: AppLessons })
}))
export type Lessons = typeof Lessons.Type

export const LESSONS = json("lessons.json", Lessons, { ...inCall, empty: { assumptions: {}, apps: {} } })

export const DISPLAY = objectFile("display.json", inCall, () => ({ session_id: Text, size: maybe(Size) }))

/** What earlier reads mean for something that the screen now lacks. */
export const History = struct(() => ({
  /** The app that has left the front unasked, and the one that was in front before the present one. */
  ...named(maybe(Text))("left", "earlier"),
  /** See `Traces`. */
  traces: maybe(
    Schema.Struct({
      page: Text,
      near: List(Schema.Tuple(Text, Text, Count, Count, Count)),
      away: List(Schema.Tuple(Text, Text, Text))
    })
  )
}))
export type History = typeof History.Type

/** What every process needs from the last screen that any of them read. It keeps no text. */
export const LAST_SCREEN = objectFile("last-screen.json", forADay, () => ({
  writes: Count,
  nodes: Count,
  app: maybe(Text),
  ...named(maybe(Flag))("locked", "unread"),
  history: maybe(History),
  /** A digest of the page whose picture a caller has asked to have read. */
  ocr_page: maybe(Text),
  /** The gist of the screen that a command at a shell was last shown. */
  seen_at_shell: maybe(Text)
}))

/** A line of JSON for each of the last few screens whose refs were given out, the newest first. */
export const SIGHTINGS: StateFile<ReadonlyArray<string>> = {
  ...inCall,
  name: "refs.jsonl",
  empty: [],
  decode: (text) => text.split("\n"),
  encode: (lines) => lines.join("\n")
}

export const TouchEvent = struct(() => ({
  id: Count,
  kind: OneOf("tap", "drag"),
  at: Count,
  viewport: Size,
  ...named(maybe(Point))("point", "from", "to"),
  duration_ms: maybe(Count)
}))

/**
 * `outcome` is `ok` or an error code. `target` names the control or app that was acted on, `value` what it was set to, and
 * `hold` the hold that stopped the step.
 */
export const PastStep = struct(() => ({ tool: Text, at: Count, outcome: Text, ...maybeTexts("target", "value", "hold") }))

export const STEPS_KEPT = 24

/** The step of a batch or flow that is under way. */
export const StepUnderWay = struct(() => ({ tool: Text, number: Count, of: Count }))

/** What the agent is doing, for the preview in any process. */
const Activity = struct(() => ({
  /** A killed process leaves this behind, so a live one keeps renewing `alive_at`. */
  running: maybe(
    Schema.Struct({ tool: Text, since: Count, ...named(maybe(Count))("alive_at", "touches"), step: maybe(StepUnderWay) })
  ),
  finished_at: maybe(Count),
  last_event_id: Count,
  events: List(TouchEvent),
  steps: List(PastStep)
}))

export const ACTIVITY = json("activity.json", Activity, { ...forADay, empty: { last_event_id: 0, events: [], steps: [] } })

export const Hold = struct(() => ({
  ...texts("id", "app", "label"),
  /** The control's identity, as its ref has it: its page's title, its row, its type and its words. */
  control: Text,
  /** A digest of the page's texts and fields. An approval is good only while it stays the same. */
  page: maybe(Text),
  /** For the owner to decide by: the app's own name, the page's title, and its lines that say how much and to whom. */
  ...maybeTexts("app_name", "title"),
  ...named(maybe(List(Text)))("amounts", "payee"),
  /** Set for a change to an app, which is no touch: what the owner is told of it. `label` is then a verb, such as "uninstall". */
  details: maybe(List(Text)),
  /** Where the control was, in points. A system alert does not say. */
  place: maybe(Schema.Struct({ box: Rect, viewport: Size })),
  approved: Flag,
  /** Why it is over. It is kept only until the agent has been told. */
  ended: maybe(OneOf("refused", "withdrawn", "taken_over")),
  expires_at: Count
}))

/** A touch that waits for a person, or that one has answered. */
export type Hold = typeof Hold.Type

/** How long a hold waits for an answer. */
export const HOLD_MILLIS = 600_000

export const HOLDS = json("holds.json", List(Hold), { empty: [], lock: ".holds.lock", lifetimeMillis: HOLD_MILLIS })

export const Answer = OneOf("approved", "declined", "withdrawn", "lapsed")
export type Answer = typeof Answer.Type

/** What became of the latest holds, by their ids. The activity file cannot say, since the owner answers without the phone's lock. */
export const ANSWERS = json("answers.json", List(struct(() => ({ hold: Text, answer: Answer }))), {
  empty: [],
  lock: ".holds.lock"
})

/** The conversation that has the phone to itself. `until` is moved on by each of its calls. */
const Reservation = struct(() => ({ ...texts("conversation", "holder"), until: Count }))
export type Reservation = typeof Reservation.Type

export const RESERVATION_LOCK = ".reservation.lock"

export const RESERVATION = json("reservation.json", Reservation, { empty: undefined, lock: RESERVATION_LOCK })

/** Locked by the process of a conversation that has reserved the phone, so that the kernel tells when it has died. */
export const holderLock = (conversation: string): string => `.holder-${conversation.replace(/\W/g, "")}.lock`

/** In the root: the named phone that commands at a shell have reserved, and go to until they release it. */
export const SHELL_PHONE = objectFile("shell-phone.json", {}, () => texts("device"))

/** In the root: the bearer token and the last port of `iphone-use serve`, for each choice of phones that it has served. */
export const SERVED = json(
  "serve.json",
  Schema.suspend(() =>
    Schema.Record({ key: Text, value: Schema.Struct({ token: Text.pipe(Schema.minLength(32)), port: maybe(Count) }) })
  ),
  { empty: {} }
)

const anything = maybe(Schema.Unknown)

export const PAUSE = objectFile("screen-state.json", { lock: ".screen-state.lock" }, () => ({
  paused: Flag,
  pause_reason: anything,
  pause_id: anything,
  paused_by: anything
}))

export const UNFINISHED_MILLIS = 600_000

/**
 * Work that a token goes on with: until it expires, and only while nothing else has been done to the phone. The file holds it
 * `sealed` with the token. Version 0.1.0 wrote it in the clear, with the token.
 */
const unfinished = <Fields extends Schema.Struct.Fields>(name: string, fields: () => Fields) => {
  const Work = struct(() => ({ ...fields(), token: Text, expires_at: Count, writes: Count }))
  const stored = Schema.suspend(() => Schema.Union(Schema.Struct({ sealed: Text }), Work))
  return { ...json(name, stored, { ...inCall, empty: undefined, lifetimeMillis: UNFINISHED_MILLIS }), Work }
}

/** Enough of a field to find it again, in another process too. */
const TypedField = struct(() => ({ id: Text, type: Text, label: Text, name: Text, placeholder: Text }))
export type TypedField = typeof TypedField.Type

/** The first call's arguments, how many chunks have been typed, and what the field held before if that has to be read back. */
const Typing = struct(() => ({ input: Schema.Unknown, chunks: Count, oldText: Text, field: TypedField }))
export type Typing = typeof Typing.Type

/** The first release kept only the field's id, as `element`. */
const FirstTyping = struct(() => ({ input: Schema.Unknown, chunks: Count, oldText: Text, element: Text }))

export const PENDING_TEXT = unfinished("pending-text.json", () => ({
  typing: Schema.Union(Typing, FirstTyping),
  session: Schema.Unknown,
  app: Text
}))

const Collection = struct(() => {
  const Page = List(
    Schema.Struct({ key: Text, y: Count, height: Count, data: RowData, places: maybe(List(Schema.NullOr(RectTuple))) })
  )
  const doubt = maybe(Schema.Struct({ offset: Count, full: Flag, reach: Count }))
  const measuring = maybe(Schema.Struct({ last: Page, guesses: List(Schema.Struct({ end: Count, at: Count })) }))
  return {
    /** The arguments of the call that began it. */
    input: Schema.Unknown,
    joining: Schema.Struct({
      rows: Page,
      offset: Count,
      page: Page,
      gaps: List(Count),
      ...flags("fellShort", "ended"),
      doubt,
      measuring
    }),
    /** Whether the list's start was seen, or why not. */
    start: maybe(OneOf("seen", "not_sought", "loading", "stuck", "out_of_time")),
    /** The same, as the first release wrote it. */
    startSeen: maybe(Flag),
    pattern: maybe(
      Schema.Struct({
        direction: OneOf("up", "left"),
        rowsAre: OneOf("nodes", "bands", "texts"),
        shape: maybe(Text),
        fixed: maybe(List(Text)),
        uniform: Flag,
        ...counts("height", "indent", "textHeight")
      })
    ),
    findings: maybe(
      Schema.Struct({
        ...maybeTexts("offer", "skipped", "atHead", "atFoot"),
        ...flags("hasHoles", "hasRowsAside", "cutOff", "loading"),
        slips: List(Count),
        secondPass: maybe(OneOf("begun", "same", "different"))
      })
    ),
    /** How many pages have been read, and after how many to stop. */
    pages: Count,
    lastPage: Count,
    /** How many rows earlier calls have returned. */
    returned: Count,
    /** The name of the export, without its ending. */
    stem: Text,
    page: Schema.Struct({ app: Text, title: Text })
  }
})

/** A list export as far as it has got. */
export type Collection = typeof Collection.Type

export const PENDING_LIST = unfinished("pending-list.json", () => ({ collection: Collection }))

/** The folders of pictures, and how long each picture is kept. */
export const PICTURE_FOLDERS = [
  [PATHS.artifacts, DAY_MILLIS],
  [PATHS.holdPictures, HOLD_MILLIS]
] as const

export const EXPIRING: ReadonlyArray<StateFile<unknown>> = [LAST_SCREEN, ACTIVITY, HOLDS, PENDING_TEXT, PENDING_LIST]

// Set-up and apps

export const BUILD = objectFile("build.json", {}, () => ({ ...texts("config_fingerprint", "commit"), built_at: anything }))

export const MODEL = objectFile("device.json", {}, () => texts("udid", "model"))

export const JobRecord = struct(() => {
  const orNull = <A, I>(schema: Schema.Schema<A, I>) => Schema.optionalWith(schema, { nullable: true })
  /** An ISO date, or seconds since the epoch. */
  const Moment = Schema.Union(Text, Count)
  return {
    id: Text.pipe(Schema.pattern(/^[\da-f]{32}$/)),
    action: OneOf("fetch", "build", "start", "recover"),
    state: OneOf("queued", "running", "succeeded", "failed", "stopped", "interrupted"),
    created_at: Moment,
    pid: orNull(Schema.Int),
    ...named(orNull(Text))("owner_token", "worker_entrypoint", "base_url", "error", "source_dir"),
    ...named(orNull(Text))("recovery_of", "recovery_phase"),
    ...named(orNull(Schema.Unknown))("config", "recovery_target"),
    ...named(orNull(Moment))("started_at", "completed_at", "service_started_at"),
    /** Identifies the build that it makes or runs. The Python plugin's jobs have none, and their runners are open to the network. */
    config_fingerprint: orNull(Text),
    /** What the worker itself advised when it failed. */
    advice: orNull(List(Text)),
    /** When the runner logged that it is listening. No request need have reached it yet. */
    listening_at: orNull(Moment)
  }
})
export type Job = typeof JobRecord.Type

export const jobFile = (id: string): StateFile<Job | undefined> =>
  json(`${PATHS.jobs}/${id}.json`, JobRecord, { empty: undefined })

export const INSTALLED_APPS = objectFile("apps-installed-cache.json", {}, () => ({
  device_key: Text,
  fetched_at: Count,
  apps: List(Schema.Struct(texts("name", "bundle_id")))
}))

/** By bundle id, the path of the build that was last installed. An iPhone erases an app's data only by installing it again. */
export const BUILDS = json(
  "builds.json",
  Schema.suspend(() => Schema.Record({ key: Text, value: Text })),
  { ...inCall, empty: {} }
)

export const StoreApp = struct(() => ({
  bundleId: BundleId,
  trackName: Text,
  trackId: maybe(Count),
  ...maybeTexts("sellerName", "trackViewUrl")
}))

const Search = struct(() => ({ url: Text, fetched_at: Count, apps: List(StoreApp) }))

export const APPLE_SEARCHES = json("apps-apple-cache.json", List(Search), { empty: [] })

export const APPLE_REQUEST_TIMES = json("apps-apple-request-times.json", List(Count), { empty: [], lock: ".apps-apple.lock" })

// In the folder `PATHS.fleet`

/** Beside these, it has `artifacts` for the pictures that came from hosts. */
export const FLEET_PATHS = {
  /** By host and phone, the exports and other files that results have named. */
  copies: "hosts",
  /** On a host, the builds and pictures that runners have sent, for a day after their last use. */
  parcels: "parcels"
} as const

/** What a conversation has heard from one phone. */
export const Standing = struct(() => ({
  /** How many of the phone's writes it knows of. */
  known: maybe(Count),
  /** The write whose outcome it has not seen. */
  doubt: maybe(Text),
  /** A reply has been lost since its host last spoke. */
  missed: maybe(Flag)
}))
export type Standing = typeof Standing.Type

const Whereabouts = struct(() => ({
  /** The last phone that it chose, as HOST/PHONE. Without a `state`, it was the fleet's only one. */
  chosen: maybe(Text),
  state: maybe(OneOf("reserved", "released")),
  standings: maybe(Schema.Record({ key: Text, value: Standing }))
}))
export type Whereabouts = typeof Whereabouts.Type

/** The conversation of the commands at a shell with one broker's fleet. */
export const fleetShellFile = (broker: string): StateFile<Whereabouts> => json(`shell-${broker}.json`, Whereabouts, { empty: {} })
