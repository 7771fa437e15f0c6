import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type CallSample, Metrics, type Samples } from "../../core/metrics.ts"
import { counts, struct, Text, texts } from "../../core/shapes.ts"
import { flag } from "../fields.ts"
import { defineTool } from "../tool.ts"

const sum = <A>(items: ReadonlyArray<A>, amount: (item: A) => number): number =>
  Math.round(items.reduce((total, item) => total + amount(item), 0) * 1000) / 1000

const summariseBy = <A, Summary>(
  items: ReadonlyArray<A>,
  key: (item: A) => string,
  summarise: (group: ReadonlyArray<A>) => Summary
): Readonly<Record<string, Summary>> =>
  Object.fromEntries([...new Set(items.map(key))].map((name) => [name, summarise(items.filter((item) => key(item) === name))]))

const timesOf = (calls: ReadonlyArray<CallSample>) => ({
  count: calls.length,
  seconds: sum(calls, (call) => (call.endedAt - call.startedAt) / 1000),
  errors: sum(calls, (call) => Number(call.failed))
})

const sizesOf = (calls: ReadonlyArray<CallSample>) => ({
  count: calls.length,
  text_bytes: sum(calls, (call) => call.textBytes),
  image_bytes: sum(calls, (call) => call.imageBytes)
})

const roundsOf = (calls: ReadonlyArray<CallSample>) => {
  const waits = calls
    .slice(1)
    .map((call, at) => Math.max(0, call.startedAt - (calls[at]?.endedAt ?? 0)) / 1000)
    .toSorted((a, b) => a - b)
  const middle = waits.slice((waits.length - 1) >> 1, (waits.length >> 1) + 1)
  return {
    count: calls.length,
    waits: waits.length,
    wait_seconds: sum(waits, Number),
    median_wait_seconds: sum(middle, (seconds) => seconds / middle.length),
    max_wait_seconds: waits.at(-1) ?? 0,
    scope: "From one reply to the next request: the model, the host and the person."
  }
}

const summarise = ({ requests, calls }: Samples) => ({
  retained_requests: requests.length,
  http_seconds: sum(requests, (request) => request.seconds),
  http_bytes: sum(requests, (request) => request.bytes),
  errors: sum(requests, (request) => Number(request.failed)),
  endpoints: summariseBy(
    requests,
    (request) => request.endpoint,
    (group) => ({
      count: group.length,
      seconds: sum(group, (request) => request.seconds),
      max_seconds: Math.max(...group.map((request) => request.seconds)),
      bytes: sum(group, (request) => request.bytes)
    })
  ),
  tools: { ...timesOf(calls), by_tool: summariseBy(calls, (call) => call.tool, timesOf) },
  responses: { ...sizesOf(calls), by_tool: summariseBy(calls, (call) => call.tool, sizesOf) },
  rounds: roundsOf(calls),
  measurement: "This process's last 2000 requests and 500 calls.",
  latency_scope: "HTTP time includes the phone's work; tool time adds ours."
})

const MetricsResult = struct(() => {
  const each = <Fields extends Schema.Struct.Fields>(fields: Fields) => Schema.Record({ key: Text, value: Schema.Struct(fields) })
  const [times, sizes] = [counts("count", "seconds", "errors"), counts("count", "text_bytes", "image_bytes")]
  return {
    ...counts("retained_requests", "http_seconds", "http_bytes", "errors"),
    endpoints: each(counts("count", "seconds", "max_seconds", "bytes")),
    tools: Schema.Struct({ ...times, by_tool: each(times) }),
    responses: Schema.Struct({ ...sizes, by_tool: each(sizes) }),
    rounds: Schema.Struct({
      ...counts("count", "waits", "wait_seconds", "median_wait_seconds", "max_wait_seconds"),
      scope: Text
    }),
    ...texts("measurement", "latency_scope")
  }
})

/** Totals for the latest requests and calls. Times are seconds. */
export type MetricsResult = typeof MetricsResult.Type

/** Gives the timings and sizes of this phone's calls. */
export const metrics = defineTool({
  name: "pua_metrics",
  description: "Timings and sizes of this server's calls.",
  character: "idempotent",
  access: "none",
  despiteReservation: true,
  arguments: struct(() => ({ reset: flag() })),
  result: MetricsResult,
  run: ({ reset }) => Effect.map(Metrics.samples(reset), summarise)
})
