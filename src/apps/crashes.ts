// An `.ips` crash report is one line of JSON, and then a JSON document.
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { Count, List, maybe, maybeTexts, struct, Text } from "../core/shapes.ts"
import { startOf } from "../screen/text.ts"
import type { Crash } from "./results.ts"

const Header = struct(() => ({ bundleID: Text, ...maybeTexts("timestamp", "bug_type") }))

const Body = struct(() => {
  const Frames = List(Schema.Struct({ imageIndex: maybe(Count), imageOffset: maybe(Count), symbol: maybe(Text) }))
  return {
    captureTime: maybe(Text),
    exception: maybe(Schema.Struct(maybeTexts("type", "signal"))),
    termination: maybe(Schema.Struct(maybeTexts("indicator"))),
    /** What the libraries said as the app went down, such as an uncaught exception's reason. */
    asi: maybe(Schema.Record({ key: Text, value: List(Text) })),
    faultingThread: maybe(Count),
    threads: maybe(List(Schema.Struct({ frames: maybe(Frames) }))),
    lastExceptionBacktrace: maybe(Frames),
    usedImages: maybe(List(Schema.Struct(maybeTexts("name"))))
  }
})

/** The report types of a crash, in JSON and in the older plain text. Others are about energy, memory or hangs. */
const CRASH_TYPES = ["309", "109"]
const FRAMES_SHOWN = 8
const LONGEST_REASON = 500

/** Apple writes `2027-01-02 03:04:05.6700 +0100`. */
const momentOf = (text = ""): number => Date.parse(text.replace(/^(\S+) (\S+) ([+-]\d\d):?(\d\d)$/, "$1T$2$3:$4"))

/** The gist of a report, if it is of a crash of this app. `at` is missing if it has no time that can be read. */
export const crashIn = (report: string, bundleId: string): Crash | undefined => {
  const [first = ""] = report.split("\n", 1)
  const header = Option.getOrUndefined(Schema.decodeOption(Schema.parseJson(Header))(first))
  if (header?.bundleID.toLowerCase() !== bundleId.toLowerCase() || !CRASH_TYPES.includes(header.bug_type ?? "309"))
    return undefined
  const body = Option.getOrUndefined(Schema.decodeOption(Schema.parseJson(Body))(report.slice(first.length))) ?? {}
  const { exception, termination, asi = {}, threads, faultingThread = 0, lastExceptionBacktrace, usedImages } = body
  const said = [exception?.type, exception?.signal, termination?.indicator, ...Object.values(asi).flat()].filter(Boolean)
  const at = momentOf(body.captureTime) || momentOf(header.timestamp)
  return {
    ...(!Number.isNaN(at) && { at: new Date(at).toISOString() }),
    reason: startOf(said.join(", ") || "The report gives no reason.", LONGEST_REASON),
    frames: (lastExceptionBacktrace ?? threads?.[faultingThread]?.frames ?? [])
      .slice(0, FRAMES_SHOWN)
      .map(
        ({ imageIndex = -1, imageOffset = 0, symbol }) =>
          `${usedImages?.[imageIndex]?.name ?? "?"} ${symbol ?? `+${imageOffset}`}`
      )
  }
}
