import { alert } from "./act/alert.ts"
import { pressButton } from "./act/press-button.ts"
import { device } from "./act/device.ts"
import { gesture } from "./act/gesture.ts"
import { launchApp } from "./act/launch-app.ts"
import { observe } from "./read/observe.ts"
import { scrollFind } from "./lists/scroll-find.ts"
import { setValue } from "./act/set-value.ts"
import { swipe } from "./act/swipe.ts"
import { tap } from "./act/tap.ts"
import { typeText } from "./act/type-text.ts"
import { wait } from "./read/wait.ts"

/** The tools that can be a step of a batch or a flow, by `op`. */
export const STEP_TOOLS = {
  tap,
  swipe,
  type_text: typeText,
  launch_app: launchApp,
  press_button: pressButton,
  wait,
  observe,
  scroll_find: scrollFind,
  set_value: setValue,
  gesture,
  alert,
  device
} as const

export type Op = keyof typeof STEP_TOOLS

const isOp = (name: string): name is Op => Object.hasOwn(STEP_TOOLS, name)

export const OPS: ReadonlyArray<Op> = Object.keys(STEP_TOOLS).filter(isOp)
