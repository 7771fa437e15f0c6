import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { accepting, BundleId, optional, rule, type Taking, text } from "../../core/arguments.ts"
import { type ClipboardUnavailable, PostconditionFailed, type TargetError, type TouchError } from "../../core/errors.ts"
import { Flag, maybe, Size, struct, Text } from "../../core/shapes.ts"
import { requireAllowedApp } from "../../owner/policy.ts"
import { getClipboard, RUNNER_SUFFIX, setClipboard } from "../../phone/input/clipboard.ts"
import { openLink } from "../../phone/input/links.ts"
import { ScreenReader } from "../../phone/read/reader.ts"
import { isWide } from "../../screen/geometry.ts"
import { act, type Acted, actionResult, SENT, VERIFIED } from "../../steps/act.ts"
import { hideKeyboard } from "../../steps/hide-keyboard.ts"
import type { Work } from "../../steps/plan.ts"
import { wouldNotRotate } from "../../wda/refusals.ts"
import { routes } from "../../wda/routes.ts"
import { write } from "../../wda/wda.ts"
import { fieldsProblem, followUpFields } from "../fields.ts"
import { ACTION, defineTool } from "../tool.ts"

const DeviceResult = actionResult(() => ({ text: maybe(Text), was_running: maybe(Flag), viewport: maybe(Size) }))

/** Each action has its own field: the clipboard's `text`, `was_running` for a quit, and `viewport` after a turn. */
export type DeviceResult = typeof DeviceResult.Type

const Fields = struct(() => ({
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
}))

type Args = typeof Fields.Type

type Input<Action, Needs extends Variable = never> = Taking<
  typeof Fields.Encoded,
  Variable,
  Needs,
  Action extends "open_url" ? "bundle_id" : never
> & { readonly action: Action }
type Variable = "url" | "bundle_id" | "orientation" | "text"
type DeviceInput = { [Action in Args["action"]]: Input<Action, (typeof NEEDS)[Action][number]> }[Args["action"]]

const NEEDS = {
  open_url: ["url"],
  terminate_app: ["bundle_id"],
  rotate: ["orientation"],
  hide_keyboard: [],
  get_clipboard: [],
  set_clipboard: ["text"]
} as const

const problemWith = (args: Args): string | undefined =>
  fieldsProblem(
    args,
    args.action,
    ["url", "bundle_id", "orientation", "text"],
    NEEDS[args.action],
    args.action === "open_url" ? ["bundle_id"] : []
  ) ??
  (args.url !== undefined && !URL.canParse(args.url) ? "needs a url with its scheme, such as https://example.com" : undefined) ??
  (args.bundle_id?.endsWith(RUNNER_SUFFIX) ? "names the runner, which is the only way to the phone" : undefined)

type Done = Work<Acted<DeviceResult>, TouchError | TargetError | PostconditionFailed | ClipboardUnavailable>

const rotate = (orientation: string): Done =>
  Effect.gen(function* () {
    yield* ScreenReader.forgetViewport
    // WebDriverAgent waits for the rotation only as long as `animationCoolOffTimeout`, which is normally 0.
    yield* write(routes.rotate, { body: { orientation }, tuning: { animationCoolOffTimeout: 2 } }).pipe(
      Effect.catchIf(
        wouldNotRotate,
        () => new PostconditionFailed("The app in front does not turn that way.", { action_executed: true })
      )
    )
    const viewport = yield* ScreenReader.freshViewport
    // A window on an iPad can be either shape.
    const hasTurned = isWide(viewport) === (orientation === "LANDSCAPE")
    return { result: { ...(hasTurned ? VERIFIED : SENT), viewport } }
  })

const terminate = (bundleId: string): Done =>
  Effect.gen(function* () {
    yield* requireAllowedApp(bundleId)
    yield* ScreenReader.forgetViewport
    const wasRunning = yield* write(routes.terminate, { body: { bundleId }, opens: "", subject: { app: bundleId } })
    return { result: { ...SENT, was_running: wasRunning === true } }
  })

const perform = ({ action, url = "", bundle_id: bundleId, orientation = "portrait", text: content = "" }: Args): Done => {
  switch (action) {
    case "open_url":
      return Effect.as(openLink(url, bundleId), { result: SENT })
    case "terminate_app":
      return terminate(bundleId ?? "")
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

/** Opens a link, quits an app, rotates, hides the keyboard or uses the clipboard. */
export const device = defineTool({
  ...ACTION,
  name: "pua_device",
  description: "Open a link, quit an app, rotate, hide the keyboard without submitting, or use the clipboard.",
  access: ({ action }) => (action === "hide_keyboard" ? "acts" : "acts_anywhere"),
  arguments: Fields.pipe(rule(problemWith), accepting<DeviceInput>()),
  result: DeviceResult,
  inFlow: ({ action }) => ({ opens: action === "open_url" || action === "terminate_app" }),
  review: (result) => (result.text === undefined ? {} : { output: { text: result.text }, recorded: false }),
  run: (args) => act(args, perform(args))
})
