import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as ParseResult from "effect/ParseResult"
import * as Schema from "effect/Schema"
import { BundleId } from "../core/arguments.ts"
import { Settings } from "../core/settings.ts"
import { PolicyDenied, PolicyInvalid } from "../core/errors.ts"
import { struct } from "../core/shapes.ts"
import { SPRINGBOARD } from "../screen/screen.ts"
import { folderAt } from "../store/disk.ts"
import { PATHS } from "../store/files.ts"
import { readEditedJson } from "../store/edited-json.ts"

const Apps = Schema.suspend(() => Schema.Array(Schema.compose(Schema.Trim, BundleId)))

export const PolicyFile = struct(() => ({
  $schema: Schema.optional(Schema.String),
  version: Schema.optional(
    Schema.Literal(1, "1").annotations({ description: "The format of this file.", jsonSchema: { enum: [1] } })
  ),
  read_only: Schema.optional(Schema.Boolean.annotations({ description: "Refuse everything that changes the phone." })),
  allowed_apps: Schema.optional(
    Apps.annotations({ description: "Only these bundle ids, and the Home Screen, are read or touched." })
  ),
  blocked_apps: Schema.optional(Apps.annotations({ description: "These bundle ids are never read or touched." })),
  test_apps: Schema.optional(
    Apps.annotations({ description: "In these bundle ids nothing waits for approval, and passwords may be typed." })
  ),
  hold_labels: Schema.optional(
    Schema.Array(Schema.compose(Schema.Trim, Schema.NonEmptyString)).annotations({
      description: "A touch on a control whose label is, or begins with, one of these waits for approval."
    })
  ),
  strict: Schema.optional(Schema.Boolean.annotations({ description: "Has no effect: the screen is read before every touch." }))
}))

export type PolicyRules = typeof PolicyFile.Type

/** The owner's rules, read afresh for each call. Nothing in this program writes the file. */
export class Policy extends Context.Tag("iphone-use/Policy")<Policy, PolicyRules>() {}

const decodePolicy = (fields: object): Effect.Effect<PolicyRules, string> =>
  Effect.mapError(Schema.decodeUnknown(PolicyFile, { onExcessProperty: "error" })(fields), (error) => {
    const [issue] = ParseResult.ArrayFormatter.formatErrorSync(error)
    return `${issue?.path.join(".")}: ${issue?.message}`
  })

/** A named or virtual phone that has no policy of its own keeps to the one in the main state directory. */
export const loadPolicy: Effect.Effect<PolicyRules, PolicyInvalid, Settings> = Effect.gen(function* () {
  const { root, stateDir } = yield* Settings
  for (const files of [...new Set([stateDir, root])].map(folderAt)) {
    const invalid = (reason: string): PolicyInvalid =>
      new PolicyInvalid(
        `${files.path(PATHS.policy)} cannot be used: ${reason}. The phone is left alone until its owner fixes the file.`
      )
    const fields = yield* Effect.mapError(readEditedJson(files, PATHS.policy), invalid)
    if (fields !== undefined) return yield* Effect.mapError(decodePolicy(fields), invalid)
  }
  return {}
})

export const restrictsApps = (policy: PolicyRules): boolean =>
  policy.allowed_apps !== undefined || (policy.blocked_apps ?? []).length > 0

const lists = (apps: ReadonlyArray<string>, bundleId: string): boolean =>
  apps.some((app) => app.toLowerCase() === bundleId.toLowerCase())

/** Whether the owner has given an app over to tests. */
export const isTestApp = ({ test_apps: testApps = [] }: PolicyRules, bundleId: string): boolean => lists(testApps, bundleId)

export const requireAllowedApp = (bundleId: string): Effect.Effect<void, PolicyDenied, Policy> =>
  Effect.flatMap(Policy, ({ allowed_apps: allowed, blocked_apps: blocked = [] }) =>
    lists(blocked, bundleId) || (allowed !== undefined && !lists([SPRINGBOARD, ...allowed], bundleId))
      ? new PolicyDenied(`The owner's policy does not let ${bundleId} be read or touched.`, {
          reason: "app_blocked",
          app: bundleId
        })
      : Effect.void
  )

export const requireWritable: Effect.Effect<void, PolicyDenied, Policy> = Effect.flatMap(Policy, (policy) =>
  policy.read_only ? new PolicyDenied("The owner's policy is read-only.", { reason: "read_only" }) : Effect.void
)
