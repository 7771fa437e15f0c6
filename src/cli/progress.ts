// How `run` shows a suite as it goes.
import * as Effect from "effect/Effect"
import { accountOf, accountText, notesOn, stepLine } from "../flows/report/wording.ts"
import { type FlowLog, type Progress, SILENT, type StepLog } from "../flows/suite/log.ts"
import { print, printable, printError } from "./terminal.ts"

const CLEAR_LINE = "\r\u001b[K"

const titleOf = ({ name, device, earlier }: FlowLog): string =>
  `${name}${device === undefined ? "" : ` on ${device}`}${earlier.length === 0 ? "" : `, try ${earlier.length + 1}`}`

const linesOf = (step: StepLog): string => [`  ${stepLine(step)}`, ...notesOn(step).map((note) => `        ${note}`)].join("\n")

export const warn = (warning: string): Effect.Effect<void> => printError(printable(`Warning: ${warning}`))

export const explain = (flow: FlowLog): Effect.Effect<void> => {
  const account = accountOf(flow, flow)
  return account === undefined ? Effect.void : printError(printable(accountText(account)))
}

/** For one phone. At a terminal, the step that is under way has a line that its outcome replaces. */
export const stepByStep = (): Progress => {
  const { isTTY, columns } = process.stdout
  const say = (text: string): Effect.Effect<void> => print((isTTY ? CLEAR_LINE : "") + printable(text))
  return {
    warns: warn,
    flowBegins: (flow) => say(titleOf(flow)),
    stepBegins: (step) =>
      Effect.sync(() => isTTY && process.stdout.write(`  ${printable(stepLine(step)).slice(0, (columns || 80) / 2 + 20)}`)),
    stepEnds: (step) => say(linesOf(step)),
    flowEnds: explain
  }
}

/** For several phones, whose steps would be jumbled. */
export const flowByFlow = (): Progress => {
  const inTurn = Effect.unsafeMakeSemaphore(1).withPermits(1)
  const whole = (flow: FlowLog): string =>
    [titleOf(flow), ...flow.steps.filter(({ status }) => status !== "not_run").map(linesOf)].join("\n")
  return { ...SILENT, warns: warn, flowEnds: (flow) => inTurn(Effect.zipRight(print(printable(whole(flow))), explain(flow))) }
}
