// One MCP client's conversation. It outlasts the SDK's `Server`, of which HTTP may make one for each request.
import { type CallToolResult, type InputRequiredResult, ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/server"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { CallerName, OnProgress, RequestedAt } from "../core/call.ts"
import type { SettingsValues } from "../core/settings.ts"
import { toolNamed } from "../runtime/catalogue.ts"
import type { Line, Reply } from "../runtime/line.ts"
import type { IPhoneService } from "../tools/iphone.ts"
import { approvalsThrough } from "./approval.ts"
import type { Asker } from "./request.ts"
import { linkToExport, readResource } from "./resources.ts"
import { resultBuilder } from "./result.ts"

export interface GuestOptions {
  readonly line: Line
  readonly settings: SettingsValues
  /**
   * Set where the owner's own host has started this server beside the phone. Only then can its forms and its preview speak for
   * the owner, and only then does it share the phone's disk.
   */
  readonly owners?: IPhoneService | undefined
  /** Wraps each call, for a transport that can lose a reply. */
  readonly around?: (asker: Asker, identity: string, call: Effect.Effect<Reply>) => Effect.Effect<Reply>
}

export interface Guest {
  readonly call: (
    asker: Asker,
    name: string,
    input: unknown
  ) => Effect.Effect<CallToolResult | InputRequiredResult, ProtocolError>
  readonly read: (asker: Asker, uri: string) => ReturnType<typeof readResource>
}

const PROGRESS_EVERY_MILLIS = 200

/** MCP wants a figure that only rises, and the work may not know its total, so this counts the reports. */
const progressFor = ({ context: { mcpReq } }: Asker): ((message: string) => void) => {
  const progressToken = mcpReq._meta?.progressToken
  let [progress, last, lastAt] = [0, "", 0]
  return (message) => {
    if (progressToken === undefined || (message === last && Date.now() - lastAt < PROGRESS_EVERY_MILLIS)) return
    ;[last, lastAt] = [message, Date.now()]
    mcpReq.notify({ method: "notifications/progress", params: { progressToken, progress: ++progress, message } }).catch(() => {})
  }
}

export const makeGuest = ({ line, settings, owners, around = (_asker, _identity, call) => call }: GuestOptions): Guest => {
  const withApproval = owners && approvalsThrough(owners)
  let build = resultBuilder(settings)
  const startAfresh = Effect.sync(() => void (build = resultBuilder(settings)))
  return {
    read: (asker, uri) => readResource(uri, asker, line, owners),
    call: Effect.fnUntraced(function* (asker, name, input) {
      const tool = toolNamed(name)
      if (tool === undefined)
        return yield* Effect.fail(
          new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool called ${JSON.stringify(name.slice(0, 100))}.`)
        )
      const identity = JSON.stringify([name, input])
      const once = Effect.map(line.call(name, input), (reply) => ({ ...reply, lost: Effect.zipRight(reply.lost, startAfresh) }))
      const call = around(asker, identity, once)
      const reply = yield* (withApproval?.(asker, identity, call) ?? call).pipe(
        Effect.provideServiceEffect(RequestedAt, Clock.currentTimeMillis),
        Effect.provideService(CallerName, asker.name),
        Effect.provideService(OnProgress, progressFor(asker))
      )
      if ("resultType" in reply) return reply
      const result = build(tool, input, reply)
      const links = owners === undefined ? reply.exports.map((path) => linkToExport(path, asker)) : []
      return { ...result, content: [...result.content, ...links] }
    })
  }
}
