// Changes to the app under test. Each is checked as far as it can be before the owner is asked, and before anything is erased.
import * as Effect from "effect/Effect"
import { resolve } from "node:path"
import { writesSoFar } from "../core/call.ts"
import { InvalidArgument } from "../core/errors.ts"
import { withDetails } from "../core/failure.ts"
import { logged } from "../core/log.ts"
import type { PermissionChange } from "../core/permissions.ts"
import { expandHome, Settings } from "../core/settings.ts"
import { spendApproval } from "../owner/approvals.ts"
import { isTestApp, Policy, requireAllowedApp } from "../owner/policy.ts"
import { activateApp, requireInFront } from "../phone/input/apps.ts"
import { runnerProblem } from "../phone/input/clipboard.ts"
import { ScreenReader } from "../phone/read/reader.ts"
import { digest } from "../screen/outline/refs.ts"
import { buildFor, managerInUse, pathToClear, requirePermits, resourcesFor, wayTo } from "../setup/backends/abilities.ts"
import type { AppManager, Build } from "../setup/backends/manager.ts"
import { anywhere } from "../store/disk.ts"
import { BUILDS } from "../store/files.ts"
import { load, save } from "../store/store.ts"
import { routes } from "../wda/routes.ts"
import { write } from "../wda/wda.ts"

export { crashesOf, logOf } from "./records.ts"
export { getAppearance, setAppearance, setLocation } from "./surroundings.ts"

/** Asks the owner. `deed` is what they read before the app's name, and their answer holds only for these `details`. */
const ask = (app: string, deed: string, details: ReadonlyArray<string>, unseen = "") =>
  spendApproval({ app, label: deed, control: deed, page: digest(JSON.stringify(details), unseen), details })

const mayChange = Effect.fnUntraced(function* (app: string, deed: string, details: ReadonlyArray<string>, build?: Build) {
  const problem = runnerProblem(app)
  if (problem !== undefined) return yield* new InvalidArgument(`${app} ${problem}.`)
  yield* requireAllowedApp(app)
  const from =
    build === undefined ? [] : [`Build: ${[build.name, build.version].join(" ").trim()} (${app})`, `From: ${build.path}`]
  if (!isTestApp(yield* Policy, app)) yield* ask(app, deed, [...details, ...from], build?.fingerprint)
  yield* ScreenReader.forgetViewport
})

const put = Effect.fnUntraced(function* (manager: AppManager, build: Build) {
  yield* (yield* wayTo(manager, "install"))(build)
  yield* logged("note the build")(save(BUILDS, { ...(yield* load(BUILDS)), [build.bundleId]: build.path }))
})

const buildOf = (manager: AppManager, path: string, bundleId: string | undefined) =>
  Effect.filterOrFail(
    buildFor(manager, path),
    (build) => bundleId === undefined || build.bundleId === bundleId,
    (build) => new InvalidArgument(`${build.path} is a build of ${build.bundleId}, not of ${bundleId}.`)
  )

export const install = Effect.fnUntraced(function* (path: string, bundleId: string | undefined) {
  const manager = yield* Effect.tap(managerInUse, (each) => wayTo(each, "install"))
  const build = yield* buildOf(manager, path, bundleId)
  yield* mayChange(build.bundleId, "install", [], build)
  return yield* Effect.as(put(manager, build), build)
})

const ERASES = "All of its data is erased."

export const uninstall = Effect.fnUntraced(function* (bundleId: string) {
  const remove = yield* wayTo(yield* managerInUse, "uninstall")
  yield* mayChange(bundleId, "uninstall", [ERASES])
  yield* remove(bundleId)
})

const MAY_BE_GONE = "Clearing an app installs it again, so it may now be missing: install its build."

export const clearState = Effect.fnUntraced(function* (bundleId: string, given: string | undefined) {
  const manager = yield* managerInUse
  const path = yield* pathToClear(manager, bundleId, given)
  const build = path === undefined ? undefined : yield* buildOf(manager, path, bundleId)
  yield* mayChange(bundleId, "reset", [ERASES], build)
  const before = yield* writesSoFar
  const clearing =
    build === undefined
      ? (manager.clear?.(bundleId) ?? Effect.void)
      : Effect.zipRight((yield* wayTo(manager, "uninstall"))(bundleId), put(manager, build))
  yield* Effect.catchAll(clearing, (error) =>
    Effect.flatMap(writesSoFar, (writes) =>
      Effect.fail(writes === before ? error : withDetails(error, {}, `${error.message} ${MAY_BE_GONE}`))
    )
  )
})

/** WebDriverAgent resets whichever app is in front, and iOS may quit that app each time. */
const resetInFront = Effect.fnUntraced(function* (bundleId: string, resource: number) {
  yield* Effect.zipRight(activateApp(bundleId), requireInFront(bundleId))
  yield* write(routes.resetPermission, { body: { resource }, opens: "", subject: { app: bundleId } })
})

export const setPermissions = Effect.fnUntraced(function* (bundleId: string, changes: ReadonlyArray<PermissionChange>) {
  const manager = yield* managerInUse
  yield* Effect.forEach(changes, (change) => requirePermits(manager, change))
  const details = changes.map(({ permission, setting }) => `${permission}: ${setting}`)
  yield* mayChange(bundleId, "change the permissions of", details)
  for (const change of changes) {
    const own = manager.permit?.(change)
    if (own !== undefined) yield* own(bundleId)
    else yield* Effect.forEach(resourcesFor(change), (resource) => resetInFront(bundleId, resource))
  }
})

/** The keychain is no one app's, and only simulators can have it cleared. An owner who lists test apps is not asked. */
export const clearKeychain = Effect.gen(function* () {
  const clear = yield* wayTo(yield* managerInUse, "clear_keychain")
  const { test_apps: testApps = [] } = yield* Policy
  if (testApps.length === 0) yield* ask("keychain", "clear the", ["Every app loses the passwords that it has saved."])
  yield* clear
})

export const addMedia = Effect.fnUntraced(function* (given: string) {
  const add = yield* wayTo(yield* managerInUse, "add_media")
  const path = resolve(expandHome(given, (yield* Settings).env))
  if (!(yield* anywhere.stat(path))?.isFile()) return yield* new InvalidArgument(`There is no file ${path}.`)
  yield* add(path)
})
