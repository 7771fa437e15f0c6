// The preview's page, and the exports of a client that shares no disk with the phone's computer.
import { type CallToolResult, type ReadResourceResult, ResourceNotFoundError } from "@modelcontextprotocol/server"
import * as Effect from "effect/Effect"
import { basename } from "node:path"
import { VERSION } from "../core/package.ts"
import { LiveView } from "../owner/live-view.ts"
import { pageHtml } from "../preview/html.ts"
import type { Line } from "../runtime/line.ts"
import type { IPhoneService } from "../tools/iphone.ts"
import type { Asker } from "./request.ts"

export const PREVIEW_URI = `ui://iphone-use/phone-${VERSION}.html`

const APPS_EXTENSION = "io.modelcontextprotocol/ui"

const PREVIEW = {
  uri: PREVIEW_URI,
  mimeType: "text/html;profile=mcp-app",
  _meta: {
    ui: { csp: { connectDomains: [], resourceDomains: [] }, prefersBorder: false },
    "openai/ui": { availableDisplayModes: ["fullscreen"], preferredDisplayMode: "fullscreen" }
  }
}

export const RESOURCES = [
  { ...PREVIEW, name: "phone", title: "iPhone", description: "The live preview, for the owner. It holds no screen." }
]

const showsPages = ({ capabilities }: Asker): boolean => {
  const mimeTypes = capabilities.extensions?.[APPS_EXTENSION]?.mimeTypes
  return Array.isArray(mimeTypes) && mimeTypes.includes(PREVIEW.mimeType)
}

/** A host that cannot show the page would give it to its model, so it gets the page without the owner's key. */
const readPreview = Effect.fnUntraced(function* (asker: Asker, owners: IPhoneService | undefined) {
  const key = owners !== undefined && showsPages(asker) ? yield* owners.provide(LiveView.pageKey) : ""
  return { contents: [{ ...PREVIEW, text: yield* pageHtml("app", key) }] }
})

const EXPORTS = "iphone-use://export"

const PNG = "image/png"

const mimeTypeOf = (path: string): string =>
  /\.png$/i.test(path) ? PNG : path.endsWith(".csv") ? "text/csv" : "application/json"

/** Tells a client where to read an export. The rows themselves would fill its model's context. */
export const linkToExport = (path: string, { knowsLinks }: Asker): CallToolResult["content"][number] => {
  const uri = `${EXPORTS}${encodeURI(path).replace(/[?#]/g, encodeURIComponent)}`
  return knowsLinks
    ? { type: "resource_link", uri, name: basename(path), mimeType: mimeTypeOf(path) }
    : { type: "text", text: `Read the export as the resource ${uri}` }
}

export const readResource = Effect.fnUntraced(function* (
  uri: string,
  asker: Asker,
  line: Line,
  owners: IPhoneService | undefined
) {
  if (uri === PREVIEW_URI) return (yield* readPreview(asker, owners)) satisfies ReadResourceResult
  const path = yield* Effect.orElseSucceed(
    Effect.try(() => decodeURIComponent(uri.slice(EXPORTS.length))),
    () => ""
  )
  const bytes = uri.startsWith(EXPORTS) ? yield* line.readExport(path) : undefined
  if (bytes === undefined) return yield* Effect.fail(new ResourceNotFoundError(uri, "There is no such resource."))
  const mimeType = mimeTypeOf(path)
  return {
    contents: [{ uri, mimeType, ...(mimeType === PNG ? { blob: bytes.toString("base64") } : { text: bytes.toString() }) }]
  }
})
