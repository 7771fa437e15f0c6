// The app under test on a simulator.
import * as Effect from "effect/Effect"
import { basename, join } from "node:path"
import type { Permission, PermissionChange } from "../../core/permissions.ts"
import { Processes } from "../../core/processes.ts"
import { homeOf, Settings } from "../../core/settings.ts"
import { folderAt } from "../../store/disk.ts"
import { onDisk } from "../disk.ts"
import { type AppManager, changeBy, commandFailed, secondsLeft } from "./manager.ts"

/** The services that `simctl privacy` lists in its help. */
const SERVICES: Partial<Record<Permission, string>> = {
  all: "all",
  calendar: "calendar",
  contacts: "contacts",
  location: "location",
  medialibrary: "media-library",
  microphone: "microphone",
  motion: "motion",
  photos: "photos",
  reminders: "reminders",
  siri: "siri"
}

const VERBS = { allow: "grant", inuse: "grant", deny: "revoke", unset: "reset" }

const serviceFor = ({ permission, setting }: PermissionChange): string | undefined =>
  permission === "location" && setting === "allow" ? "location-always" : SERVICES[permission]

export const managerFor = (udid: string): AppManager => {
  const change = (app: string | undefined, command: string, ...words: ReadonlyArray<string>) =>
    changeBy(`simctl ${command}`, app, (seconds) => Processes.run(["xcrun", "simctl", command, udid, ...words], seconds))
  const ask = (command: string, ...words: ReadonlyArray<string>) =>
    Effect.flatMap(secondsLeft, (seconds) => Processes.run(["xcrun", "simctl", command, udid, ...words], seconds)).pipe(
      Effect.mapError(commandFailed)
    )
  const bundleOf = (bundleId: string) => Effect.map(ask("get_app_container", bundleId, "app"), (path) => path.trim())
  return {
    kind: "A simulator",
    platform: "iPhoneSimulator",
    install: ({ path, bundleId }) => change(bundleId, "install", path),
    uninstall: (bundleId) => change(bundleId, "uninstall", bundleId),
    // Deleting its files would leave the preferences that the system has cached, so it is installed again from a copy.
    clear: Effect.fnUntraced(function* (bundleId) {
      const bundle = yield* bundleOf(bundleId)
      const copy = yield* onDisk(`copy ${bundle}`, (fs) =>
        fs.makeTempDirectoryScoped({ prefix: "iphone-use-" }).pipe(
          Effect.map((folder) => join(folder, basename(bundle))),
          Effect.tap((path) => fs.copy(bundle, path))
        )
      )
      yield* change(bundleId, "privacy", "reset", "all", bundleId)
      yield* change(bundleId, "uninstall", bundleId)
      yield* change(bundleId, "install", copy)
    }, Effect.scoped),
    permit: (wanted) => {
      const service = serviceFor(wanted)
      return service === undefined ? undefined : (app) => change(app, "privacy", VERBS[wanted.setting], service, app)
    },
    log: Effect.fnUntraced(function* (bundleId, seconds) {
      // Two apps can give their programs one name, and no two share a container.
      const container = `/${(yield* bundleOf(bundleId)).split("/").slice(-2).join("/")}/`
      const only = `processImagePath CONTAINS ${JSON.stringify(container)}`
      const text = yield* ask(
        "spawn",
        "log",
        "show",
        "--style",
        "compact",
        "--info",
        "--last",
        `${Math.ceil(seconds)}`,
        "--predicate",
        only
      )
      return text.split("\n").filter((line) => line.trim() !== "" && !/^(Timestamp |Filtering the log|Skipping )/.test(line))
    }),
    // The Mac keeps the reports of all its simulators in one folder. Each names its simulator in its process's path or coalition.
    crashReports: Effect.fnUntraced(function* (_, since) {
      const folder = folderAt(join(homeOf((yield* Settings).env), "Library/Logs/DiagnosticReports"))
      const names = (yield* folder.list("")).filter((name) => name.endsWith(".ips"))
      const dated = yield* Effect.forEach(names, (name) =>
        Effect.map(folder.stat(name), (it) => ({ name, at: it?.mtimeMs ?? 0 }))
      )
      return dated
        .filter(({ at }) => at >= since)
        .toSorted((a, b) => b.at - a.at)
        .map(({ name }) => Effect.map(folder.readBytes(name), (bytes) => (bytes?.includes(udid) ? bytes.toString() : "")))
    }),
    locate: (place) => change(undefined, "location", ...(place ? ["set", `${place.latitude},${place.longitude}`] : ["clear"])),
    appearance: {
      get: Effect.map(ask("ui", "appearance"), (name) => name.trim()),
      set: (name) => change(undefined, "ui", "appearance", name)
    },
    clearKeychain: change(undefined, "keychain", "reset"),
    addMedia: (path) => change(undefined, "addmedia", path)
  }
}
