// What a request says of its client. Up to revision 2025-11-25 that came once, with `initialize`; now each request carries it.
import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  type ClientCapabilities,
  type Server,
  type ServerContext
} from "@modelcontextprotocol/server"

export interface Asker {
  readonly context: ServerContext
  readonly isModern: boolean
  readonly name: string
  readonly capabilities: ClientCapabilities
  /** The revision that the client knows has links to resources in a tool's result. */
  readonly knowsLinks: boolean
}

interface Envelope {
  readonly [CLIENT_INFO_META_KEY]?: { readonly name?: string }
  readonly [CLIENT_CAPABILITIES_META_KEY]?: ClientCapabilities
}

export const askerOf = (server: Server, era: "legacy" | "modern", context: ServerContext): Asker => {
  const envelope: Envelope = context.mcpReq.envelope ?? {}
  const isModern = era === "modern"
  return {
    context,
    isModern,
    name: (isModern ? envelope[CLIENT_INFO_META_KEY] : server.getClientVersion())?.name || "an MCP client",
    capabilities: (isModern ? envelope[CLIENT_CAPABILITIES_META_KEY] : server.getClientCapabilities()) ?? {},
    knowsLinks: (server.getNegotiatedProtocolVersion() ?? "") >= "2025-06-18"
  }
}
