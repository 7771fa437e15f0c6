import * as Effect from "effect/Effect"
import { advised } from "../core/advice.ts"
import { type ToolError, UnknownTool } from "../core/errors.ts"
import type { Finished } from "../steps/plan.ts"
import { IPhone } from "../tools/iphone.ts"
import { callTool } from "../tools/tool.ts"
import { toolNamed } from "./catalogue.ts"
import { errorReply } from "./pipeline.ts"

const callNamed = (name: string, input: unknown): Effect.Effect<Finished, ToolError, IPhone> => {
  const tool = toolNamed(name)
  const unknown = () => advised(new UnknownTool(`There is no tool called ${JSON.stringify(name.slice(0, 100))}.`))
  return tool === undefined ? Effect.failSync(unknown) : callTool(tool, input)
}

/** Calls a tool by its name, with arguments that have not been checked. */
export const call = (name: string, input: unknown = {}): Effect.Effect<object, ToolError, IPhone> =>
  Effect.map(callNamed(name, input), ({ result }) => result)

/** What MCP and the CLI give for a call. Its `result` is the tool's, or `{error}`. */
export const reply = (name: string, input: unknown): Effect.Effect<Finished, never, IPhone> =>
  Effect.catchAll(callNamed(name, input), (error) => Effect.succeed(errorReply(error)))
