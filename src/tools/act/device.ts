import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { BundleId, optional, rule, text } from "../../core/arguments.ts"
import { type ClipboardUnavailable, PostconditionFailed, type TargetError, type TouchError } from "../../core/errors.ts"
import { requireAllowedApp } from "../../owner/policy.ts"
import { getClipboard, RUNNER_SUFFIX, setClipboard } from "../../phone/input/clipboard.ts"
import { forgetViewport, freshViewport } from "../../phone/read/viewport.ts"
import { hideKeyboard } from "../../steps/hide-keyboard.ts"
import type { PhoneContext } from "../../phone/conversation.ts"
import { act, type Acted, type ActionResult, SENT, VERIFIED } from "../../steps/act.ts"
import { isWide, type Size } from "../../screen/geometry.ts"
import { wouldNotRotate, write } from "../../wda/client.ts"
import { routes } from "../../wda/routes.ts"
import { fieldsProblem, followUpFields } from "../fields.ts"
import { defineTool } from "../tool.ts"

/** Each action has its own field: the clipboard's `text`, `was_running` for a quit, and `viewport` after a turn. */
export interface DeviceResult extends ActionResult {
  readonly text?: string
  readonly was_running?: boolean
  readonly viewport?: Size
}

const Fields = Schema.Struct({
  action: Schema.Literal("open_url", "terminate_app", "rotate", "hide_keyboard", "get_clipboard", "set_clipboard"),
  url: optional(text(4000)),
  bundle_id: optional(BundleId),
  orientation: optional(
    Schema.Literal("portrait", "landscape", "PORTRAIT", "LANDSCAPE").annotations({
      jsonSchema: { enum: ["portrait", "landscape"] }
    })
  ),
  text: optional(text(10_000)),
  ...followUpFields
})

type Args = typeof Fields.Type

const NEEDS = {
  open_url: ["url"],
  terminate_app: ["bundle_id"],
  rotate: ["orientation"],
  hide_keyboard: [],
  get_clipboard: [],
  set_clipboard: ["text"]
}

const problemWith = (args: Args): string | undefined =>
  fieldsProblem(args, args.action, ["url", "bundle_id", "orientation", "text"], NEEDS[args.action]) ??
  (args.url !== undefined && !URL.canParse(args.url) ? "needs a url with its scheme, such as https://example.com" : undefined) ??
  (args.bundle_id?.endsWith(RUNNER_SUFFIX) ? "names the runner, which is the only way to the phone" : undefined)

type Done = Effect.Effect<
  Acted<DeviceResult>,
  TouchError | TargetError | PostconditionFailed | ClipboardUnavailable,
  PhoneContext
>

const rotate = (orientation: string): Done =>
  Effect.gen(function* () {
    yield* forgetViewport
    // WebDriverAgent gives the app only its cool-off time to turn.
    yield* write(routes.rotate, { body: { orientation }, tuning: { animationCoolOffTimeout: 2 } }).pipe(
      Effect.catchIf(
        wouldNotRotate,
        () => new PostconditionFailed("The app in front does not turn that way.", { action_executed: true })
      )
    )
    const viewport = yield* freshViewport
    // A window on an iPad can be either shape.
    const turned = isWide(viewport) === (orientation === "LANDSCAPE")
    return { result: { ...(turned ? VERIFIED : SENT), viewport } }
  })

const terminate = (bundleId: string): Done =>
  Effect.gen(function* () {
    yield* requireAllowedApp(bundleId)
    yield* forgetViewport
    const wasRunning = yield* write(routes.terminate, { body: { bundleId } }, { app: bundleId })
    return { result: { ...SENT, was_running: wasRunning === true } }
  })

const perform = ({ action, url, bundle_id: bundleId = "", orientation = "portrait", text: content = "" }: Args): Done => {
  switch (action) {
    case "open_url":
      return Effect.as(Effect.zipRight(forgetViewport, write(routes.openUrl, { body: { url }, opens: "" })), { result: SENT })
    case "terminate_app":
      return terminate(bundleId)
    case "rotate":
      return rotate(orientation.toUpperCase())
    case "hide_keyboard":
      return Effect.map(hideKeyboard, (after) => ({ result: { ...VERIFIED, action_executed: after.sent }, after }))
    case "get_clipboard":
      return Effect.map(getClipboard, (copied) => ({ result: { ...SENT, text: copied } }))
    case "set_clipboard":
      return Effect.as(setClipboard(content), { result: SENT })
  }
}

export const device = defineTool({
  name: "pua_device",
  description: "Open a link, quit an app, rotate, hide the keyboard without submitting, or use the clipboard.",
  character: "destructive",
  access: "acts",
  arguments: Fields.pipe(rule(problemWith)),
  run: (args) => act(args, perform(args))
})
