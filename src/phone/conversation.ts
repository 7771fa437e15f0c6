import * as Effect from "effect/Effect"
import * as Ref from "effect/Ref"
import { SHELL } from "../core/call.ts"
import { randomHex } from "../core/ids.ts"
import type { Size } from "../screen/geometry.ts"
import { LAST_SCREEN } from "../store/files.ts"
import { load, note, type Store } from "../store/store.ts"
import { noteInJournal, readJournal } from "../wda/journal.ts"

/** A call that succeeded, with selectors that can be replayed. It is plain data, and keeps no screen in memory. */
export interface RecordedStep {
  readonly op: string
  readonly args: Readonly<Record<string, unknown>>
  /** Why it may not replay as it ran. */
  readonly warnings: ReadonlyArray<string>
  /** The number of its call, which the steps of a batch share. */
  readonly call?: number | undefined
  /** A long pause, `pua_ready` or a replay came before it. */
  readonly afterBreak?: boolean | undefined
  /** It opens or leaves an app, or goes back a page. */
  readonly opens?: boolean | undefined
  readonly goesBack?: boolean | undefined
  /** The app and title of the page that its target was on. */
  readonly page?: string | undefined
  /** Its target's name, and the same if the target is a button that it pressed. */
  readonly called?: string | undefined
  readonly pressed?: string | undefined
  readonly isRow?: boolean | undefined
  readonly inSearch?: boolean | undefined
  /** Its target is a row that the text just typed has found. `type` is set if no other row of that type had the text. */
  readonly found?: { readonly by: string; readonly type?: string | undefined } | undefined
}

/** A saved flow as the client was last shown it, with the steps that it is made of if the client recorded it. */
export interface SeenFlow {
  readonly path: string
  readonly digest: string
  readonly steps?: ReadonlyArray<RecordedStep> | undefined
}

/** The latest steps, which a flow can be made of. */
export interface Recording {
  readonly steps: ReadonlyArray<RecordedStep>
  /** How many steps were recorded since the last save, including any dropped from `steps` to make room. */
  readonly unsaved: number
  /** Typing that becomes a step once a continuation has finished it. */
  readonly unfinished?: RecordedStep | undefined
  /** A step changed the phone and then failed, so the next one may lack what led to it. */
  readonly gap?: boolean
  /** How many calls have used the phone, and when the last one ended, in epoch milliseconds. */
  readonly calls?: number | undefined
  readonly idleSince?: number | undefined
  /** Since the last step, there has been a break in the work; or a call has failed. */
  readonly hadBreak?: boolean
  readonly hadFailure?: boolean
  readonly seen?: ReadonlyArray<SeenFlow> | undefined
}

interface Shown {
  readonly lines: ReadonlyArray<string>
  readonly note: string
}

interface Observed {
  readonly app: string
  readonly viewport: Size
}

/** What one client has seen and done. Another client of the same phone has its own. */
export interface ConversationService {
  readonly id: Effect.Effect<string>
  /** How many of the phone's writes it has made or seen the outcome of. `undefined` until it first uses the phone. */
  readonly knownWrites: Effect.Effect<number | undefined, never, Store>
  readonly knowWrites: (count: number) => Effect.Effect<void, never, Store>
  /** Sets the write that the client may not have heard of, because a reply was lost, and gives the one before. */
  readonly setUnheard: (write: string | undefined) => Effect.Effect<string | undefined>
  /** Sets the outline that the client has, which a diff is made against, and gives the one before. */
  readonly show: (outline: Shown | undefined) => Effect.Effect<Shown | undefined>
  /** The gist of the last screen that the client was shown, in any format, or told of by a wait for a change. */
  readonly lastSeen: Effect.Effect<string | undefined, never, Store>
  readonly see: (gist: string) => Effect.Effect<void, never, Store>
  /** Gives an observation its id. */
  readonly noteObservation: (observed: Observed) => Effect.Effect<string>
  readonly observation: (id: string) => Effect.Effect<Observed | undefined>
  /** Forgets every screen. The recorded steps stay. */
  readonly forgetScreens: Effect.Effect<void>
  readonly recording: Effect.Effect<Recording>
  readonly record: (change: (before: Recording) => Recording) => Effect.Effect<void>
}

export class Conversation extends Effect.Tag("iphone-use/Conversation")<Conversation, ConversationService>() {}

const OBSERVATIONS_KEPT = 32

export const makeConversation: Effect.Effect<ConversationService> = Effect.gen(function* () {
  const shown = yield* Ref.make<Shown | undefined>(undefined)
  const observations = yield* Ref.make<ReadonlyArray<readonly [string, Observed]>>([])
  const recording = yield* Ref.make<Recording>({ steps: [], unsaved: 0 })
  const knownWrites = yield* Ref.make<number | undefined>(undefined)
  const unheard = yield* Ref.make<string | undefined>(undefined)
  const lastSeen = yield* Ref.make<string | undefined>(undefined)
  return {
    id: yield* Effect.cached(Effect.sync(() => randomHex(12))),
    knownWrites: Ref.get(knownWrites),
    knowWrites: (count) => Ref.set(knownWrites, count),
    setUnheard: (write) => Ref.getAndSet(unheard, write),
    show: (outline) => Ref.getAndSet(shown, outline),
    lastSeen: Ref.get(lastSeen),
    see: (gist) => Ref.set(lastSeen, gist),
    noteObservation: (observed) =>
      Ref.modify(observations, (all) => {
        const id = randomHex(12)
        return [id, [...all, [id, observed] as const].slice(-OBSERVATIONS_KEPT)]
      }),
    observation: (id) => Effect.map(observations, (all) => all.find(([each]) => each === id)?.[1]),
    forgetScreens: Effect.zipRight(Ref.set(shown, undefined), Ref.set(observations, [])),
    recording: Ref.get(recording),
    record: (change) => Ref.update(recording, change)
  }
})

/** Commands at a shell are one conversation, although each is a process of its own. */
export const makeShellConversation: Effect.Effect<ConversationService> = Effect.map(makeConversation, (conversation) => ({
  ...conversation,
  id: Effect.succeed(SHELL),
  knownWrites: Effect.map(readJournal, ({ known_at_shell }) => known_at_shell),
  knowWrites: (known_at_shell) => noteInJournal({ known_at_shell }),
  lastSeen: Effect.map(load(LAST_SCREEN), (last) => last?.seen_at_shell),
  see: (seen_at_shell) => note(LAST_SCREEN, (last) => last && { ...last, seen_at_shell })
}))
