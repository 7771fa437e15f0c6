import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js"
import * as Effect from "effect/Effect"
import { loggedOr } from "../core/log.ts"
import type { Finished } from "../steps/plan.ts"
import { anywhere } from "../store/disk.ts"
import type { PreviewTraits } from "../tools/tool.ts"

/**
 * One block of compact JSON and at most one picture, which are what a model is given. Only a result that the page reads has
 * `structuredContent`, since Codex drops the picture of one that has.
 */
export const toResult = Effect.fnUntraced(function* ({ result, picture, error }: Finished, preview: PreviewTraits = {}) {
  const isError = error !== undefined
  const bytes = picture && (yield* loggedOr("read a picture", undefined)(anywhere.readBytes(picture.path, true)))
  return {
    content: [
      ...(preview.carriesFrame && !isError ? [] : [{ type: "text", text: JSON.stringify(result) } as const]),
      ...(picture && bytes ? [{ type: "image", data: bytes.toString("base64"), mimeType: picture.mimeType } as const] : [])
    ],
    isError,
    ...(preview.readByPage && { structuredContent: { ...result } }),
    ...(preview.opens && !isError && { _meta: { "openai/widgetSessionId": "iphone-use-screen" } })
  } satisfies CallToolResult
})
