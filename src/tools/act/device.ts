import * as Effect from "effect/Effect"
import { keys } from "effect/Record"
import * as Schema from "effect/Schema"
import { accepting, BundleId, number, optional, rule, type Taking, text } from "../../core/arguments.ts"
import {
  type ClipboardUnavailable,
  type ManagingError,
  PostconditionFailed,
  type TargetError,
  type TouchError
} from "../../core/errors.ts"
import { Flag, maybe, Size, struct, Text } from "../../core/shapes.ts"
import { quitApp } from "../../phone/input/apps.ts"
import { getClipboard, runnerProblem, setClipboard } from "../../phone/input/clipboard.ts"
import { openLink } from "../../phone/input/links.ts"
import { ScreenReader } from "../../phone/read/reader.ts"
import { isWide } from "../../screen/geometry.ts"
import { act, type Acted, actionResult, SENT, VERIFIED } from "../../steps/act.ts"
import { hideKeyboard } from "../../steps/hide-keyboard.ts"
import type { Work } from "../../steps/plan.ts"
import { stillOpening } from "../../wda/once.ts"
import { wouldNotRotate } from "../../wda/refusals.ts"
import { routes } from "../../wda/routes.ts"
import { write } from "../../wda/wda.ts"
import { fieldsProblem, followUpFields } from "../fields.ts"
import { Brief } from "../json-schema.ts"
import { ACTION, defineTool } from "../tool.ts"
import { FilePath, loadManaging, recordedPath } from "./app.ts"

const DeviceResult = actionResult(() => ({
  text: maybe(Text),
  was_running: maybe(Flag),
  viewport: maybe(Size),
  appearance: maybe(Text)
}))

/** Each action has its own field: the clipboard's `text`, `was_running` for a quit, `viewport` after a turn, and `appearance`. */
export type DeviceResult = typeof DeviceResult.Type

/** The fields that each action needs. */
const NEEDS = {
  open_url: ["url"],
  terminate_app: ["bundle_id"],
  rotate: ["orientation"],
  hide_keyboard: [],
  get_clipboard: [],
  set_clipboard: ["text"],
  set_location: ["latitude", "longitude"],
  clear_location: [],
  get_appearance: [],
  set_appearance: ["appearance"],
  clear_keychain: [],
  add_media: ["path"]
} as const

/** WebDriverAgent's name for each. Its plain `LANDSCAPE` is the left one. */
const ORIENTATIONS = {
  portrait: "PORTRAIT",
  landscape: "LANDSCAPE",
  landscape_left: "LANDSCAPE",
  landscape_right: "UIA_DEVICE_ORIENTATION_LANDSCAPERIGHT",
  upside_down: "UIA_DEVICE_ORIENTATION_PORTRAIT_UPSIDEDOWN",
  PORTRAIT: "PORTRAIT",
  LANDSCAPE: "LANDSCAPE"
} as const

const degrees = (most: number) => optional(number(-most, most).annotations({ [Brief]: { type: "number" } }))

const Fields = struct(() => ({
  action: Schema.Literal(...keys(NEEDS)),
  url: optional(text(4000)),
  bundle_id: optional(BundleId),
  orientation: optional(
    Schema.Literal(...keys(ORIENTATIONS)).annotations({
      jsonSchema: { enum: keys(ORIENTATIONS).filter((name) => name === name.toLowerCase()) }
    })
  ),
  text: optional(text(10_000)),
  latitude: degrees(90),
  longitude: degrees(180),
  appearance: optional(Schema.Literal("light", "dark", "toggle")),
  path: optional(FilePath),
  ...followUpFields
}))

type Args = typeof Fields.Type

type Input<Action, Needs extends Variable = never> = Taking<
  typeof Fields.Encoded,
  Variable,
  Needs,
  Action extends "open_url" ? "bundle_id" : never
> & { readonly action: Action }
type Variable = (typeof NEEDS)[Args["action"]][number]
type DeviceInput = { [Action in Args["action"]]: Input<Action, (typeof NEEDS)[Action][number]> }[Args["action"]]

const problemWith = (args: Args): string | undefined =>
  fieldsProblem(
    args,
    args.action,
    Object.values(NEEDS).flat(),
    NEEDS[args.action],
    args.action === "open_url" ? ["bundle_id"] : []
  ) ??
  (args.url !== undefined && !URL.canParse(args.url) ? "needs a url with its scheme, such as https://example.com" : undefined) ??
  runnerProblem(args.bundle_id)

type Done = Work<Acted<DeviceResult>, TouchError | TargetError | ManagingError | ClipboardUnavailable>

const rotate = (orientation: string): Done =>
  Effect.gen(function* () {
    yield* ScreenReader.forgetViewport
    // WebDriverAgent waits for the rotation only as long as `animationCoolOffTimeout`, which is normally 0.
    yield* write(routes.rotate, {
      body: { orientation },
      opens: yield* stillOpening,
      tuning: { animationCoolOffTimeout: 2 }
    }).pipe(
      Effect.catchIf(
        wouldNotRotate,
        () => new PostconditionFailed("The app in front does not turn that way.", { action_executed: true })
      )
    )
    const viewport = yield* ScreenReader.freshViewport
    // A window on an iPad can be either shape.
    const hasTurned = isWide(viewport) === orientation.includes("LANDSCAPE")
    // Its shape does not tell which way up it is.
    return { result: { ...(hasTurned && !orientation.startsWith("UIA_") ? VERIFIED : SENT), viewport } }
  })

const setUpForTest = (managing: Effect.Effect.Success<typeof loadManaging>, args: Args): Done => {
  const { latitude = 0, longitude = 0, appearance: wanted = "toggle", path = "" } = args
  switch (args.action) {
    case "get_appearance":
      return Effect.map(managing.getAppearance, (appearance) => ({ result: { ...VERIFIED, action_executed: false, appearance } }))
    case "set_appearance":
      return Effect.map(managing.setAppearance(wanted), ({ name, reported }) => ({
        result: { ...(reported === name ? VERIFIED : SENT), appearance: reported }
      }))
    case "clear_keychain":
      return Effect.as(managing.clearKeychain, { result: SENT })
    case "add_media":
      return Effect.as(managing.addMedia(path), { result: SENT })
    default:
      return Effect.as(managing.setLocation(args.action === "set_location" ? { latitude, longitude } : undefined), {
        result: SENT
      })
  }
}

const perform = (args: Args): Done => {
  const { action, url = "", bundle_id: bundleId, orientation = "portrait", text: content = "" } = args
  switch (action) {
    case "open_url":
      return Effect.as(openLink(url, bundleId), { result: SENT })
    case "terminate_app":
      return Effect.map(quitApp(bundleId ?? ""), (was_running) => ({ result: { ...SENT, was_running } }))
    case "rotate":
      return rotate(ORIENTATIONS[orientation])
    case "hide_keyboard":
      return Effect.map(hideKeyboard, (after) => ({ result: { ...VERIFIED, action_executed: after.sent }, after }))
    case "get_clipboard":
      return Effect.map(getClipboard, (copied) => ({ result: { ...SENT, text: copied } }))
    case "set_clipboard":
      return Effect.as(setClipboard(content), { result: SENT })
    default:
      return Effect.flatMap(loadManaging, (managing) => setUpForTest(managing, args))
  }
}

/** Opens a link, quits an app, rotates, hides the keyboard, uses the clipboard, or sets the phone up for a test. */
export const device = defineTool({
  ...ACTION,
  name: "pua_device",
  description: "Open a link, quit an app, rotate, hide the keyboard without submitting, or use the clipboard.",
  access: ({ action }) => (action === "hide_keyboard" ? "acts" : action === "get_appearance" ? "reads" : "acts_anywhere"),
  arguments: Fields.pipe(rule(problemWith), accepting<DeviceInput>()),
  result: DeviceResult,
  inFlow: ({ action }) => ({
    opens: action === "open_url" || action === "terminate_app",
    needs: action === "clear_keychain" || action === "add_media" ? [{ to: action }] : []
  }),
  review: ({ text: copied, appearance }, { action, path }) =>
    action === "get_clipboard" || action === "get_appearance"
      ? { output: copied === undefined ? { appearance } : { text: copied }, recorded: false }
      : recordedPath(path),
  run: (args) => act(args, perform(args))
})
