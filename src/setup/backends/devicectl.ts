// The app under test on an iPhone. `devicectl` has no command that erases an app's data, grants a permission or shows a past log.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { join } from "node:path"
import { List, maybe, struct, Text } from "../../core/shapes.ts"
import { onDisk } from "../disk.ts"
import { runDevicectl } from "./devices.ts"
import { type AppManager, changeBy, commandFailed, CRASH_FILE, secondsLeft } from "./manager.ts"

const Listing = struct(() => ({
  result: Schema.Struct({
    files: List(Schema.Struct({ relativePath: Text, metadata: maybe(Schema.Struct({ lastModDate: maybe(Text) })) }))
  })
}))

export const managerFor = (udid: string): AppManager => {
  const change = (app: string, command: string, subject: string) =>
    changeBy(`devicectl ${command}`, app, (seconds) =>
      runDevicectl(["device", command, "app", "--device", udid, subject], seconds)
    )
  const inCrashLogs = (command: ReadonlyArray<string>, ...words: ReadonlyArray<string>) =>
    Effect.flatMap(secondsLeft, (seconds) =>
      runDevicectl(["device", ...command, "--device", udid, "--domain-type", "systemCrashLogs", ...words], seconds)
    ).pipe(Effect.mapError(commandFailed))
  return {
    kind: "An iPhone",
    platform: "iPhoneOS",
    install: ({ path, bundleId }) => change(bundleId, "install", path),
    uninstall: (bundleId) => change(bundleId, "uninstall", bundleId),
    crashReports: Effect.fnUntraced(function* (_, since) {
      const { result } = yield* Effect.mapError(
        Schema.decode(Schema.parseJson(Listing))(yield* inCrashLogs(["info", "files"])),
        () => commandFailed({ message: "devicectl gave no list of crash reports." })
      )
      const folder = yield* onDisk("make a folder", (fs) => fs.makeTempDirectoryScoped({ prefix: "iphone-use-" }))
      return result.files
        .map(({ relativePath, metadata }) => ({ relativePath, at: Date.parse(metadata?.lastModDate ?? "") || since }))
        .filter(({ relativePath, at }) => CRASH_FILE.test(relativePath) && at >= since)
        .toSorted((a, b) => b.at - a.at)
        .map(({ relativePath }, nth) => {
          const copy = join(folder, `${nth}.ips`)
          return Effect.zipRight(
            inCrashLogs(["copy", "from"], "--source", relativePath, "--destination", copy),
            onDisk("read a crash report", (fs) => fs.readFileString(copy))
          )
        })
    })
  }
}
