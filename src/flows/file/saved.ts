// Finds the flows of the state directory by their names.
import * as Effect from "effect/Effect"
import { join } from "node:path"
import { InvalidFlow } from "../../core/errors.ts"
import { likenessTo } from "../../screen/match/match.ts"
import { anywhere, type Folder, folderAt } from "../../store/disk.ts"
import { PATHS } from "../../store/files.ts"
import { isFlowName } from "./name.ts"

const FOLDER = PATHS.flows
const ENDING = /\.ya?ml$/

/** The most flows that a model is told of at once. */
export const MOST_LISTED = 30

export interface SavedFile {
  readonly name: string
  readonly path: string
}

const bareName = (name: string): string => name.replace(ENDING, "").normalize("NFC")

const fileIn = (files: Folder, file: string): SavedFile => ({ name: bareName(file), path: files.path(join(FOLDER, file)) })

export const savedFiles = (files: Folder): Effect.Effect<ReadonlyArray<SavedFile>> =>
  Effect.map(files.list(FOLDER), (names) =>
    names.filter((file) => ENDING.test(file) && !file.startsWith(".")).map((file) => fileIn(files, file))
  )

/** Where to save a flow. One that has the name already keeps its file, or a new `.yaml` would hide a `.yml`. */
export const fileFor = (files: Folder, name: string): Effect.Effect<SavedFile> =>
  Effect.map(
    savedFiles(files),
    (saved) => saved.find((each) => each.name === bareName(name)) ?? fileIn(files, `${bareName(name)}.yaml`)
  )

export const savedFile = (files: Folder, name: string): Effect.Effect<SavedFile, InvalidFlow> =>
  Effect.flatMap(savedFiles(files), (saved) => {
    const found = saved.find((each) => each.name === bareName(name))
    if (found !== undefined) return Effect.succeed(found)
    const [names, likeness] = [saved.map((each) => each.name), likenessTo(name)]
    const isCut = names.length > MOST_LISTED
    const which = isCut ? `, which has the ${MOST_LISTED} most like it, of ${names.length}` : ""
    return new InvalidFlow(`No flow called ${JSON.stringify(name)} is saved in ${files.path(FOLDER)}.`, {
      flows: isCut ? names.toSorted((a, b) => likeness(b) - likeness(a)).slice(0, MOST_LISTED) : names,
      recovery: { next_step: `Use one of the names in flows${which}.`, replay_action: false }
    })
  })

/** The path of a flow. A bare name means a saved flow, unless the working directory has a file of that name. */
export const locateFlow = (stateDir: string, pathOrName: string): Effect.Effect<string, InvalidFlow> =>
  Effect.flatMap(anywhere.stat(pathOrName), (found) =>
    !isFlowName(pathOrName) || ENDING.test(pathOrName) || found?.isFile()
      ? Effect.succeed(pathOrName)
      : Effect.map(savedFile(folderAt(stateDir), pathOrName), ({ path }) => path)
  )
