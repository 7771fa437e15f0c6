import * as Args from "@effect/cli/Args"
import * as Command from "@effect/cli/Command"
import * as Options from "@effect/cli/Options"
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import { parse, resolve } from "node:path"
import { InvalidArgument, InvalidConfiguration, type ToolError } from "../../core/errors.ts"
import { logged } from "../../core/log.ts"
import type { Flow } from "../../flows/file/load.ts"
import { toJson } from "../../flows/report/json.ts"
import { toJunit } from "../../flows/report/junit.ts"
import { toReport } from "../../flows/report/report.ts"
import { counted, seconds, tally, VERDICTS } from "../../flows/report/wording.ts"
import { exitCodeOf, SILENT, type SuiteLog, unstarted } from "../../flows/suite/log.ts"
import { type Chain, selectFlows } from "../../flows/suite/select.ts"
import { runSuite, type SuiteOptions } from "../../flows/suite/suite.ts"
import { layerForClient } from "../../runtime/iphone.ts"
import { anywhere } from "../../store/disk.ts"
import { settingsFor } from "../../store/phones.ts"
import { IPhone } from "../../tools/iphone.ts"
import { reportBriefly } from "../advice.ts"
import { flagOption, fleetOption, integerOption, jsonOption, phoneFields, textOption } from "../options.ts"
import { explain, flowByFlow, stepByStep, warn } from "../progress.ts"
import { requireWritable } from "../report-file.ts"
import { type Subcommand, subcommand } from "../subcommand.ts"
import { exitWith, failWith, print, printable, printError } from "../terminal.ts"

const repeated = (name: string, placeholder: string, description: string): Options.Options<Array<string>> =>
  Options.text(name).pipe(Options.withPseudoName(placeholder), Options.withDescription(description), Options.repeated)

/** It can be repeated, and each can hold several with commas between them. */
const listOption = (...about: Parameters<typeof repeated>): Options.Options<Array<string>> =>
  Options.map(repeated(...about), (lists) => lists.flatMap((list) => list.split(",").map((each) => each.trim())).filter(Boolean))

const options = {
  ...phoneFields,
  device: listOption("device", "NAME", "A phone, by the name that it was set up with. Several share the flows between them."),
  fleet: fleetOption,
  param: repeated("param", "NAME=VALUE", "Gives a parameter or a Maestro variable a value. -e and --env are the same."),
  includeTags: listOption("include-tags", "TAG,...", "Runs only the flows that have one of these tags."),
  excludeTags: listOption("exclude-tags", "TAG,...", "Leaves out the flows that have one of these tags."),
  check: flagOption("check", "Only checks the flows. It needs no phone."),
  app: textOption("app", "BUILD", "Installs this .app or .ipa on each phone first."),
  retries: integerOption("retries", "Tries a failed flow up to this many more times. A pass is then reported as flaky."),
  fromStep: integerOption("from-step", "Starts one flow at this step, counted from 0."),
  junit: textOption("junit", "FILE", "Writes a JUnit report."),
  report: textOption("report", "FILE", "Writes an HTML report, with a picture of each step."),
  json: jsonOption,
  flows: Args.text({ name: "FLOW" }).pipe(
    Args.withDescription("A flow's file, a folder of flows, or the name of a saved one."),
    Args.atLeast(1)
  )
}

type Given = Command.Command.ParseConfig<typeof options>

const MAX_RETRIES = 10

const problemWith = ({ param, retries = 0, fromStep, device, url, junit, report }: Given): string | undefined => {
  if (!param.every((pair) => pair.indexOf("=") > 0)) return "--param and -e take NAME=VALUE."
  if (retries < 0 || retries > MAX_RETRIES) return `--retries takes a number from 0 to ${MAX_RETRIES}.`
  if (fromStep !== undefined && retries > 0) return "--from-step takes no --retries, since a failed try moves the screen on."
  if (device.length > 1 && url !== undefined) return "--url is one phone's address, so it takes one --device at most."
  const isShared = junit !== undefined && report !== undefined && resolve(junit) === resolve(report)
  return isShared ? "--junit and --report need a file each." : undefined
}

const paramsOf = ({ param }: Given): Record<string, string> =>
  Object.fromEntries(param.map((pair) => [pair.slice(0, pair.indexOf("=")), pair.slice(pair.indexOf("=") + 1)]))

const select = Effect.fnUntraced(function* (given: Given) {
  const { stateDir, env } = yield* settingsFor({ ...given, device: given.fleet === undefined ? given.device[0] : undefined })
  const params = paramsOf(given)
  const { includeTags, excludeTags, fromStep: from_step, check: inspecting } = given
  const chains = yield* selectFlows(given.flows, stateDir, { params, env, from_step, inspecting, includeTags, excludeTags })
  if (from_step === undefined || chains.flatMap(({ links }) => links).length === 1) return chains
  return yield* new InvalidArgument("--from-step takes one flow.")
})

const check = Effect.fnUntraced(function* (chains: ReadonlyArray<Chain>, json: boolean) {
  const entries = chains.flatMap(({ links }) => links)
  const errors = entries.flatMap(({ flow }) => (Either.isLeft(flow) ? [flow.left] : []))
  yield* exitWith(errors.length === 0 ? 0 : 2)
  if (json) {
    const flows = entries.map(({ path, flow }) =>
      Either.match(flow, {
        onLeft: (error) => ({ flow: parse(path).name, path, error }),
        onRight: ({ name, tags, warnings, stepCount }) => ({ flow: name, path, tags, total_steps: stepCount, warnings })
      })
    )
    return yield* print(JSON.stringify({ ok: errors.length === 0, flows }))
  }
  yield* Effect.forEach(new Set(entries.flatMap(({ flow }) => (Either.isRight(flow) ? flow.right.warnings : []))), warn)
  // A subflow's mistakes come with every flow that includes it.
  yield* Effect.forEach(new Set(errors.flatMap(({ message }) => message.split("\n"))), (line) => printError(printable(line)))
  yield* print(`${counted(entries.length, "flow")} checked: ${errors.length === 0 ? "no mistakes" : `${errors.length} refused`}.`)
})

const openPhones = Effect.fnUntraced(function* ({ device: names, stateDir, url, virtual }: Given) {
  const phones = yield* Effect.forEach(names.length === 0 ? [undefined] : names, (device) =>
    Effect.map(Layer.build(layerForClient({ stateDir, url, virtual, device })), Context.get(IPhone))
  )
  if (new Set(phones.map(({ config }) => config.stateDir)).size === phones.length) return phones
  return yield* new InvalidConfiguration("--device names one phone twice.")
})

const runThrough = Effect.fnUntraced(function* (
  fleet: string,
  given: Given,
  chains: ReadonlyArray<Chain<Flow>>,
  suite: SuiteLog,
  settings: SuiteOptions
) {
  const [{ reachFleet }, { runOnFleet }] = yield* Effect.promise(() =>
    Promise.all([import("../../fleet/caller.ts"), import("../../fleet/flows/run.ts")])
  )
  const {
    settings: { env },
    services
  } = yield* reachFleet(fleet, given)
  yield* Effect.provide(runOnFleet(chains, suite, { ...settings, devices: given.device, params: paramsOf(given), env }), services)
})

const runFlows = Effect.fnUntraced(function* (given: Given, chains: ReadonlyArray<Chain>, suite: SuiteLog) {
  const progress = given.json ? SILENT : given.device.length > 1 || given.fleet !== undefined ? flowByFlow() : stepByStep()
  const entries = chains.flatMap(({ links }) => links)
  const refuse = (errorOf: (at: number) => Parameters<typeof unstarted>[1]): Effect.Effect<void> => {
    suite.flows = entries.map(({ path }, at) => unstarted(path, errorOf(at)))
    return Effect.forEach(given.json ? [] : suite.flows, explain, { discard: true })
  }
  const checked = Either.all(
    chains.map((chain) => Either.map(Either.all(chain.links.map(({ flow }) => flow)), (links) => ({ ...chain, links })))
  )
  const errors = entries.map(({ flow }) => Either.getOrUndefined(Either.flip(flow)))
  if (Either.isLeft(checked)) return yield* refuse((at) => errors[at])
  const settings = { progress, evidence: given.report !== undefined, retries: given.retries ?? 0, build: given.app }
  const running: Effect.Effect<void, ToolError, Scope.Scope> =
    given.fleet === undefined
      ? Effect.flatMap(openPhones(given), (phones) => runSuite(checked.right, phones, suite, settings))
      : runThrough(given.fleet, given, checked.right, suite, settings)
  yield* Effect.catchAll(running, (error) => refuse((at) => (at === 0 ? error : undefined)))
}, Effect.scoped)

/** In a long run, the flows that need attention have scrolled away by the end. */
const closing = (suite: SuiteLog, files: ReadonlyArray<string>): string => {
  const notable = suite.flows.length > 1 ? suite.flows.filter(({ verdict }) => verdict !== "passed" && verdict !== "not_run") : []
  return printable(
    [
      "",
      ...notable.map(({ verdict, path }) => `${VERDICTS[verdict]}: ${path}`),
      `${tally(suite)} in ${seconds(suite.millis)}`,
      ...files.map((file) => `Report: ${file}`)
    ].join("\n")
  )
}

const run = (given: Given): Effect.Effect<void> =>
  Effect.gen(function* () {
    const problem = problemWith(given)
    if (problem !== undefined) return yield* new InvalidArgument(problem)
    const chains = yield* select(given)
    if (given.check) return yield* check(chains, given.json)
    const reports = [
      ...(given.junit === undefined ? [] : [{ file: resolve(given.junit), render: toJunit }]),
      ...(given.report === undefined ? [] : [{ file: resolve(given.report), render: toReport }])
    ]
    yield* Effect.forEach(reports, ({ file }) => requireWritable(file))
    const flows = chains.flatMap(({ links }) => links.map(({ path }) => unstarted(path)))
    const suite: SuiteLog = { startedAt: yield* Clock.currentTimeMillis, millis: 0, flows, warnings: [] }
    const writeReports = Effect.validateAll(reports, ({ file, render }) => anywhere.writeBytes(file, render(suite)))
    yield* Effect.onInterrupt(runFlows(given, chains, suite), () => logged("write the reports")(writeReports))
    yield* exitWith(exitCodeOf(suite))
    yield* Effect.catchAll(writeReports, (errors) => failWith(2, errors.map(({ message }) => message).join("\n")))
    yield* print(
      given.json
        ? JSON.stringify(toJson(suite))
        : closing(
            suite,
            reports.map(({ file }) => file)
          )
    )
  }).pipe(Effect.catchAll(reportBriefly(given.json, 2)))

const ABOUT =
  "Runs flows, ours or Maestro's. Exits 1 for a wrong screen, and 2 for a bad or held flow, or a phone that could not be used."

const command = subcommand("run", ABOUT, options, run)

const REPEATED = /^(--(?:param|env|device|include-tags|exclude-tags)|-e)=(.*)$/s

/** `@effect/cli` takes `--param=a=b` for a flow's name, though it reads options that are not repeated in that form. */
const withValuesApart: Subcommand = (words) =>
  command(
    words
      .flatMap((word) => REPEATED.exec(word)?.slice(1) ?? word)
      .map((word) => (word === "-e" || word === "--env" ? "--param" : word))
  )

export default withValuesApart
