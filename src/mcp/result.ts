import type { CallToolResult } from "@modelcontextprotocol/server"
import type { SettingsValues } from "../core/settings.ts"
import type { Reply } from "../runtime/line.ts"
import type { Tool } from "../tools/tool.ts"
import { argumentsIn } from "./lean/fields.ts"
import { type LastTold, leanResult } from "./lean/lean.ts"

export type ResultBuilder = (tool: Tool, input: unknown, reply: Reply) => CallToolResult

const asksForNodes = (input: unknown): boolean => argumentsIn(input).some(({ format }) => format === "nodes")

/**
 * Builds the results of one conversation: one block of compact JSON and at most one picture, which are what a model is given.
 * Only a result that the page reads has `structuredContent`, since Codex drops the picture of one that has. A conversation that
 * has missed a result gets a new builder.
 */
export const resultBuilder = ({ fullResults, format }: SettingsValues): ResultBuilder => {
  let told: LastTold = {}
  return ({ name, preview = {} }, input, reply) => {
    const isWhole = fullResults || format === "nodes" || preview.pageOnly
    const lean = isWhole ? undefined : leanResult(name, input, JSON.parse(JSON.stringify(reply.result)), told)
    told = lean?.told ?? told
    // Whoever asks for the Python plugin's format gets its whole result too.
    const { result, withPicture } = lean === undefined || asksForNodes(input) ? { ...reply, withPicture: true } : lean
    const [isError, picture] = [reply.error !== undefined, withPicture ? reply.picture : undefined]
    return {
      content: [
        ...(preview.carriesFrame && !isError ? [] : [{ type: "text", text: JSON.stringify(result) } as const]),
        ...(picture ? [{ type: "image", data: picture.bytes.toString("base64"), mimeType: picture.mimeType } as const] : [])
      ],
      isError,
      ...(preview.readByPage && { structuredContent: { ...reply.result } }),
      ...(preview.opens && !isError && { _meta: { "openai/widgetSessionId": "iphone-use-screen" } })
    }
  }
}
