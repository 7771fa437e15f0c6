import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { omit } from "effect/Struct"
import { resolve } from "node:path"
import { Crash } from "../../apps/results.ts"
import { accepting, BundleId, integer, optional, rule, type Taking, text } from "../../core/arguments.ts"
import type { ManagingError } from "../../core/errors.ts"
import { LOCATION_SETTINGS, type Need, type PermissionChange, PERMISSIONS, SETTINGS } from "../../core/permissions.ts"
import { Count, Flag, List, maybe, maybeTexts, struct, Texts } from "../../core/shapes.ts"
import { startOf } from "../../screen/text.ts"
import { ActionResult, SENT } from "../../steps/act.ts"
import type { Review, Work } from "../../steps/plan.ts"
import { fieldsProblem } from "../fields.ts"
import { Brief } from "../json-schema.ts"
import { ACTION, defineTool } from "../tool.ts"

const AppResult = struct(() => {
  const { action_executed, action_complete, verified, verification_deferred, observation } = ActionResult.fields()
  return {
    action_executed,
    action_complete: maybe(action_complete),
    verified: maybe(verified),
    verification_deferred: maybe(verification_deferred),
    ...maybeTexts("bundle_id", "version"),
    lines: maybe(Texts),
    earlier_lines: maybe(Count),
    crashes: maybe(List(Crash)),
    complete: maybe(Flag),
    observation
  }
})

/** `install` gives the build's `bundle_id` and `version`, `logs` the last `lines`, and `crashes` the newest three. */
export type AppResult = typeof AppResult.Type

/** No program can be given a word with a NUL in it. */
export const FilePath = text(4000).pipe(rule((path: string) => (path.includes("\0") ? "holds a NUL character" : undefined)))

/** In a flow, a relative path would start at the flow's folder, and not at the working directory. */
export const recordedPath = (path: string | undefined): Review =>
  path === undefined || path.startsWith("~") ? {} : { recorded: { path: resolve(path) } }

const Permissions = Schema.suspend(() => {
  const settingsOf = (name: string) => Schema.Literal(...SETTINGS, ...(name === "location" ? LOCATION_SETTINGS : []))
  const fields = Object.fromEntries(PERMISSIONS.map((name) => [name, Schema.optional(settingsOf(name))]))
  return Schema.Struct(fields as Record<(typeof PERMISSIONS)[number], (typeof fields)[string]>)
}).annotations({ [Brief]: { type: "object" } })

const Fields = struct(() => ({
  action: Schema.Literal("install", "uninstall", "clear_state", "permissions", "logs", "crashes"),
  bundle_id: optional(BundleId),
  path: optional(FilePath, ".app or .ipa"),
  permissions: optional(Permissions, "photos, location, all...: allow, deny or unset"),
  seconds: optional(integer(1, 604_800).annotations({ [Brief]: { type: "integer" } }), "How far back")
}))

type Args = typeof Fields.Type
type Variable = Exclude<keyof Args, "action">

/** The fields that each action needs, and those that it may have. */
const TAKES = {
  install: [["path"], ["bundle_id"]],
  uninstall: [["bundle_id"], []],
  clear_state: [["bundle_id"], ["path"]],
  permissions: [["bundle_id", "permissions"], []],
  logs: [["bundle_id"], ["seconds"]],
  crashes: [["bundle_id"], ["seconds"]]
} as const

type AppInput = {
  [Action in Args["action"]]: { readonly action: Action } & Taking<
    typeof Fields.Encoded,
    Variable,
    (typeof TAKES)[Action][0][number],
    (typeof TAKES)[Action][1][number]
  >
}[Args["action"]]

/** `all` comes first, so that the others are exceptions to it. */
const changesIn = ({ permissions = {} }: Args): ReadonlyArray<PermissionChange> =>
  PERMISSIONS.flatMap((permission) => {
    const given = permissions[permission]
    return given === undefined ? [] : { permission, setting: given === "always" ? "allow" : given === "never" ? "deny" : given }
  })

const problemWith = (args: Args): string | undefined =>
  fieldsProblem(
    args,
    args.action,
    ["bundle_id", "path", "permissions", "seconds"],
    TAKES[args.action][0],
    TAKES[args.action][1]
  ) ??
  (args.action === "permissions" && changesIn(args).length === 0 ? 'needs a permission, such as {"photos":"allow"}' : undefined)

const needsOf = (args: Args): ReadonlyArray<Need> => {
  const { action: to, bundle_id: bundleId = "", path } = args
  if (to === "permissions") return changesIn(args).map((change) => ({ to: "permit", ...change }))
  return [to === "install" ? { to, path: path ?? "" } : to === "clear_state" ? { to, bundleId, path } : { to }]
}

const onlyReads = ({ action }: Args): boolean => action === "logs" || action === "crashes"

const LOG = { seconds: 300, lines: 100, characters: 400 }
const CRASH_SECONDS = 86_400

export const loadManaging: Effect.Effect<typeof import("../../apps/manage.ts")> = Effect.promise(
  () => import("../../apps/manage.ts")
)

const perform = (args: Args): Work<AppResult, ManagingError> =>
  Effect.flatMap(loadManaging, (managing): Work<AppResult, ManagingError> => {
    const { bundle_id: bundleId = "", path, seconds } = args
    switch (args.action) {
      case "install":
        return Effect.map(managing.install(path ?? "", args.bundle_id), ({ bundleId: bundle_id, version }) => ({
          ...SENT,
          bundle_id,
          ...(version !== undefined && { version })
        }))
      case "uninstall":
        return Effect.as(managing.uninstall(bundleId), SENT)
      case "clear_state":
        return Effect.as(managing.clearState(bundleId, path), SENT)
      case "permissions":
        return Effect.as(managing.setPermissions(bundleId, changesIn(args)), SENT)
      case "logs":
        return Effect.map(managing.logOf(bundleId, seconds ?? LOG.seconds), (lines) => ({
          action_executed: false,
          lines: lines.slice(-LOG.lines).map((line) => startOf(line, LOG.characters)),
          ...(lines.length > LOG.lines && { earlier_lines: lines.length - LOG.lines })
        }))
      case "crashes":
        return Effect.map(managing.crashesOf(bundleId, seconds ?? CRASH_SECONDS), ({ crashes, complete }) => ({
          action_executed: false,
          crashes: crashes.map(({ crash }) => crash),
          complete
        }))
    }
  })

/** Installs, uninstalls or resets the app under test, sets its permissions, or gives its log or its crashes. */
export const app = defineTool({
  ...ACTION,
  name: "pua_app",
  description: "Manage an app under test.",
  access: (args) => (onlyReads(args) ? "reads" : "acts_anywhere"),
  arguments: Fields.pipe(rule(problemWith), accepting<AppInput>()),
  result: AppResult,
  inFlow: (args) => ({ opens: !onlyReads(args), needs: needsOf(args) }),
  review: (result, args) =>
    onlyReads(args) ? { output: omit(result, "action_executed"), recorded: false } : recordedPath(args.path),
  run: perform
})
