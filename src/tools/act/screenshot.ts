import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Flag, Text } from "../../core/shapes.ts"
import { actionResult, SENT } from "../../steps/act.ts"
import { routes } from "../../wda/routes.ts"
import { write } from "../../wda/wda.ts"
import { defineTool } from "../tool.ts"

const ScreenshotResult = actionResult(() => ({ screenshot_requested: Flag, destination: Text, next_step: Text }))

/** The phone does not say whether it saved the picture. */
export type ScreenshotResult = typeof ScreenshotResult.Type

/** The HID consumer page, and its "snapshot" usage. */
const SNAPSHOT_KEY = { page: 12, usage: 101, duration: 0.005 }

/** Saves a screenshot to the phone's Photos, by pressing the buttons that a person would. To see the screen, use `observe`. */
export const screenshot = defineTool({
  name: "pua_screenshot",
  description: "Save a screenshot to the phone's Photos. To see the screen, use pua_observe.",
  character: "additive",
  access: "acts",
  arguments: Schema.Struct({}),
  result: ScreenshotResult,
  inFlow: () => ({}),
  run: () =>
    Effect.as(write(routes.hardwareKey, { body: SNAPSHOT_KEY }), {
      ...SENT,
      screenshot_requested: true,
      destination: "iPhone Photos",
      next_step: "If it matters that the picture was saved, look for it in Photos."
    })
})
