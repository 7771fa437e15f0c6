import type { PageState, Step } from "../protocol.ts"
import { make, part } from "./dom.ts"
import { outcomeInWords, runningInWords, stepInWords } from "./wording.ts"

const stepRow = (step: Step): HTMLElement => {
  const { verb, target, rest } = stepInWords(step)
  const outcome = outcomeInWords(step)
  return make(
    "li",
    "",
    make("span", "what", verb, ...(target === undefined ? [] : [" ", make("bdi", "", target)]), rest),
    ...(outcome === undefined ? [] : [" ", make("span", `outcome ${step.answer ?? ""}`, outcome)]),
    " ",
    make("time", "", new Date(step.at).toLocaleTimeString(undefined, { hourCycle: "h23" }))
  )
}

let shown = ""

export const showSteps = ({ steps, running, progress }: PageState): void => {
  const wanted = JSON.stringify([steps, running, progress])
  if (wanted === shown) return
  shown = wanted
  const now = running === null || progress === null ? undefined : runningInWords(running, progress)
  const first = now && make("li", "running", make("span", "what", now.doing), " ", make("span", "progress", now.howFar))
  part("steps").replaceChildren(...(first === undefined ? [] : [first]), ...steps.toReversed().map(stepRow))
}
