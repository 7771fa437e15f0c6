// Compiled, never run. A `@ts-expect-error` that has no error under it fails the compilation.
import * as Effect from "effect/Effect"
import * as Phone from "iphone-use"

type Tags<Call extends (...input: never) => Effect.Effect<unknown, { _tag: string }, unknown>> = Extract<
  Effect.Effect.Error<ReturnType<Call>>,
  { _tag: string }
>["_tag"]

export const writesCanBeUncertain: Tags<typeof Phone.tap> & Tags<typeof Phone.typeText> & Tags<typeof Phone.pressButton> =
  "ActionUncertain"

// @ts-expect-error A read cannot fail with ActionUncertain.
export const readsCannot: Tags<
  typeof Phone.observe | typeof Phone.find | typeof Phone.wait | typeof Phone.ready | typeof Phone.metrics
> = "ActionUncertain"

// @ts-expect-error So there is nothing of the kind to catch.
export const nothingToCatch = Effect.catchTag(Phone.observe(), "ActionUncertain", () => Effect.void)

// @ts-expect-error Each tool has errors of its own.
export const ownErrors: Tags<typeof Phone.pressButton> = "NoSuchElement"

const partlyHandled = Effect.catchTags(Phone.tap({ x: 1, y: 1 }), {
  ActionUncertain: () => Effect.void,
  DeviceBusy: () => Effect.void
})

// @ts-expect-error An error that is left unhandled stays in the type.
export const unhandled: Effect.Effect<unknown, never, Phone.IPhone> = partlyHandled

export const handled: Effect.Effect<unknown, never, Phone.IPhone> = Effect.catchAll(partlyHandled, (error: Phone.ToolError) =>
  Effect.succeed(error.code)
)

// @ts-expect-error A tool cannot run without a phone.
export const unprovided = Effect.runPromise(Phone.observe())

// @ts-expect-error Arguments are typed, in a batch too.
export const misspelt = Phone.batch({ steps: [{ op: "tap", args: { selectr: { label: "Go" } } }] })

// Each result has a type that a program can name.
export const named = (
  tapped: Effect.Effect.Success<ReturnType<typeof Phone.tap>>,
  found: Effect.Effect.Success<ReturnType<typeof Phone.find>>,
  collected: Effect.Effect.Success<ReturnType<typeof Phone.collectList>>,
  checked: Effect.Effect.Success<ReturnType<typeof Phone.ready>>
): [Phone.TapResult, Phone.FindResult, Phone.CollectResult, Phone.Ready | Phone.NotYetReady] => [
  tapped,
  found,
  collected,
  checked
]

export const refused = [
  // @ts-expect-error A tap needs a place,
  Phone.tap({}),
  // @ts-expect-error a whole one,
  Phone.tap({ x: 1 }),
  // @ts-expect-error and only one.
  Phone.tap({ selector: { label: "Go" }, x: 1, y: 1 }),
  // @ts-expect-error Asking for an observation does not let a misspelling through.
  Phone.tap({ x: 1, y: 1, observe: "diff", expct: {} }),
  // @ts-expect-error Each action needs its own field,
  Phone.device({ action: "open_url" }),
  // @ts-expect-error and takes no other's.
  Phone.device({ action: "hide_keyboard", url: "https://example.com" }),
  // @ts-expect-error A drag needs somewhere to go.
  Phone.gesture({ kind: "drag", x: 1, y: 1 }),
  // @ts-expect-error A continuation takes nothing else.
  Phone.typeText({ continue_token: "a", text: "b" }),
  // @ts-expect-error A run needs a name.
  Phone.flow({ action: "run" }),
  // @ts-expect-error The same holds in a batch,
  Phone.batch({ steps: [{ op: "tap", args: {} }] }),
  // @ts-expect-error where only tools with that trait can be.
  Phone.batch({ steps: [{ op: "collect_list", args: {} }] })
]

export const taken = [
  Phone.device({ action: "open_url", url: "https://example.com" }),
  Phone.gesture({ kind: "drag", selector: { ref: "a1b2" }, to_x: 1, to_y: 1, duration: 1 }),
  Phone.gesture({ kind: "pinch", scale: 2 }),
  Phone.typeText({ text: "a", selector: { label: "Name" }, submit: true }),
  Phone.typeText({ continue_token: "a" }),
  Phone.flow({ action: "list" }),
  Phone.swipe()
]

export const asked = Effect.map(Phone.tap({ x: 1, y: 1, observe: "diff" }), ({ observation }): string => observation.app)

// @ts-expect-error An observation that was not asked for may be missing.
export const notAsked = Effect.map(Phone.tap({ x: 1, y: 1 }), ({ observation }): string => observation.app)

export const ownFields = Effect.catchTags(Phone.tap({ x: 1, y: 1 }), {
  AmbiguousTarget: ({ matches, details }) => Effect.succeed<[number, number]>([matches, details.matches]),
  // @ts-expect-error Each error has only its own fields.
  DeviceBusy: ({ matches }) => Effect.succeed(matches)
})

export const failedFlow = Effect.map(Phone.runFlow("name"), ({ error }): ReadonlyArray<Phone.DescribedElement> | undefined =>
  error?._tag === "AmbiguousTarget" ? error.candidates : undefined
)
