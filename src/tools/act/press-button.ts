import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { withDetails } from "../../core/failure.ts"
import { struct } from "../../core/shapes.ts"
import { goHome } from "../../phone/input/apps.ts"
import { SPRINGBOARD } from "../../screen/screen.ts"
import { act, SENT } from "../../steps/act.ts"
import { routes } from "../../wda/routes.ts"
import { write } from "../../wda/wda.ts"
import { flag, followUpFields } from "../fields.ts"
import { ACTION, defineTool } from "../tool.ts"
import { confirmInFront, LaunchResult, type Switched } from "./launch-app.ts"

const pressHome = (verify: boolean): Switched =>
  Effect.zipRight(
    goHome,
    Effect.mapError(confirmInFront(SPRINGBOARD, verify), (error) => withDetails(error, { home_foreground_verified: false }))
  )

const pressVolume = (name: string): Switched => Effect.as(write(routes.pressButton, { body: { name } }), { result: SENT })

/** Presses Home or a volume button. */
export const pressButton = defineTool({
  ...ACTION,
  name: "pua_press_button",
  description: "Press Home or a volume button.",
  access: ({ name }) => (name === "home" ? "goes_home" : "acts_anywhere"),
  arguments: struct(() => ({ name: Schema.Literal("home", "volumeup", "volumedown"), verify: flag(), ...followUpFields })),
  result: LaunchResult,
  inFlow: ({ name }) => ({ opens: name === "home" }),
  run: (args) => act(args, args.name === "home" ? pressHome(args.verify) : pressVolume(args.name))
})
