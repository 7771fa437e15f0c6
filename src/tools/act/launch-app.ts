import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { accepting, BundleId, optional, rule, type Taking, text } from "../../core/arguments.ts"
import { InvalidArgument, type OccludedTarget, type PostconditionFailed, type WriteError } from "../../core/errors.ts"
import { Flag, maybe, struct, Text } from "../../core/shapes.ts"
import { awaitForeground, launchApp as launch, quitApp, startAppWith } from "../../phone/input/apps.ts"
import { runnerProblem } from "../../phone/input/clipboard.ts"
import { act, type Acted, actionResult, SENT, VERIFIED } from "../../steps/act.ts"
import type { Work } from "../../steps/plan.ts"
import { AppName, flag, followUpFields } from "../fields.ts"
import { ACTION, defineTool } from "../tool.ts"

export const LaunchResult = actionResult(() => ({
  /** The app that a `name` was taken for. */
  bundle_id: maybe(Text),
  foreground_verified: maybe(Flag),
  foreground_app: maybe(Text),
  verification_scope: maybe(Text),
  next_step: maybe(Text)
}))

/** What `launchApp` and `pressButton` give. It counts as verified only with `verify`. */
export type LaunchResult = typeof LaunchResult.Type

const SHEET = "A privacy notice of the system's lies over the app. Observe it, and go on as the task calls for."

export type Switched = Work<Acted<LaunchResult>, WriteError | PostconditionFailed | OccludedTarget>

/** If the app in front cannot be checked, the call fails only with `verify`. */
const lookAtFront = (bundleId: string, verify: boolean): ReturnType<typeof awaitForeground> =>
  Effect.catchIf(
    awaitForeground(bundleId),
    ({ _tag }) => !verify && _tag !== "PostconditionFailed" && _tag !== "OccludedTarget",
    () => Effect.succeed(bundleId)
  )

/** The phone reports success even where nothing has happened, so the app in front is always looked at. */
export const confirmInFront = (bundleId: string, verify: boolean): Switched =>
  Effect.map(lookAtFront(bundleId, verify), (app): Acted<LaunchResult> => {
    if (app !== bundleId) return { result: { ...SENT, foreground_verified: false, foreground_app: app, next_step: SHEET } }
    const seen = { ...VERIFIED, foreground_verified: true, foreground_app: app, verification_scope: "the app is in front" }
    return { result: verify ? seen : { ...SENT, foreground_verified: false } }
  })

const Fields = struct(() => ({
  name: optional(AppName),
  bundle_id: optional(BundleId),
  restart: flag(),
  arguments: optional(Schema.Array(text(4000, 0))),
  environment: optional(Schema.Record({ key: Schema.String, value: text(10_000, 0) })),
  verify: flag(),
  ...followUpFields
}))

type Args = typeof Fields.Type

/** Only a new process can be given arguments or an environment. */
const isGivenAnything = (args: Args): boolean => (args.arguments ?? args.environment) !== undefined

const restarts = (args: Args): boolean => args.restart || isGivenAnything(args)

const problemWith = (args: Args): string | undefined => {
  if ((args.name === undefined) === (args.bundle_id === undefined)) return "needs either name or bundle_id"
  return restarts(args) ? runnerProblem(args.bundle_id) : undefined
}

type Naming<Field extends "name" | "bundle_id"> = Taking<typeof Fields.Encoded, "name" | "bundle_id", Field>

const loadNames = Effect.promise(() => import("../../apps/by-name.ts"))

const open = Effect.fnUntraced(function* (args: Args) {
  const { name, arguments: words, environment } = args
  const bundleId = args.bundle_id ?? (yield* (yield* loadNames).appNamed(name ?? ""))
  const problem = restarts(args) ? runnerProblem(bundleId) : undefined
  if (problem !== undefined) return yield* new InvalidArgument(`arguments.name ${problem}.`)
  if (restarts(args)) yield* quitApp(bundleId)
  yield* isGivenAnything(args) ? startAppWith(bundleId, { arguments: words, environment }) : launch(bundleId)
  const { result } = yield* confirmInFront(bundleId, args.verify)
  return { result: name === undefined ? result : { ...result, bundle_id: bundleId } }
})

/** Brings an app to the front, where it was left, or starts it afresh. */
export const launchApp = defineTool({
  ...ACTION,
  name: "pua_launch_app",
  description: "Bring an app to the front, where it was left, by name or bundle_id.",
  access: "acts_anywhere",
  arguments: Fields.pipe(rule(problemWith), accepting<Naming<"name"> | Naming<"bundle_id">>()),
  result: LaunchResult,
  inFlow: () => ({ opens: true }),
  // A name can mean another app on another phone, or in another language.
  review: ({ bundle_id }) => (bundle_id === undefined ? {} : { recorded: { name: undefined, bundle_id } }),
  run: (args) => act(args, open(args))
})
