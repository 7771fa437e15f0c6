import { Effect, Either } from "effect"
import { mkdirSync, writeFileSync } from "node:fs"
import { dirname, join, relative } from "node:path"
import { describe, expect, it } from "vitest"
import { toJunit } from "../../src/flows/report/junit.ts"
import { toReport } from "../../src/flows/report/report.ts"
import { exitCodeOf, SILENT, type SuiteLog } from "../../src/flows/suite/log.ts"
import { selectFlows } from "../../src/flows/suite/select.ts"
import { runSuite, type SuiteOptions } from "../../src/flows/suite/suite.ts"
import { IPhone } from "../../src/tools/iphone.ts"
import { buttonRow, row } from "../../src/virtual/builders.ts"
import { makeBuild, setPolicy, SHOP } from "../apps/support.ts"
import { APPS, rig, runCli, scratch } from "../support/rig.ts"
import { flowOf, textOf } from "./support.ts"

const HOME = "press_button: { name: home }"
const MISSING = "assert: { selector: { label: Never } }\n    timeout: 0"
const open = (app: string) => `launch_app: { bundle_id: ${app} }`
const tap = (label: string) => `tap: { selector: { label: ${label} } }`
const tagged = (...tags: Array<string>) => flowOf([HOME], `tags: [${tags.join(", ")}]\n`)

const folderOf = (files: Record<string, string>) => {
  const folder = scratch()
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), text)
  }
  return folder
}

/** Each flow's file, or the error in its place. */
const chosen = async (files: Record<string, string>, options = {}) => {
  const folder = folderOf(files)
  const chains = await Effect.runPromise(selectFlows([folder], scratch(), options))
  return chains.flatMap(({ links }) =>
    links.map(({ path, flow }) =>
      Either.isRight(flow) ? relative(folder, path) : flow.left.message.replaceAll(`${folder}/`, "")
    )
  )
}

type Rig = Awaited<ReturnType<typeof rig>>

const runOn = async (rigs: Array<Rig>, files: Record<string, string>, options: Partial<SuiteOptions> = {}) => {
  const chains = await Effect.runPromise(selectFlows([folderOf(files)], scratch(), {}))
  const flows = chains.map((chain) => ({
    ...chain,
    links: chain.links.map(({ flow }) => Either.getOrThrowWith(flow, (error) => error))
  }))
  const phones = await Promise.all(rigs.map(({ runtime }) => runtime.runPromise(IPhone)))
  const suite: SuiteLog = { startedAt: Date.now(), millis: 0, flows: [], warnings: [] }
  await Effect.runPromise(runSuite(flows, phones, suite, { progress: SILENT, evidence: false, retries: 0, ...options }))
  return { suite, verdicts: suite.flows.map(({ verdict }) => verdict), code: exitCodeOf(suite) }
}

describe("a folder", () => {
  const plain = flowOf([HOME])
  const tree = {
    "b.yml": plain,
    "a.yaml": plain,
    "notes.md": "",
    ".hidden.yaml": "",
    "deep/c.yaml": plain,
    "deep/er/d.yaml": plain
  }

  it.each([
    [undefined, ["a.yaml", "b.yml"]],
    ["# nothing\n", ["a.yaml", "b.yml"]],
    ["\ufeffflows: deep/*\r\nappSize: { enabled: false }\r\n", ["deep/c.yaml"]],
    ['flows: ["**", "!deep/er/**"]', ["a.yaml", "b.yml", "deep/c.yaml"]],
    ['flows: ["deep/**.yaml"]', ["deep/c.yaml", "deep/er/d.yaml"]],
    ["executionOrder: { flowsOrder: [b] }", ["b.yml", "a.yaml"]],
    ["flows: nothing/*", ["config.yaml:1: flows matches no .yaml file."]],
    [
      "executionOrder:\n  flowsOrder:\n    - a\n    - z",
      [expect.stringMatching(/^config.yaml:4: .*\[1\] is not the name of a flow/)]
    ],
    [
      "includeTags: { a: b }\nexecutionOrder:\n  continueOnFailure: maybe",
      [
        expect.stringMatching(
          /:1: includeTags must be a text, or a list.*\n.*:3: executionOrder.continueOnFailure must be true or false/
        )
      ]
    ]
  ])("with the configuration %j gives %j", async (config, files) => {
    expect(await chosen({ ...tree, ...(config !== undefined && { "config.yaml": config }) })).toEqual(files)
  })

  it("says how to reach flows that are only in subfolders", async () => {
    expect(await chosen({ "deep/c.yaml": plain })).toEqual([expect.stringContaining('flows: ["**"]')])
  })

  it("is narrowed by its own tags and the command's, and a flow that is left out may have mistakes", async () => {
    const files = {
      "config.yaml": "includeTags: smoke\nexcludeTags: [android]",
      "a.yaml": tagged("smoke"),
      "b.yaml": tagged("smoke", "slow"),
      "c.yaml": tagged("nightly"),
      "d.yaml": tagged(),
      "e.yaml": flowOf(["fly: {}"], "tags: [smoke, android]\n")
    }
    expect(await chosen(files, { includeTags: ["nightly"], excludeTags: ["slow"] })).toEqual(["a.yaml", "c.yaml"])
    expect(await chosen(files, { excludeTags: ["smoke"] })).toEqual(["The tags leave no flow to run."])
  })

  it("is checked without a phone, with an entry for each file", async () => {
    const folder = folderOf({
      "good.yaml": flowOf(['type_text: { text: "${name}" }'], "params:\n  name:\n"),
      "bad.yaml": flowOf(["fly: {}"])
    })
    const { code, json } = await runCli(["run", folder, "--check", "--json", "-e", "name=x", "--exclude-tags=a,b"])
    expect([code, json.flows.map(({ flow, error }: any) => [flow, error?.code])]).toEqual([
      2,
      [
        ["bad", "invalid_flow"],
        ["good", undefined]
      ]
    ])
  })
})

describe("a suite", () => {
  it("goes on after a held flow and after a password, and says which line lets them through", async () => {
    const one = await rig()
    const files = {
      "a.yaml": flowOf([open(APPS.ledger), tap("Pay")]),
      "b.yaml": flowOf([open(APPS.signIn), "type_text: { selector: { label: Password }, text: abc }"]),
      "c.yaml": flowOf([HOME])
    }
    setPolicy(one.stateDir, { test_apps: [SHOP] })
    const { suite, verdicts, code } = await runOn([one], files, { retries: 1 })
    expect([verdicts, code, one.phone.state.payments]).toEqual([["error", "failure", "passed"], 2, 0])
    const lines = suite.flows.slice(0, 2).map(({ remedies }) => /policy\.json: (.*)/.exec(remedies![0]!)![1])
    expect(lines).toEqual([APPS.ledger, APPS.signIn].map((app) => `"test_apps": ["${SHOP}", "${app}"]`))
    expect(toReport(suite)).not.toContain("--from-step")
    writeFileSync(join(one.stateDir, "policy.json"), `{ ${lines[0]} }`)
    expect([(await runOn([one], { "a.yaml": files["a.yaml"] })).code, one.phone.state.payments]).toEqual([0, 1])
  })

  it("calls a pass on retry flaky, and keeps the screen, the log and the crash of the try that failed", async () => {
    const one = await rig({ app: APPS.chat })
    const { phone } = one
    phone.onRequest(() => {
      if (phone.state.page === "Chat" || phone.state.foreground !== APPS.chat || phone.state.crashes.length > 0) return
      if (phone.touches.length > 0) phone.crash("Index out of range")
    })
    const steps = [open(APPS.chat), "tap: { selector: { type: Cell, index: 0 } }", "assert: { selector: { type: TextField } }"]
    const { suite, verdicts, code } = await runOn([one], { "a.yaml": flowOf(steps) }, { retries: 2 })
    expect([verdicts, code, suite.flows[0]!.earlier.length]).toEqual([["flaky"], 0, 1])
    const { screen, log, crash } = suite.flows[0]!.earlier[0]!.remains!.files
    expect([screen, textOf(log!), textOf(crash!)]).toEqual([
      expect.stringMatching(/\.jpg$/),
      expect.stringContaining("Fatal error"),
      expect.stringContaining("Index out of range")
    ])
    expect(toJunit(suite)).toMatch(/failures="0"[^]*<flakyFailure type="app_quit"/)
    expect(toReport(suite)).toMatch(/<a class="lead flaky" href="#stop-0"><figure>[^]*Crashed: [^]*id="stop-0"/)
  })

  it("marks the last step when the app quits at the very end, and offers no step to go on from", async () => {
    const one = await rig()
    one.phone.show({ title: "Form", rows: [buttonRow("Fine"), row("Quit", { onTap: (ui) => ui.crash("At the end") })] })
    const [flow] = (await runOn([one], { "a.yaml": flowOf([tap("Fine"), tap("Quit")]) })).suite.flows
    expect([flow!.steps.map(({ status }) => status), flow!.remedies]).toEqual([["passed", "stopped"], []])
  })

  it("never retries a flow whose write is in doubt", async () => {
    const one = await rig()
    one.phone.fault("POST /wda/homescreen", "reset-after")
    const { verdicts } = await runOn([one], { "a.yaml": flowOf([HOME]), "b.yaml": flowOf([HOME]) }, { retries: 3 })
    expect([verdicts, one.writes().length]).toEqual([["error", "not_run"], 1])
  })

  it("runs each flow once over several phones, after installing the build, and leaves out a phone that is locked", async () => {
    const rigs = await Promise.all([rig({ locked: true }), rig(), rig()])
    for (const { stateDir } of rigs) setPolicy(stateDir, { test_apps: [SHOP] })
    const files = Object.fromEntries([1, 2, 3, 4, 5].map((nth) => [`${nth}.yaml`, flowOf([open(SHOP)])]))
    const { suite, code } = await runOn(rigs, files, { build: makeBuild() })
    const launches = rigs.map(({ routes }) => routes().filter((route) => route.endsWith("launchUnattached")).length)
    expect([code, suite.warnings.length, launches[0], launches[1]! + launches[2]!]).toEqual([0, 1, 0, 5])
    expect(Math.min(launches[1]!, launches[2]!)).toBeGreaterThan(0)
  })

  it("moves no flow that has begun to another phone", async () => {
    const rigs = await Promise.all([rig(), rig()])
    rigs[0].phone.fault("POST /wda/homescreen", "reset-after")
    const { verdicts } = await runOn(rigs, { "a.yaml": flowOf([HOME]), "b.yaml": flowOf([open(APPS.notes)]) })
    expect([verdicts, rigs[1].writes().length]).toEqual([["error", "passed"], 1])
  })

  it("ends an ordered sequence at a failure if it is told to, and still runs the other flows", async () => {
    const config = "executionOrder: { flowsOrder: [c, b], continueOnFailure: false }"
    const files = { "config.yaml": config, "a.yaml": flowOf([HOME]), "b.yaml": flowOf([HOME]), "c.yaml": flowOf([MISSING]) }
    expect(await runOn([await rig()], files)).toMatchObject({ verdicts: ["failure", "not_run", "passed"], code: 1 })
  })
})
