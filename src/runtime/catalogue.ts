import { flow } from "../flows/tool.ts"
import { screen, screenAction, screenFrame } from "../preview/tools.ts"
import { batch } from "../tools/batch.ts"
import * as Tools from "../tools/catalogue.ts"
import { byName, type Tool } from "../tools/tool.ts"

const others: ReadonlyArray<Tool> = [...Object.values(Tools), batch, flow, screen, screenFrame, screenAction]

/** Every tool, in the order in which they are listed: the one to call first, and then by name. */
export const CATALOGUE: ReadonlyArray<Tool> = [...new Set([Tools.ready, ...others.toSorted(byName)])]

export const toolNamed = (name: string): Tool | undefined => CATALOGUE.find((tool) => tool.name === name)
