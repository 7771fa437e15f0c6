import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { join } from "node:path"
import { InvalidArgument, InvalidFlow } from "../../core/errors.ts"
import { Conversation } from "../../phone/conversation.ts"
import { MAX_FLOW_STEPS } from "../../steps/recording.ts"
import { anywhere, type Folder, folderAt } from "../../store/disk.ts"
import { PATHS } from "../../store/files.ts"
import { Store } from "../../store/store.ts"
import { FlowList, type ListedFlow } from "../results.ts"
import { composeFlow } from "./compose.ts"
import { type Flow, loadFlow } from "./load.ts"
import { isFlowName } from "./name.ts"

const FOLDER = PATHS.flows
const ENDING = /\.ya?ml$/

const bareName = (name: string): string => name.replace(ENDING, "").normalize("NFC")

const savedFiles = (files: Folder): Effect.Effect<ReadonlyArray<{ readonly name: string; readonly path: string }>> =>
  Effect.map(files.list(FOLDER), (names) =>
    names
      .filter((file) => ENDING.test(file) && !file.startsWith("."))
      .map((file) => ({ name: bareName(file), path: files.path(join(FOLDER, file)) }))
  )

export const savedPath = (files: Folder, name: string): Effect.Effect<string, InvalidFlow> =>
  Effect.flatMap(savedFiles(files), (saved) => {
    const found = saved.find((each) => each.name === bareName(name))
    const flows = saved.map((each) => each.name)
    return found === undefined
      ? new InvalidFlow(`No flow called ${JSON.stringify(name)} is saved in ${files.path(FOLDER)}.`, {
          flows,
          recovery: { next_step: "Use one of the names in flows.", replay_action: false }
        })
      : Effect.succeed(found.path)
  })

/** The path of a flow. A bare name means a saved flow, unless the working directory has a file of that name. */
export const locateFlow = (stateDir: string, pathOrName: string): Effect.Effect<string, InvalidFlow> =>
  Effect.flatMap(anywhere.stat(pathOrName), (found) =>
    !isFlowName(pathOrName) || ENDING.test(pathOrName) || found?.isFile()
      ? Effect.succeed(pathOrName)
      : savedPath(folderAt(stateDir), pathOrName)
  )

const describe = ({ description, stepCount, params, secrets }: Flow): Omit<ListedFlow, "name" | "path"> => ({
  ...(description !== undefined && { description }),
  steps: stepCount,
  params,
  ...(secrets.size > 0 && { secrets: [...secrets.keys()] })
})

export const listFlows: Effect.Effect<FlowList, never, Store> = Effect.gen(function* () {
  const files = yield* Store
  const flows = yield* Effect.forEach(yield* savedFiles(files), (saved) =>
    Effect.match(loadFlow(saved.path, { inspecting: true }), {
      onSuccess: (flow): ListedFlow => ({ ...saved, ...describe(flow) }),
      onFailure: ({ message }): ListedFlow => ({ ...saved, broken: message })
    })
  )
  return { folder: files.path(FOLDER), flows }
})

/** Copies a flow that is about to be replaced, since a person may have worked on it. No earlier copy is replaced either. */
const keepPrevious = Effect.fnUntraced(function* (files: Folder, file: string, yaml: string) {
  const path = files.path(file)
  const old = yield* files.readBytes(file)
  if (old === undefined || old.equals(Buffer.from(yaml))) return undefined
  let nth = 1
  while ((yield* files.stat(`${file}.${nth}.bak`)) !== undefined) nth++
  yield* files.writeBytes(`${file}.${nth}.bak`, old)
  return `${path}.${nth}.bak`
})

const NOTHING_RECORDED =
  "There are no steps to save. A flow is made of the actions that succeeded in this process since its last save, and each " +
  "command-line call is a process of its own. Record through the MCP server or the library, or write the file by hand."

export const saveFlow = Effect.fnUntraced(function* (given: string, last: number | undefined) {
  const files = yield* Store
  const { steps: known, unsaved } = yield* Conversation.recording
  const count = last ?? unsaved
  if (count === 0 || known.length === 0) return yield* new InvalidArgument(NOTHING_RECORDED)
  if (count > known.length) {
    const why =
      last === undefined
        ? `There have been ${count} steps since the last save, and a flow has ${MAX_FLOW_STEPS} at most. Pass steps to save the last so many.`
        : `arguments.steps is ${count}, and only ${known.length} have been recorded. Reads are not steps.`
    return yield* new InvalidArgument(why, { recorded_steps: known.length })
  }
  const steps = known.slice(-count)
  const { yaml, params } = composeFlow(steps)
  const name = bareName(given)
  const file = join(FOLDER, `${name}.yaml`)
  const previous = yield* keepPrevious(files, file, yaml)
  yield* files.writeBytes(file, yaml)
  yield* Conversation.record((recording) => ({ ...recording, unsaved: recording.unsaved - unsaved }))
  const checked = yield* Effect.either(loadFlow(files.path(file), {}))
  const warnings = [
    ...(previous === undefined ? [] : [`It replaces a different flow of that name, which is kept as ${previous}.`]),
    ...steps.flatMap((step, at) => step.warnings.map((warning) => `Step ${at} (${step.op}): ${warning}`)),
    ...(Either.isLeft(checked) ? [`It has to be edited before it can run. ${checked.left.message}`] : [])
  ]
  return {
    name,
    path: files.path(file),
    steps: count,
    params,
    ...(previous && { previous }),
    ...(warnings.length > 0 && { warnings })
  }
})
