import type { CallToolResult } from "@modelcontextprotocol/server"
import type { SettingsValues } from "../core/settings.ts"
import type { Reply } from "../runtime/line.ts"
import type { Tool } from "../tools/tool.ts"

export type ResultBuilder = (tool: Tool, input: unknown, reply: Reply) => CallToolResult

/**
 * Builds the results of one conversation: one block of compact JSON and at most one picture, which are what a model is given.
 * Only a result that the page reads has `structuredContent`, since Codex drops the picture of one that has. A conversation that
 * has missed a result gets a new builder.
 */
export const resultBuilder =
  (_settings: SettingsValues): ResultBuilder =>
  ({ preview = {} }, _input, { result, picture, error }) => {
    const isError = error !== undefined
    return {
      content: [
        ...(preview.carriesFrame && !isError ? [] : [{ type: "text", text: JSON.stringify(result) } as const]),
        ...(picture ? [{ type: "image", data: picture.bytes.toString("base64"), mimeType: picture.mimeType } as const] : [])
      ],
      isError,
      ...(preview.readByPage && { structuredContent: { ...result } }),
      ...(preview.opens && !isError && { _meta: { "openai/widgetSessionId": "iphone-use-screen" } })
    }
  }
