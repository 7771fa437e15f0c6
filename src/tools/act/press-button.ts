import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { withDetails, type WriteError } from "../../core/errors.ts"
import { SPRINGBOARD } from "../../screen/screen.ts"
import { goHome } from "../../phone/input/apps.ts"
import type { PhoneContext } from "../../phone/conversation.ts"
import { act, type ActionResult, SENT } from "../../steps/act.ts"
import { write } from "../../wda/client.ts"
import { routes } from "../../wda/routes.ts"
import { flag, followUpFields } from "../fields.ts"
import { arrival, type Switched } from "./launch-app.ts"
import { defineTool } from "../tool.ts"

const pressHome = (verify: boolean): Switched =>
  Effect.zipRight(
    goHome,
    Effect.mapError(arrival(SPRINGBOARD, verify), (error) => withDetails(error, { home_foreground_verified: false }))
  )

const pressVolume = (name: string): Switched => Effect.as(write(routes.pressButton, { body: { name } }), { result: SENT })

export const pressButton = defineTool({
  name: "pua_press_button",
  description: "Press Home or a volume button.",
  character: "destructive",
  access: ({ name }) => (name === "home" ? "goes_home" : "acts"),
  arguments: Schema.Struct({ name: Schema.Literal("home", "volumeup", "volumedown"), verify: flag(), ...followUpFields }),
  run: (args) => act(args, args.name === "home" ? pressHome(args.verify) : pressVolume(args.name))
})

/** The phone does not say whether it saved the picture. */
export interface ScreenshotResult extends ActionResult {
  readonly screenshot_requested: boolean
  readonly destination: string
  readonly next_step: string
}

/** The HID consumer page, and its "snapshot" usage. */
const SNAPSHOT_KEY = { page: 12, usage: 101, duration: 0.005 }

/** It presses the buttons that a person would, so the picture stays on the phone. */
export const screenshot = defineTool({
  name: "pua_screenshot",
  description: "Save a screenshot to the phone's Photos. To see the screen, use pua_observe.",
  character: "additive",
  access: "acts",
  arguments: Schema.Struct({}),
  run: (): Effect.Effect<ScreenshotResult, WriteError, PhoneContext> =>
    Effect.as(write(routes.hardwareKey, { body: SNAPSHOT_KEY }), {
      ...SENT,
      screenshot_requested: true,
      destination: "iPhone Photos",
      next_step: "If it matters that the picture was saved, look for it in Photos."
    })
})
