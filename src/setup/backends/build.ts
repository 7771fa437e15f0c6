// Reads what a build says of itself.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { basename, extname, join, resolve } from "node:path"
import { BundleId } from "../../core/arguments.ts"
import { InvalidArgument } from "../../core/errors.ts"
import { Processes } from "../../core/processes.ts"
import { List, maybe, maybeTexts, struct, Text } from "../../core/shapes.ts"
import { anywhere } from "../../store/disk.ts"
import { onDisk } from "../disk.ts"
import type { Build } from "./manager.ts"

const Info = struct(() => ({
  CFBundleIdentifier: BundleId,
  ...maybeTexts("CFBundleDisplayName", "CFBundleName", "CFBundleShortVersionString", "CFBundleExecutable"),
  CFBundleSupportedPlatforms: maybe(List(Text))
}))

const parseInfo = (bytes: Buffer) =>
  Effect.tryPromise(async (): Promise<unknown> => {
    const { parse, parseBinary } = await import("plist")
    return bytes.subarray(0, 6).toString() === "bplist" ? parseBinary(bytes) : parse(bytes.toString())
  }).pipe(
    Effect.flatMap(Schema.decodeUnknown(Info)),
    Effect.mapError(() => ({ message: "Its Info.plist gives no bundle id." }))
  )

/** `unzip` takes every name for a pattern. */
const literally = (name: string): string => name.replace(/[*?[]/g, "[$&]")

/** An archive also holds the Info.plist of each framework and extension. */
const infoInArchive = Effect.fnUntraced(function* (path: string) {
  const entries = (yield* Processes.run(["unzip", "-Z1", literally(path)])).split("\n")
  const [entry, second] = entries.filter((each) => /^Payload\/[^/]+\.app\/Info\.plist$/.test(each))
  if (entry === undefined || second !== undefined) return yield* Effect.fail({ message: "It does not hold exactly one app." })
  const folder = yield* onDisk("make a folder", (fs) => fs.makeTempDirectoryScoped({ prefix: "iphone-use-" }))
  // The listing garbles a name outside ASCII, so a pattern is used in its place.
  yield* Processes.run([
    "unzip",
    "-q",
    "-j",
    "-n",
    literally(path),
    "Payload/*.app/Info.plist",
    "-x",
    "Payload/*/*/*",
    "-d",
    folder
  ])
  return yield* anywhere.readBytes(join(folder, "Info.plist"))
}, Effect.scoped)

export const readBuild = Effect.fnUntraced(
  function* (given: string) {
    const path = resolve(given)
    const [stats, ending] = [yield* anywhere.stat(path), extname(path).toLowerCase()]
    if (stats === undefined) return yield* Effect.fail({ message: "There is no such file." })
    if (ending !== (stats.isFile() ? ".ipa" : ".app"))
      return yield* Effect.fail({ message: "A build is an .app folder or an .ipa file." })
    const bytes = yield* stats.isFile() ? infoInArchive(path) : anywhere.readBytes(join(path, "Info.plist"))
    if (bytes === undefined) return yield* Effect.fail({ message: "It has no Info.plist." })
    const info = yield* parseInfo(bytes)
    const { size, mtimeMs } = (stats.isFile() ? stats : yield* anywhere.stat(join(path, info.CFBundleExecutable ?? ""))) ?? stats
    return {
      path,
      bundleId: info.CFBundleIdentifier,
      name: info.CFBundleDisplayName || info.CFBundleName || basename(path, extname(path)),
      version: info.CFBundleShortVersionString,
      platform: (["iPhoneOS", "iPhoneSimulator"] as const).find((each) => info.CFBundleSupportedPlatforms?.includes(each)),
      fingerprint: `${size} ${mtimeMs}`
    } satisfies Build
  },
  (reading, given) =>
    Effect.mapError(reading, ({ message }) => new InvalidArgument(`${resolve(given)} cannot be installed. ${message}`))
)
