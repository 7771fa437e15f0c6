import * as Effect from "effect/Effect"
import { arch, platform, release } from "node:os"
import { resolve } from "node:path"
import { advised } from "../../core/advice.ts"
import { toWire } from "../../core/failure.ts"
import { VERSION } from "../../core/package.ts"
import { layerFor } from "../../runtime/iphone.ts"
import type { Check, Skipped } from "../../selftest/check.ts"
import { planSelfTest, type SelfTest, SELFTEST_SECONDS } from "../../selftest/selftest.ts"
import { anywhere } from "../../store/disk.ts"
import { IPhone } from "../../tools/iphone.ts"
import { metrics } from "../../tools/read/metrics.ts"
import { reportFailure } from "../advice.ts"
import { jsonOption, phoneOptions, textOption } from "../options.ts"
import { requireWritable } from "../report-file.ts"
import { subcommand } from "../subcommand.ts"
import { exitWith, print, printable } from "../terminal.ts"

const lineFor = (check: Check | Skipped): string => {
  const [verdict, time] = "ok" in check ? [check.ok ? "ok" : "FAILED", `${(check.ms / 1000).toFixed(1)} s`] : ["untried", ""]
  return `  ${verdict.padEnd(8)}${check.name.padEnd(18)}${time.padStart(7)}  ${check.detail}`
}

const closing = ({ checks, skipped, error }: SelfTest): string => {
  const failed = checks.filter(({ ok }) => !ok).length
  const counts = `${checks.length - failed} held, ${failed} failed, ${skipped.length} untried.`
  return `\n${counts}${error === undefined ? "" : `\nIt stopped early. ${printable(error.message)}`}`
}

/** An error's message can quote the screen or name a phone, so the report has only its code. */
const toReport = ({ error, versions, ...result }: SelfTest, requests: object): string => {
  const host = `${platform()} ${release()} ${arch()}`
  const report = {
    versions: { "iphone-use": VERSION, node: process.version, host, ...versions },
    ...result,
    stopped_by: error?.code,
    requests
  }
  return `${JSON.stringify(report, undefined, 2)}\n`
}

const options = {
  phone: phoneOptions,
  report: textOption("report", "FILE", "Writes a file for a bug report, with no screen text or identifiers in it."),
  json: jsonOption
}

const run = Effect.fnUntraced(function* (report: string | undefined, json: boolean) {
  if (report !== undefined) yield* requireWritable(report)
  if (!json) yield* print("Trying Settings and the Home Screen. No setting is changed. Leave the phone unlocked and alone.\n")
  const plan = planSelfTest((check) => (json ? Effect.void : print(lineFor(check))))
  const { result } = yield* (yield* IPhone).run(plan, { budgetSeconds: SELFTEST_SECONDS })
  yield* print(json ? JSON.stringify({ ...result, error: result.error && toWire(advised(result.error)) }) : closing(result))
  yield* exitWith(result.ok ? 0 : 1)
  if (report === undefined) return
  yield* anywhere.writeBytes(report, toReport(result, (yield* metrics({})).endpoints))
  if (!json) yield* print(`Report: ${printable(report)}`)
})

const ABOUT = "Tries what iphone-use assumes of a phone, in under two minutes, and stores the slower ways that this one needs."

export default subcommand("selftest", ABOUT, options, ({ phone, report, json }) =>
  Effect.catchAll(Effect.provide(run(report && resolve(report), json), layerFor(phone)), reportFailure(json))
)
