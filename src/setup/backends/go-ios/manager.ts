// The app under test, through go-ios. It has no command that erases an app's data, grants a permission or shows a past log.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { basename, join } from "node:path"
import { struct, Texts } from "../../../core/shapes.ts"
import { onDisk } from "../../disk.ts"
import { type AppManager, changeBy, commandFailed, CRASH_FILE, secondsLeft } from "../manager.ts"
import { askIos, commandFor, type Ios, runIos } from "./program.ts"

const Listing = struct(() => ({ files: Schema.NullOr(Texts) }))

/** go-ios gives no file's time. A report's name has the phone's local time, which can be this far behind UTC. */
const WIDEST_ZONE_MILLIS = 12 * 3_600_000

const timeIn = (name: string): number =>
  Date.parse(name.replace(/^.*(\d{4}-\d\d-\d\d)-(\d\d)(\d\d)(\d\d)(\.\d+)?\.ips$/, "$1T$2:$3:$4Z"))

/** go-ios takes a pattern, and matches it against each file's own name, whatever its folder. */
const patternFor = (name: string): string => basename(name).replace(/[\\*?[]/g, "\\$&")

const inTime = <A>(run: (seconds: number) => Ios<A>) => Effect.mapError(Effect.flatMap(secondsLeft, run), commandFailed)

export const managerFor = (udid: string): AppManager => {
  const change = (app: string, command: string, subject: string) =>
    changeBy(`ios ${command}`, app, (seconds) => runIos(commandFor(udid, command, subject), seconds))
  return {
    kind: "An iPhone on Linux",
    platform: "iPhoneOS",
    install: ({ path, bundleId }) => change(bundleId, "install", `--path=${path}`),
    uninstall: (bundleId) =>
      bundleId.startsWith("-")
        ? commandFailed({ message: `go-ios would take ${bundleId} for an option.` })
        : change(bundleId, "uninstall", bundleId),
    crashReports: Effect.fnUntraced(function* (_, since) {
      const { files } = yield* inTime((seconds) => askIos(Listing, commandFor(udid, "crash", "ls", "*.ips"), seconds))
      const folder = yield* onDisk("make a folder", (fs) => fs.makeTempDirectoryScoped({ prefix: "iphone-use-" }))
      return (files ?? [])
        .filter((name) => CRASH_FILE.test(name) && !(timeIn(name) < since - WIDEST_ZONE_MILLIS))
        .toSorted((a, b) => timeIn(b) - timeIn(a))
        .map((name) =>
          Effect.zipRight(
            inTime((seconds) => runIos(commandFor(udid, "crash", "cp", patternFor(name), folder), seconds)),
            onDisk("read a crash report", (fs) => fs.readFileString(join(folder, basename(name))))
          )
        )
    })
  }
}
