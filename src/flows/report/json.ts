import { type Attempt, exitCodeOf, millisOf, type SuiteLog } from "../suite/log.ts"

const attemptAsJson = ({ verdict, millis, result, remedies = [], remains, steps }: Attempt): object => ({
  verdict,
  seconds: millis / 1000,
  ...result,
  ...(remedies.length > 0 && { remedies }),
  ...(remains && { evidence: { ...remains.files, crash_reason: remains.crash?.reason } }),
  steps: steps.map(({ step, line, summary, within, status, note, millis: took }) => ({
    step,
    line,
    summary,
    within,
    status,
    note,
    seconds: took / 1000
  }))
})

export const toJson = (suite: SuiteLog): object => ({
  ok: exitCodeOf(suite) === 0,
  seconds: suite.millis / 1000,
  ...(suite.warnings.length > 0 && { warnings: suite.warnings }),
  flows: suite.flows.map((flow) => ({
    flow: flow.name,
    path: flow.path,
    device: flow.device,
    ...attemptAsJson(flow),
    seconds: millisOf(flow) / 1000,
    ...(flow.earlier.length > 0 && { earlier_tries: flow.earlier.map(attemptAsJson) })
  }))
})
