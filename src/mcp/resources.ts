import type { Server } from "@modelcontextprotocol/sdk/server/index.js"
import {
  ListResourcesRequestSchema,
  ListResourceTemplatesRequestSchema,
  McpError,
  ReadResourceRequestSchema
} from "@modelcontextprotocol/sdk/types.js"
import * as Effect from "effect/Effect"
import { VERSION } from "../core/package.ts"
import { LiveView } from "../owner/live-view.ts"
import { pageHtml } from "../preview/html.ts"
import { IPhone } from "../tools/iphone.ts"

export const PREVIEW_URI = `ui://iphone-use/phone-${VERSION}.html`

const APPS_EXTENSION = "io.modelcontextprotocol/ui"
const RESOURCE_NOT_FOUND = -32_002

const PREVIEW = {
  uri: PREVIEW_URI,
  mimeType: "text/html;profile=mcp-app",
  _meta: {
    ui: { csp: { connectDomains: [], resourceDomains: [] }, prefersBorder: false },
    "openai/ui": { availableDisplayModes: ["fullscreen"], preferredDisplayMode: "fullscreen" }
  }
}

/** A host without MCP Apps would give the page to its model, so it gets the page without the owner's key. */
const pageFor = Effect.fnUntraced(function* (server: Server) {
  if (server.getClientCapabilities()?.extensions?.[APPS_EXTENSION] === undefined) return yield* pageHtml("app", "")
  return yield* pageHtml("app", yield* (yield* IPhone).provide(LiveView.pageKey))
})

export const serveResources = (server: Server, run: <A, E>(effect: Effect.Effect<A, E, IPhone>) => Promise<A>): void => {
  server.setRequestHandler(ListResourcesRequestSchema, () => ({
    resources: [
      { ...PREVIEW, name: "phone", title: "iPhone", description: "The live preview, for the owner. It holds no screen." }
    ]
  }))
  server.setRequestHandler(ListResourceTemplatesRequestSchema, () => ({ resourceTemplates: [] }))
  server.setRequestHandler(ReadResourceRequestSchema, async ({ params: { uri } }) => {
    if (uri !== PREVIEW_URI) throw new McpError(RESOURCE_NOT_FOUND, "There is no such resource.")
    return { contents: [{ ...PREVIEW, text: await run(pageFor(server)) }] }
  })
}
