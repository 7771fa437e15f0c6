import { type Markup, markup } from "./markup.ts"
import { countOf, type FlowLog, type SuiteLog } from "../run/suite.ts"
import { accountOf, accountText, notesOn, stepLine, totalMillis } from "./wording.ts"

const time = (millis: number): string => (millis / 1000).toFixed(3)

const outcomeOf = (flow: FlowLog): Markup | undefined => {
  if (flow.verdict === "not_run") return markup`<skipped message="Not run, because of an error in another flow."/>`
  const account = accountOf(flow)
  if (account === undefined) return undefined
  const [message] = account.headline.split("\n")
  return markup`<${flow.verdict} type="${flow.result?.stop_reason}" message="${message}">${accountText(account)}</${flow.verdict}>`
}

const testCase = (flow: FlowLog): Markup => {
  const log = flow.steps.flatMap((step) => [stepLine(step), ...notesOn(step)]).join("\n")
  return markup`
    <testcase classname="iphone-use" name="${flow.name}" file="${flow.path}" time="${time(flow.millis)}">
      ${outcomeOf(flow)}<system-out>${log}</system-out>
    </testcase>`
}

/** One test case for each flow. */
export const toJunit = (suite: SuiteLog): string => {
  const counts = markup`tests="${suite.flows.length}" failures="${countOf(suite, "failure")}" errors="${countOf(suite, "error")}" time="${time(totalMillis(suite))}"`
  const timestamp = new Date(suite.startedAt).toISOString().slice(0, 19)
  return markup`<?xml version="1.0" encoding="UTF-8"?>
<testsuites ${counts}>
  <testsuite name="iphone-use" ${counts} skipped="${countOf(suite, "not_run")}" timestamp="${timestamp}">${suite.flows.map(testCase)}
  </testsuite>
</testsuites>
`.source
}
