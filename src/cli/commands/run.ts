import * as Args from "@effect/cli/Args"
import * as Command from "@effect/cli/Command"
import * as Options from "@effect/cli/Options"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { resolve } from "node:path"
import { InvalidArgument } from "../../core/errors.ts"
import { logged } from "../../core/log.ts"
import { toJunit } from "../../flows/report/junit.ts"
import { toReport } from "../../flows/report/report.ts"
import { accountOf, accountText, notesOn, seconds, stepLine, tally, totalMillis } from "../../flows/report/wording.ts"
import { exitCodeOf, type Progress, runSuite, type SuiteLog, unstarted } from "../../flows/run/suite.ts"
import { layerFor } from "../../runtime/iphone.ts"
import { anywhere } from "../../store/disk.ts"
import { reportBriefly } from "../advice.ts"
import { integerOption, jsonOption, phoneOptions, textOption } from "../options.ts"
import { requireWritable } from "../report-file.ts"
import { type Subcommand, subcommand } from "../subcommand.ts"
import { exitWith, failWith, print, printable, printError } from "../terminal.ts"

const options = {
  phone: phoneOptions,
  param: Options.text("param").pipe(
    Options.withPseudoName("NAME=VALUE"),
    Options.withDescription("Gives a parameter a value. It can be repeated."),
    Options.repeated
  ),
  fromStep: integerOption("from-step", "Starts one flow at this step, counted from 0."),
  junit: textOption("junit", "FILE", "Writes a JUnit report."),
  report: textOption("report", "FILE", "Writes an HTML report, with a picture of each step."),
  json: jsonOption,
  flows: Args.text({ name: "FLOW" }).pipe(Args.withDescription("A flow's file, or the name of a saved one."), Args.atLeast(1))
}

type Given = Command.Command.ParseConfig<typeof options>

const paramsOf = (pairs: ReadonlyArray<string>): Effect.Effect<Record<string, string>, InvalidArgument> =>
  pairs.every((pair) => pair.indexOf("=") > 0)
    ? Effect.succeed(
        Object.fromEntries(pairs.map((pair) => [pair.slice(0, pair.indexOf("=")), pair.slice(pair.indexOf("=") + 1)]))
      )
    : Effect.fail(new InvalidArgument("--param takes NAME=VALUE."))

const CLEAR_LINE = "\r\u001b[K"

/** At a terminal, the step that is under way has a line that its outcome replaces. */
const showProgress = (): Progress => {
  const { isTTY, columns } = process.stdout
  const say = (text: string): Effect.Effect<void> => print((isTTY ? CLEAR_LINE : "") + printable(text))
  return {
    flowBegins: ({ name }) => say(name),
    stepBegins: (step) =>
      Effect.sync(() => isTTY && process.stdout.write(`  ${printable(stepLine(step)).slice(0, (columns || 80) / 2 + 20)}`)),
    stepEnds: (step) => say([`  ${stepLine(step)}`, ...notesOn(step).map((note) => `        ${note}`)].join("\n")),
    flowEnds: (flow) => {
      const account = accountOf(flow)
      return account === undefined ? Effect.void : printError(printable(accountText(account)))
    }
  }
}

const silent = (): Effect.Effect<void> => Effect.void
const SILENT: Progress = { flowBegins: silent, stepBegins: silent, stepEnds: silent, flowEnds: silent }

const asJson = (suite: SuiteLog): object => ({
  ok: exitCodeOf(suite) === 0,
  flows: suite.flows.map(({ name, path, verdict, millis, result, steps }) => ({
    flow: name,
    path,
    verdict,
    seconds: millis / 1000,
    ...result,
    steps: steps.map(({ step, line, summary, status, millis: took }) => ({ step, line, summary, status, seconds: took / 1000 }))
  }))
})

const runFlows = (given: Given, params: Record<string, string>, suite: SuiteLog): Effect.Effect<void> => {
  const progress = given.json ? SILENT : showProgress()
  return runSuite(given.flows, suite, { params, from_step: given.fromStep, evidence: given.report !== undefined, progress }).pipe(
    Effect.provide(layerFor(given.phone)),
    Effect.catchAll((error) => {
      suite.flows = given.flows.map((word, at) => unstarted(word, at === 0 ? error : undefined))
      return Effect.forEach(suite.flows, progress.flowEnds, { discard: true })
    })
  )
}

const run = (given: Given): Effect.Effect<void> =>
  Effect.gen(function* () {
    const params = yield* paramsOf(given.param)
    if (given.fromStep !== undefined && given.flows.length > 1) return yield* new InvalidArgument("--from-step takes one flow.")
    const reports = [
      ...(given.junit === undefined ? [] : [{ file: resolve(given.junit), render: toJunit }]),
      ...(given.report === undefined ? [] : [{ file: resolve(given.report), render: toReport }])
    ]
    if (reports[1] && reports[1].file === reports[0]?.file)
      return yield* new InvalidArgument("--junit and --report need a file each.")
    yield* Effect.forEach(reports, ({ file }) => requireWritable(file))
    const suite: SuiteLog = { startedAt: yield* Clock.currentTimeMillis, flows: given.flows.map((word) => unstarted(word)) }
    const writeReports = Effect.validateAll(reports, ({ file, render }) => anywhere.writeBytes(file, render(suite)))
    yield* Effect.onInterrupt(runFlows(given, params, suite), () => logged("write the reports")(writeReports))
    yield* exitWith(exitCodeOf(suite))
    yield* Effect.catchAll(writeReports, (errors) => failWith(2, errors.map(({ message }) => message).join("\n")))
    const closing = [
      `\n${tally(suite)} in ${seconds(totalMillis(suite))}`,
      ...reports.map(({ file }) => `Report: ${printable(file)}`)
    ]
    yield* print(given.json ? JSON.stringify(asJson(suite)) : closing.join("\n"))
  }).pipe(Effect.catchAll(reportBriefly(given.json, 2)))

const ABOUT = "Replays flows. Exits 1 for a wrong screen, and 2 for a bad flow or a phone that could not be used."

const command = subcommand("run", ABOUT, options, run)

/** `@effect/cli` takes `--param=a=b` for a flow's name, though it reads other options in that form. */
const withParamsApart: Subcommand = (words) =>
  command(words.flatMap((word) => (word.startsWith("--param=") ? ["--param", word.slice("--param=".length)] : [word])))

export default withParamsApart
