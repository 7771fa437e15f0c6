// What the phone in use can do for the app under test. It is known without changing anything, so before a flow's first step.
import * as Effect from "effect/Effect"
import { Unsupported } from "../../core/errors.ts"
import { loggedOr } from "../../core/log.ts"
import type { Need, Permission, PermissionChange } from "../../core/permissions.ts"
import { expandHome, Settings } from "../../core/settings.ts"
import { BUILDS } from "../../store/files.ts"
import { load } from "../../store/store.ts"
import { routes } from "../../wda/routes.ts"
import { read } from "../../wda/wda.ts"
import { RunnerBackend } from "./backend.ts"
import { readBuild } from "./build.ts"
import type { AppManager, Build } from "./manager.ts"

const NOT_SET_UP: AppManager = { kind: "A phone that was not set up here with `iphone-use setup`" }

export const managerInUse = Effect.gen(function* () {
  const { appManager } = yield* RunnerBackend.phoneInUse((yield* Settings).virtual ? undefined : yield* read(routes.status))
  return appManager === undefined ? NOT_SET_UP : yield* appManager
})

/** XCTest's `XCUIProtectedResource`. */
const RESOURCES: Partial<Record<Permission, number>> = {
  contacts: 1,
  calendar: 2,
  reminders: 3,
  photos: 4,
  microphone: 5,
  camera: 6,
  medialibrary: 7,
  homekit: 8,
  bluetooth: -0x40000000,
  location: -0x40000002,
  health: -0x40000003
}

/** What WebDriverAgent has to reset for a change. It can only unset, so for any other change there is nothing. */
export const resourcesFor = ({ permission, setting }: PermissionChange): ReadonlyArray<number> =>
  setting !== "unset" ? [] : permission === "all" ? Object.values(RESOURCES) : [RESOURCES[permission] ?? []].flat()

const TASKS = {
  install: ["install", "install an app"],
  uninstall: ["uninstall", "uninstall an app"],
  logs: ["log", "give an app's log"],
  crashes: ["crashReports", "give crash reports"],
  clear_keychain: ["clearKeychain", "have its keychain cleared"],
  add_media: ["addMedia", "be given photos or videos"]
} as const

const cannot = ({ kind }: AppManager, task: string): Unsupported => new Unsupported(`${kind} cannot ${task}.`)

type Task = keyof typeof TASKS

/** The manager's way to do something, or the error that says it has none. */
export const wayTo = <T extends Task>(
  manager: AppManager,
  task: T
): Effect.Effect<NonNullable<AppManager[(typeof TASKS)[T][0]]>, Unsupported> => {
  const member: (typeof TASKS)[T][0] = TASKS[task][0]
  const way = manager[member]
  return way === undefined ? Effect.fail(cannot(manager, TASKS[task][1])) : Effect.succeed(way)
}

export const requirePermits = (manager: AppManager, change: PermissionChange): Effect.Effect<void, Unsupported> =>
  manager.permit?.(change) !== undefined || resourcesFor(change).length > 0
    ? Effect.void
    : cannot(manager, `set ${change.permission} to ${change.setting}. Answer the app's own request for it instead`)

const BUILT_FOR = { iPhoneOS: "an iPhone", iPhoneSimulator: "a simulator" }

/** Reads a build, and fails unless this phone can run it. */
export const buildFor = Effect.fnUntraced(function* (manager: AppManager, path: string) {
  const build: Build = yield* readBuild(expandHome(path, (yield* Settings).env))
  if (manager.platform === undefined || build.platform === undefined || build.platform === manager.platform) return build
  return yield* cannot(manager, `run ${build.path}, which was built for ${BUILT_FOR[build.platform]}`)
})

/** The path to install from to erase an app's data, or `undefined` if the phone needs none. */
export const pathToClear = Effect.fnUntraced(function* (manager: AppManager, bundleId: string, given: string | undefined) {
  if (given === undefined && manager.clear !== undefined) return undefined
  yield* wayTo(manager, "install")
  const path = given ?? (yield* load(BUILDS))[bundleId]
  if (path !== undefined) return path
  const remedy = "Give its path, or install it first: `iphone-use run` does so with --app"
  return yield* cannot(manager, `erase the data of ${bundleId} without a build to install again. ${remedy}`)
})

const requireAble = (manager: AppManager, need: Need, installsFirst: boolean) => {
  if (need.to === "permit") return requirePermits(manager, need)
  if (need.to !== "clear_state" || installsFirst)
    return Effect.asVoid(wayTo(manager, need.to === "clear_state" ? "install" : need.to))
  return Effect.asVoid(pathToClear(manager, need.bundleId, need.path))
}

/**
 * Why the phone cannot do one of these, if it cannot. `earlier` is what the steps before them need, since one of those may
 * install the build that clearing takes. If the phone cannot be asked, the first step is left to report that.
 */
export const whyNot = Effect.fnUntraced(function* (needs: ReadonlyArray<Need>, earlier: ReadonlyArray<Need> = []) {
  const manager = needs.length === 0 ? undefined : yield* loggedOr("ask what kind of phone this is", undefined)(managerInUse)
  if (manager === undefined) return undefined
  const installsFirst = earlier.some((need) => "path" in need && need.path !== undefined)
  return yield* Effect.match(
    Effect.forEach(needs, (need) => requireAble(manager, need, installsFirst)),
    { onFailure: ({ message }): string | undefined => message, onSuccess: () => undefined }
  )
})
