import { countLeading } from "../sorted.ts"
import { startOf } from "../text.ts"

const refOf = (line: string): string => line.slice(0, line.indexOf(" "))

/** The longest increasing subsequence. */
const longestRising = (values: ReadonlyArray<number>): ReadonlySet<number> => {
  const tails: Array<number> = []
  const before = new Map<number, number | undefined>()
  for (const value of values) {
    const low = countLeading(tails, (tail) => tail < value)
    before.set(value, tails[low - 1])
    tails[low] = value
  }
  const run = new Set<number>()
  for (let value = tails.at(-1); value !== undefined; value = before.get(value)) run.add(value)
  return run
}

/** Enough of a line that has gone to say what it was. */
const brief = (line: string): string => (line.length <= 40 ? line : `${startOf(line, 40)}…`)

/**
 * What turns one outline into the next. `- line` has gone, `~ line` has changed, and `+ line` is new and goes after the
 * line that the last `@ ref` names, or at the top if none has. A line that moved has gone and is new.
 */
export const diffOutlines = (before: ReadonlyArray<string>, after: ReadonlyArray<string>): ReadonlyArray<string> => {
  const places = new Map(before.map((line, at) => [refOf(line), at]))
  const stayed = longestRising(after.flatMap((line) => places.get(refOf(line)) ?? []))
  const changes = before.flatMap((line, at) => (stayed.has(at) ? [] : [`- ${brief(line)}`]))
  let anchor: string | undefined
  for (const line of after) {
    const was = places.get(refOf(line))
    if (was !== undefined && stayed.has(was)) {
      if (before[was] !== line) changes.push(`~ ${line}`)
      anchor = refOf(line)
    } else {
      if (anchor !== undefined) changes.push(`@ ${anchor}`)
      changes.push(`+ ${line}`)
      anchor = undefined
    }
  }
  return changes
}

/** Brings an outline up to date with the `diff` of a later observation. */
export const applyDiff = (outline: string, diff: string): string => {
  const gone = new Set<string>()
  const changed = new Map<string, string>()
  const added = new Map<string, Array<string>>([["", []]])
  let anchor = ""
  for (const change of diff.split("\n")) {
    const line = change.slice(2)
    if (change.startsWith("- ")) gone.add(refOf(line))
    else if (change.startsWith("~ ")) changed.set(refOf(line), line)
    else if (change.startsWith("@ ")) added.set((anchor = line), [])
    else if (change.startsWith("+ ")) added.get(anchor)?.push(line)
  }
  const kept = outline.split("\n").filter((line) => line !== "" && !gone.has(refOf(line)))
  return [
    ...(added.get("") ?? []),
    ...kept.flatMap((line) => [changed.get(refOf(line)) ?? line, ...(added.get(refOf(line)) ?? [])])
  ].join("\n")
}
