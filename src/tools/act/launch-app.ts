import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { BundleId } from "../../core/arguments.ts"
import type { OccludedTarget, PostconditionFailed, WriteError } from "../../core/errors.ts"
import { awaitForeground, launchApp as launch } from "../../phone/input/apps.ts"
import type { PhoneContext } from "../../phone/conversation.ts"
import { act, type Acted, type ActionResult, SENT, VERIFIED } from "../../steps/act.ts"
import { flag, followUpFields } from "../fields.ts"
import { defineTool } from "../tool.ts"

/** What `launchApp` and `pressButton` give. It counts as verified only with `verify`. */
export interface LaunchResult extends ActionResult {
  readonly foreground_verified?: boolean
  readonly foreground_app?: string
  readonly verification_scope?: string
  readonly next_step?: string
}

const SHEET = "A privacy notice of the system's lies over the app. Observe it, and go on as the task calls for."

export type Switched = Effect.Effect<Acted<LaunchResult>, WriteError | PostconditionFailed | OccludedTarget, PhoneContext>

/** A look that cannot be made fails only a call that asked for proof. */
const lookAtFront = (bundleId: string, verify: boolean): ReturnType<typeof awaitForeground> =>
  Effect.catchIf(
    awaitForeground(bundleId),
    ({ _tag }) => !verify && _tag !== "PostconditionFailed" && _tag !== "OccludedTarget",
    () => Effect.succeed(bundleId)
  )

/** The phone reports success even where nothing has happened, so the app in front is always looked at. */
export const arrival = (bundleId: string, verify: boolean): Switched =>
  Effect.map(lookAtFront(bundleId, verify), (app): Acted<LaunchResult> => {
    if (app !== bundleId) return { result: { ...SENT, foreground_verified: false, foreground_app: app, next_step: SHEET } }
    const seen = { ...VERIFIED, foreground_verified: true, foreground_app: app, verification_scope: "the app is in front" }
    return { result: verify ? seen : { ...SENT, foreground_verified: false } }
  })

export const launchApp = defineTool({
  name: "pua_launch_app",
  description: "Bring an app to the front, where it was left. pua_apps finds bundle ids.",
  character: "destructive",
  access: "acts",
  arguments: Schema.Struct({ bundle_id: BundleId, verify: flag(), ...followUpFields }),
  run: (args) => act(args, Effect.zipRight(launch(args.bundle_id), arrival(args.bundle_id, args.verify)))
})
