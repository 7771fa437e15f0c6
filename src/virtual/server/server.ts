import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { createServer, type IncomingMessage, type ServerResponse } from "node:http"
import { text } from "node:stream/consumers"
import { type Match, matchRoute, ROUTES } from "../routes/table.ts"
import type { Parts } from "./call.ts"
import { Meter } from "./cost.ts"
import { noSession, Refusal } from "./errors.ts"
import { type Fault, type FaultHandle, letsApply, type LoggedRequest, strikes } from "./faults.ts"
import { Listener } from "./listen.ts"

const MAX_BODY_BYTES = 16 * 1024 * 1024
const parseJson = Schema.decodeUnknownOption(Schema.parseJson())

/** A request that has arrived and is not over yet. */
interface Exchange {
  readonly log: LoggedRequest
  readonly match: Match
  readonly fault: Fault | undefined
  readonly response: ServerResponse
  /** Its session or the process has ended: if it has not started, it never will. */
  cancelled: boolean
}

/** Runs just before a request is handled. */
export type RequestHook = (request: LoggedRequest) => unknown

/** WebDriverAgent's HTTP side: one queue, a log and injected faults. */
export class WdaServer {
  readonly requests: Array<LoggedRequest> = []
  readonly hooks = new Set<RequestHook>()
  readonly listener: Listener
  private readonly parts: Parts
  private readonly faults = new Set<Fault>()
  private readonly pending = new Set<Exchange>()
  private queue: Promise<void> = Promise.resolve()
  private refusedBy: Fault | undefined

  constructor(parts: Parts) {
    this.parts = parts
    const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
      if (request.headers["transfer-encoding"] !== undefined || Number(request.headers["content-length"]) > MAX_BODY_BYTES) {
        response.writeHead(400, { Connection: "close" }).end()
      } else {
        text(request).then(
          (body) => this.receive(request, body, response),
          () => response.destroy()
        )
      }
    })
    this.listener = new Listener(server)
    parts.agent.onSessionEnd((sessionId) => {
      for (const exchange of this.pending) {
        if (exchange.match.session !== sessionId || exchange.match.route?.standalone) continue
        exchange.cancelled = true
        this.reply(exchange, noSession())
      }
    })
  }

  async idle(): Promise<void> {
    for (let seen; seen !== this.queue;) await (seen = this.queue)
  }

  restart(): void {
    for (const exchange of this.pending) {
      exchange.cancelled = true
      this.finish(exchange)
    }
    this.queue = Promise.resolve()
    this.listener.drop()
    this.parts.agent.restart()
  }

  close(): void {
    this.refusedBy = undefined
    for (const exchange of this.pending) exchange.cancelled = true
    this.listener.close()
  }

  /** Adds a fault. `refuse` closes the port: at once for "*", and otherwise only after the matching request has arrived. */
  inject(fault: Fault): FaultHandle {
    const { kind, match } = fault
    if (typeof match === "string" && match !== "*" && match !== "write" && !(match in ROUTES)) {
      throw new Error(`The virtual phone has no route "${match}". It has: ${Object.keys(ROUTES).join(", ")}.`)
    }
    if (kind === "refuse" && match === "*") {
      this.refusedBy = fault
      this.listener.close()
    } else this.faults.add(fault)
    return {
      get hits() {
        return fault.hits
      },
      clear: () => {
        this.faults.delete(fault)
        if (this.refusedBy !== fault) return
        this.refusedBy = undefined
        void this.listener.listen()
      }
    }
  }

  private receive({ method = "", url: path = "" }: IncomingMessage, body: string, response: ServerResponse): void {
    const match = matchRoute(method, path.replace(/\?.*/, ""))
    const log: LoggedRequest = {
      method,
      path,
      route: match.key,
      body: Option.getOrElse(parseJson(body), () => ({})),
      write: match.route?.write ?? false,
      applied: false,
      status: undefined,
      fault: undefined,
      startedAt: performance.now(),
      endedAt: undefined,
      snapshots: 0,
      elementSnapshots: 0,
      waitedMs: 0,
      modelledMs: 0
    }
    this.requests.push(log)
    const fault = [...this.faults].find((each) => strikes(each, log))
    if (fault !== undefined) fault.hits++
    log.fault = fault?.kind
    const exchange = { log, match, fault, response, cancelled: false }
    response.on("close", () => fault?.kind === "hang" && this.finish(exchange))
    if (fault?.kind === "hang") return
    this.pending.add(exchange)
    if (match.route?.standalone) void this.run(exchange)
    else this.queue = this.queue.then(() => this.run(exchange))
  }

  /** Runs whether or not the client is still there. */
  private async run(exchange: Exchange): Promise<void> {
    const { fault, response } = exchange
    if (fault?.kind === "late") await this.parts.device.clock.sleep(fault.ms ?? 1000)
    if (exchange.cancelled) return
    const outcome = letsApply(fault) ? await this.handle(exchange) : undefined
    switch (fault?.kind) {
      case "reset-before":
      case "reset-after":
        response.socket?.resetAndDestroy()
        return this.finish(exchange)
      case "restart":
        return this.restart()
      case "evict":
        this.parts.agent.endSession()
        return this.reply(
          exchange,
          exchange.match.session !== undefined ? noSession() : letsApply(fault) ? outcome : await this.handle(exchange)
        )
      case "error":
        return this.reply(
          exchange,
          new Refusal(fault.error ?? "unknown error", fault.message ?? "An injected fault", fault.status)
        )
      case "refuse":
        if (!this.faults.has(fault)) break
        this.refusedBy = fault
        response.shouldKeepAlive = false
        this.listener.close(response.socket ?? undefined)
        break
      default:
    }
    this.reply(exchange, outcome)
  }

  /** Gives the reply's value, or a refusal. */
  private async handle({ log, match }: Exchange): Promise<unknown> {
    const { device } = this.parts
    const meter = new Meter(log, device.clock)
    try {
      for (const hook of this.hooks) await hook(log)
      await meter.charge("request")
      if (match.route === undefined) throw new Refusal("unknown command", `Unhandled endpoint: ${log.path}`)
      if (match.session !== undefined && match.session !== device.state.sessionId) throw noSession()
      const query = new URLSearchParams(/\?(.*)/.exec(log.path)?.[1])
      const { id, name, route, session } = match
      const call = { ...this.parts, meter, query, body: log.body, inSession: session !== undefined, id, name }
      const value: unknown = await (route.write ? call.quirks.watch(() => route.handle(call)) : route.handle(call))
      log.applied = true
      return value
    } catch (cause) {
      return cause instanceof Refusal ? cause : new Refusal("unknown error", String(cause))
    }
  }

  private reply(exchange: Exchange, outcome: unknown): void {
    if (!this.pending.has(exchange)) return
    const { fault, log, response } = exchange
    const refused = outcome instanceof Refusal
    const value = refused ? { error: outcome.error, message: outcome.message, traceback: "" } : (outcome ?? null)
    const json = JSON.stringify({ value, sessionId: this.parts.device.state.sessionId })
    const body = Buffer.from(fault?.kind === "garbage" ? "<html>\u0000not what was asked for" : json)
    log.status = refused ? outcome.status : 200
    this.finish(exchange)
    response.writeHead(log.status, { "Content-Type": "application/json;charset=UTF-8", "Content-Length": body.length })
    if (fault?.kind === "cut") response.write(body.subarray(0, body.length >> 1), () => response.destroy())
    else response.end(body)
  }

  private finish(exchange: Exchange): void {
    this.pending.delete(exchange)
    exchange.log.endedAt ??= performance.now()
  }
}
