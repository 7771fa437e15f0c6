import * as Effect from "effect/Effect"
import * as Record from "effect/Record"
import { isDeepStrictEqual } from "node:util"
import { caseless } from "../../screen/text.ts"
import { anywhere } from "../../store/disk.ts"
import { PATHS } from "../../store/files.ts"
import { Store } from "../../store/store.ts"
import { type Flow, loadFlow } from "../file/load.ts"
import { MOST_LISTED, type SavedFile, savedFiles } from "../file/saved.ts"
import type { FlowList, ListedFlow } from "../results.ts"
import { shortened } from "./lines.ts"

const summaryOf = ({ description, stepCount, params, secrets }: Flow): Omit<ListedFlow, "name" | "path"> => ({
  ...(description !== undefined && { description }),
  steps: stepCount,
  params,
  ...(secrets.size > 0 && { secrets: [...secrets.keys()] })
})

export const describe = (saved: SavedFile): Effect.Effect<ListedFlow> =>
  Effect.match(loadFlow(saved.path, { inspecting: true }), {
    onSuccess: (flow): ListedFlow => ({ ...saved, ...summaryOf(flow) }),
    onFailure: ({ message }): ListedFlow => ({ ...saved, broken: message })
  })

/** Every flow, whole. */
export const listFlows: Effect.Effect<FlowList, never, Store> = Effect.gen(function* () {
  const files = yield* Store
  return { folder: files.path(PATHS.flows), flows: yield* Effect.forEach(yield* savedFiles(files), describe) }
})

const [LONGEST_VALUE, LONGEST_TEXT, MOST_PARAMS] = [60, 300, 10]

const briefly = ({ description, params, broken, ...flow }: ListedFlow): ListedFlow => ({
  ...flow,
  ...(description !== undefined && { description: shortened(description, LONGEST_TEXT) }),
  ...(params && {
    params: Record.map(
      Object.fromEntries(Object.entries(params).slice(0, MOST_PARAMS)),
      (value) => value && shortened(value, LONGEST_VALUE)
    )
  }),
  ...(broken !== undefined && { broken: shortened(broken, flow.path.length + LONGEST_TEXT) })
})

/** As much of the list as a model should read: the latest flows whose names have `part`, with long texts cut. */
export const listSome = Effect.fnUntraced(function* (part: string) {
  const files = yield* Store
  const matching = (yield* savedFiles(files)).filter(({ name }) => caseless(name).includes(caseless(part)))
  const dated = yield* Effect.forEach(matching, (saved) =>
    Effect.map(anywhere.stat(saved.path), (stats) => ({ saved, at: stats?.mtimeMs ?? 0 }))
  )
  const latest = new Set(
    dated
      .toSorted((a, b) => b.at - a.at)
      .slice(0, MOST_LISTED)
      .map(({ saved }) => saved)
  )
  const whole = yield* Effect.forEach(
    matching.filter((saved) => latest.has(saved)),
    describe
  )
  const flows = whole.map(briefly)
  const notes = [
    matching.length > flows.length &&
      `These are the latest ${flows.length} of ${matching.length} flows. To find another, pass a part of its name as name.`,
    !isDeepStrictEqual(flows, whole) && 'Long texts and lists of params are cut. action "show" gives those of one flow whole.'
  ].filter((note) => note !== false)
  return { folder: files.path(PATHS.flows), ...(notes.length > 0 && { truncated: notes.join(" ") }), flows } satisfies FlowList
})
