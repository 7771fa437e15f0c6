import { flow } from "../flows/tool.ts"
import { screen, screenAction, screenFrame } from "../preview/tools.ts"
import { apps } from "../tools/setup/apps.ts"
import { batch } from "../tools/batch.ts"
import { screenshot } from "../tools/act/press-button.ts"
import { collectList } from "../tools/lists/collect-list.ts"
import { doctor } from "../tools/setup/doctor.ts"
import { find } from "../tools/read/find.ts"
import { metrics } from "../tools/read/metrics.ts"
import { ready } from "../tools/setup/ready.ts"
import { setup } from "../tools/setup/setup.ts"
import { STEP_TOOLS } from "../tools/catalogue.ts"
import type { Tool } from "../tools/tool.ts"

/** Every tool, in the order in which they are listed. */
export const CATALOGUE: ReadonlyArray<Tool> = [
  ready,
  doctor,
  setup,
  ...Object.values(STEP_TOOLS),
  batch,
  collectList,
  flow,
  find,
  screenshot,
  apps,
  screen,
  screenFrame,
  screenAction,
  metrics
]

export const toolNamed = (name: string): Tool | undefined => CATALOGUE.find((tool) => tool.name === name)
