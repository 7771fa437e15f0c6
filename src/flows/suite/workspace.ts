// A folder of flows. Its `config.yaml` is Maestro's, and works for flows of either format.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as ParseResult from "effect/ParseResult"
import * as Schema from "effect/Schema"
import { basename, join } from "node:path"
import { glob } from "tinyglobby"
import { formatPath } from "../../core/arguments.ts"
import { InvalidFlow } from "../../core/errors.ts"
import { messageOf } from "../../core/failure.ts"
import { folderAt } from "../../store/disk.ts"
import { type Mistake, readSource } from "../file/document.ts"
import { invalidFlow } from "../file/files.ts"

const CONFIG_FILES = ["config.yaml", "config.yml"]

const leftEmpty = <A, I>(schema: Schema.Schema<A, I>) => Schema.optionalWith(schema, { nullable: true })
const must = (be: string) => ({ message: () => ({ message: `must be ${be}`, override: true }) })

const Words = Schema.ArrayEnsure(Schema.String).annotations(must("a text, or a list of texts"))
const Switch = Schema.Lowercase.pipe(Schema.compose(Schema.BooleanFromString, { strict: false })).annotations(
  must("true or false")
)

/** Maestro has other keys, which are for its cloud or change nothing here. */
const Config = Schema.Struct({
  flows: leftEmpty(Words),
  includeTags: leftEmpty(Words),
  excludeTags: leftEmpty(Words),
  executionOrder: leftEmpty(Schema.Struct({ flowsOrder: leftEmpty(Words), continueOnFailure: leftEmpty(Switch) }))
})

export interface Workspace {
  readonly config: typeof Config.Type
  /** Sorted, and each beginning with the folder as it was given. */
  readonly files: ReadonlyArray<string>
  /** The error for something that is wrong with a field of the configuration. */
  readonly refuse: (field: string, problem: string) => InvalidFlow
}

const invalid = (file: string, mistakes: ReadonlyArray<Mistake>): InvalidFlow =>
  invalidFlow(
    file,
    mistakes.map((mistake) => ({ ...mistake, file }))
  )

const parseConfig = (file: string, text: string): Either.Either<Omit<Workspace, "files">, InvalidFlow> =>
  Either.gen(function* () {
    const { value, placeOf, mistakes } = yield* readSource(text)
    const mistake = (field: string, problem: string): Mistake => ({ line: placeOf(field).line, field, problem })
    const config = yield* Either.mapLeft(Schema.decodeUnknownEither(Config, { errors: "all" })(value ?? {}), (error) => {
      const issues = ParseResult.ArrayFormatter.formatErrorSync(error).map(({ path, message }) =>
        path.length === 0
          ? mistake("", "It must be a mapping, with keys such as flows.")
          : mistake(formatPath(path), message.startsWith("must") ? message : "must be a mapping")
      )
      // A field that may be left empty is reported once for each thing that it could have been, and so is the one around it.
      const isTelling = ({ field }: Mistake, at: number): boolean =>
        !issues.some((other, nth) => (other.field === field && nth < at) || other.field.startsWith(`${field}.`))
      return [...mistakes, ...issues.filter(isTelling)]
    })
    if (mistakes.length > 0) return yield* Either.left(mistakes)
    return { config, refuse: (field: string, problem: string) => invalid(file, [mistake(field, problem)]) }
  }).pipe(Either.mapLeft((mistakes) => invalid(file, mistakes)))

/** In Maestro's globs, two stars cross folders in the middle of a name too. */
const asGlob = (pattern: string): string => pattern.replace(/\*\*(?=[^/])/g, "**/*")

const isFlowFile = (name: string): boolean => /\.ya?ml$/i.test(name) && !CONFIG_FILES.includes(basename(name))

export const readWorkspace = Effect.fnUntraced(function* (folder: string) {
  const unreadable = (cause: unknown): InvalidFlow =>
    new InvalidFlow(`${folder} cannot be read: ${messageOf(cause)}`, { file: folder })
  const files = folderAt(folder)
  const name = (yield* Effect.mapError(files.names(""), unreadable)).find((each) => CONFIG_FILES.includes(each))
  const bytes = name === undefined ? undefined : yield* Effect.mapError(files.readBytes(name), unreadable)
  const { config, refuse } = yield* parseConfig(files.path(name), new TextDecoder().decode(bytes))
  const patterns = config.flows ?? ["*"]
  if (patterns.every((pattern) => pattern.startsWith("!")))
    return yield* refuse("flows", 'needs a pattern that includes, such as "*"')
  const found = yield* Effect.tryPromise({
    try: () => glob(patterns.map(asGlob), { cwd: folder, expandDirectories: false, ignore: ["**/node_modules/**"] }),
    catch: unreadable
  })
  const flows = found.filter(isFlowFile).toSorted()
  if (flows.length > 0) return { config, refuse, files: flows.map((each) => join(folder, each)) } satisfies Workspace
  if (config.flows !== undefined) return yield* refuse("flows", "matches no .yaml file")
  const remedy = 'Name a subfolder, or write flows: ["**"] in a config.yaml there'
  return yield* new InvalidFlow(`${folder} has no .yaml flow at its top level. ${remedy}.`, { file: folder })
})
