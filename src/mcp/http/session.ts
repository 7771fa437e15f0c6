// A session of the older revisions. A request that is cancelled there gets no reply, and the SDK would keep its stream open for one.
import {
  type HandleRequestOptions,
  isJSONRPCNotification,
  isJSONRPCRequest,
  type JSONRPCMessage,
  type RequestId,
  WebStandardStreamableHTTPServerTransport
} from "@modelcontextprotocol/server"

/** Ends a stream once each of its requests has been answered or cancelled. */
export class Session extends WebStandardStreamableHTTPServerTransport {
  /** For each request under way, those of its stream that are still waiting. */
  private readonly waiting = new Map<unknown, Set<RequestId>>()

  private settle(id: unknown): void {
    const stream = this.waiting.get(id)
    this.waiting.delete(id)
    if (stream?.delete(id as RequestId) && stream.size === 0) this.closeSSEStream(id as RequestId)
  }

  override async handleRequest(request: Request, options?: HandleRequestOptions): Promise<Response> {
    const messages: ReadonlyArray<unknown> = [options?.parsedBody].flat()
    const ids = messages.filter(isJSONRPCRequest).map(({ id }) => id)
    const stream = new Set(ids)
    for (const id of ids) this.waiting.set(id, stream)
    const response = await super.handleRequest(request, options)
    if (!response.ok) for (const id of ids) this.waiting.delete(id)
    else
      for (const { method, params } of messages.filter(isJSONRPCNotification))
        if (method === "notifications/cancelled") this.settle(params?.requestId)
    return response
  }

  override send(message: JSONRPCMessage, options?: { relatedRequestId?: RequestId }): Promise<void> {
    return super.send(message, options).finally(() => "method" in message || this.settle(message.id))
  }
}
