import { type Attempt, countOf, type FlowLog, millisOf, type SuiteLog } from "../suite/log.ts"
import { type Markup, markup } from "./markup.ts"
import { accountOf, accountText, headlineOf, notesOn, stepLine } from "./wording.ts"

const time = (millis: number): string => (millis / 1000).toFixed(3)

const stopOf = (flow: FlowLog, attempt: Attempt, tag: string): Markup | undefined => {
  const account = accountOf(flow, attempt)
  if (account === undefined) return undefined
  const [message] = headlineOf(account).split("\n")
  const text = tag === attempt.verdict ? accountText(account) : markup`<stackTrace>${accountText(account)}</stackTrace>`
  return markup`<${tag} type="${attempt.result?.stop_reason}" message="${message}">${text}</${tag}>`
}

/** Earlier tries are in Maven Surefire's elements, which CI servers read. */
const outcomeOf = (flow: FlowLog): ReadonlyArray<Markup | undefined> => {
  if (flow.verdict === "not_run") return [markup`<skipped message="Not run, because another flow did not pass."/>`]
  const earlier = flow.verdict === "flaky" ? "flakyFailure" : "rerunFailure"
  return [stopOf(flow, flow, flow.verdict), ...flow.earlier.map((attempt) => stopOf(flow, attempt, earlier))]
}

const propertiesOf = ({ device, tags = [] }: FlowLog): Markup | false => {
  const given = Object.entries({ device, tags: tags.join(", ") }).filter(([, value]) => value)
  return (
    given.length > 0 &&
    markup`<properties>${given.map(([name, value]) => markup`<property name="${name}" value="${value}"/>`)}</properties>`
  )
}

const testCase = (flow: FlowLog): Markup => {
  const kept = [...flow.earlier, flow].flatMap(({ remains }) => Object.values(remains?.files ?? {}))
  const log = [
    ...flow.steps.flatMap((step) => [stepLine(step), ...notesOn(step)]),
    ...kept.map((path) => `[[ATTACHMENT|${path}]]`)
  ]
  const appLog = flow.remains?.log ?? []
  return markup`
    <testcase classname="iphone-use" name="${flow.name}" file="${flow.path}" time="${time(millisOf(flow))}">
      ${propertiesOf(flow)}${outcomeOf(flow)}<system-out>${log.join("\n")}</system-out>${appLog.length > 0 && markup`<system-err>${appLog.join("\n")}</system-err>`}
    </testcase>`
}

/** One test case for each flow. */
export const toJunit = (suite: SuiteLog): string => {
  const counts = markup`tests="${suite.flows.length}" failures="${countOf(suite, "failure")}" errors="${countOf(suite, "error")}" time="${time(suite.millis)}"`
  const timestamp = new Date(suite.startedAt).toISOString().slice(0, 19)
  return markup`<?xml version="1.0" encoding="UTF-8"?>
<testsuites ${counts}>
  <testsuite name="iphone-use" ${counts} skipped="${countOf(suite, "not_run")}" timestamp="${timestamp}">${suite.flows.map(testCase)}
  </testsuite>
</testsuites>
`.source
}
