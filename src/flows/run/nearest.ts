import { nearestLines, type Selector } from "../../screen/match/match.ts"
import { describeLine, SUGGESTIONS } from "../../screen/outline/outline.ts"
import type { Line } from "../../screen/outline/refs.ts"
import type { Screen } from "../../screen/screen.ts"
import type { Condition } from "../../steps/condition.ts"

export interface NearLine {
  readonly line: Line
  /** As the outline had it when it was last seen. */
  readonly described: string
}

const soughtBy = (condition: Condition): Selector =>
  condition.selector ?? (condition.want === "alert" ? { label: condition.button } : {})

/** The lines that read most like a condition's target, from this screen and from among the candidates of earlier ones. */
export const nearestTo = (
  condition: Condition,
  screen: Screen,
  earlier: ReadonlyArray<NearLine> = []
): ReadonlyArray<NearLine> => {
  const gone = earlier.filter(({ line }) => !screen.lines.some(({ key }) => key === line.key))
  const lines = [...screen.lines, ...gone.map(({ line }) => line)]
  return nearestLines({ ...screen, lines }, soughtBy(condition), SUGGESTIONS).map(
    (line) => gone.find((each) => each.line === line) ?? { line, described: describeLine(screen, line) }
  )
}
