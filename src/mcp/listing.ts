import type { Tool as ListedTool } from "@modelcontextprotocol/server"
import { CATALOGUE } from "../runtime/catalogue.ts"
import { toJsonSchema } from "../tools/json-schema.ts"
import type { Tool } from "../tools/tool.ts"
import { PREVIEW_URI } from "./resources.ts"

const OFFER = { entrypoints: [{ type: "thread" }] }

const listed = ({ name, description, character, preview = {}, arguments: ast }: Tool): ListedTool => {
  const title = `Pua ${name.slice("pua_".length).replaceAll("_", " ")}`
  return {
    name,
    title,
    description,
    inputSchema: { ...(toJsonSchema(ast, true) as object), type: "object" },
    annotations: {
      title,
      readOnlyHint: character === "read_only",
      destructiveHint: character === "destructive",
      idempotentHint: character === "read_only" || character === "idempotent",
      openWorldHint: !(preview.pageOnly && character === "read_only")
    },
    ...(preview.pageOnly && { _meta: { ui: { visibility: ["app"] } } }),
    ...(preview.opens && {
      _meta: {
        ui: { resourceUri: PREVIEW_URI, ...(preview.offered && OFFER) },
        ...(preview.offered && { "openai/ui": OFFER })
      }
    })
  }
}

export const listTools = (): ReadonlyArray<ListedTool> => CATALOGUE.map(listed)
