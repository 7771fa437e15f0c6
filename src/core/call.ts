import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Ref from "effect/Ref"

/** What a call has done so far. */
export interface Progress {
  /** Writes that WebDriverAgent accepted. */
  readonly writes: number
  /** Whether the screen has been shown as it was after the last write. */
  readonly showsScreen: boolean
  /** Another conversation, or the owner, has acted since the caller last saw the screen. */
  readonly isBehind: boolean
  /** The call needs an unlocked phone. WebDriverAgent's lock flag can be wrong, so any read of the lock screen fails the call. */
  readonly countsOnUnlocked: boolean
  /** When this call last read the whole screen, and how many writes the phone had had by then. */
  readonly lastRead?: { readonly at: number; readonly writes: number } | undefined
  /** How many targets this call has confirmed by a picture. */
  readonly pictured?: number
  /** The total length of the pauses that this call skipped on a virtual phone. */
  readonly skippedMillis: number
}

/** One tool call. */
export class Call extends Context.Tag("iphone-use/Call")<
  Call,
  {
    readonly tool: string
    /** The id of the conversation that it belongs to. */
    readonly conversation: string
    /** A person at the preview needs no approval for a touch that they make themselves. */
    readonly byPerson: boolean
    /** When long work stops taking further steps, and when the last request must have ended, in epoch milliseconds. */
    readonly stopAt: number
    readonly endAt: number
    readonly progress: Ref.Ref<Progress>
  }
>() {}

export const progress: Effect.Effect<Progress, never, Call> = Effect.flatMap(Call, (call) => call.progress)

export const writesSoFar: Effect.Effect<number, never, Call> = Effect.map(progress, ({ writes }) => writes)

export const noteProgress = (change: (before: Progress) => Partial<Progress>): Effect.Effect<void, never, Call> =>
  Effect.flatMap(Call, (call) => Ref.update(call.progress, (before) => ({ ...before, ...change(before) })))

/** Hosts give up on a call after 60 seconds. */
const HOST_LIMIT_SECONDS = 50

/** When the MCP request arrived, if there is one. The budget starts then, so queueing and asking the owner count against it. */
export class RequestedAt extends Context.Reference<RequestedAt>()("iphone-use/RequestedAt", {
  defaultValue: (): number | undefined => undefined
}) {}

/** The last fifth of the budget is kept for the step that is under way. */
const WORKING_SHARE = 0.8

/** A budget of `Infinity` lifts both limits. */
export const beginCall = (tool: string, budgetSeconds: number, conversation: string): Effect.Effect<Call["Type"]> =>
  Effect.zipWith(Clock.currentTimeMillis, RequestedAt, (now, arrival = now) => ({
    tool,
    conversation,
    byPerson: false,
    stopAt: arrival + budgetSeconds * 1000 * WORKING_SHARE,
    endAt: arrival + Math.max(budgetSeconds, HOST_LIMIT_SECONDS) * 1000,
    progress: Ref.unsafeMake<Progress>({
      writes: 0,
      showsScreen: false,
      isBehind: false,
      countsOnUnlocked: false,
      skippedMillis: 0
    })
  }))

/** Whether work that takes this long can still be done within the call's budget. */
export const hasTimeFor = (millis: number): Effect.Effect<boolean, never, Call> =>
  Effect.zipWith(Call, Clock.currentTimeMillis, (call, now) => now + millis < call.stopAt)

/** How a step of a batch or flow differs from a call of its own. */
export interface StepRules {
  /** How long a target may take to arrive. */
  readonly targetWaitSeconds: number
  /** No model looks before the next step, so a touch on a disabled control has to fail. */
  readonly inSequence?: true
  /** Set only for a secret that `iphone-use run` took from the environment. */
  readonly secret: boolean
}

export class Step extends Context.Reference<Step>()("iphone-use/Step", {
  defaultValue: (): StepRules => ({ targetWaitSeconds: 0, secret: false })
}) {}

/** Limits what a call reports or saves of the screen. Only `iphone-use run` sets them, since its flows can type secrets. */
export interface RedactionRules {
  /** Blanks the secrets in a text, or in every text of a JSON value. */
  readonly mask: <A>(value: A) => A
  /** Whether a screenshot may be saved to go with an error. */
  readonly savesPictures: boolean
}

export class Redaction extends Context.Reference<Redaction>()("iphone-use/Redaction", {
  defaultValue: (): RedactionRules => ({ mask: (value) => value, savesPictures: true })
}) {}

/** The id of the one conversation that all commands at a shell make up. */
export const SHELL = "shell"

/** What others are told of who has reserved a phone. */
export class CallerName extends Context.Reference<CallerName>()("iphone-use/CallerName", {
  defaultValue: (): string => "a program"
}) {}

/** Hears how far long work has got. A message holds nothing from the screen. */
export class OnProgress extends Context.Reference<OnProgress>()("iphone-use/OnProgress", {
  defaultValue: (): ((message: string) => void) => () => {}
}) {}

export const reportProgress = (message: string): Effect.Effect<void> => Effect.map(OnProgress, (report) => report(message))
