// WebDriverAgent's source: the pinned checkout, and the edited copy that is built.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { basename, join } from "node:path"
import type { SetupFailed } from "../../core/errors.ts"
import { loggedOr } from "../../core/log.ts"
import { Processes } from "../../core/processes.ts"
import { attempt } from "../../store/disk.ts"
import { PATHS } from "../../store/files.ts"
import { Store } from "../../store/store.ts"
import { runSetup, type Setup, setupFailed } from "../context.ts"
import { LOOPBACK, type RunnerConfig } from "../runner-config.ts"
import { type Log, runLogged } from "./log.ts"

export const WDA_VERSION = "16.14.0"
export const WDA_COMMIT = "d17782422d55ff1e5e0ceb74eb1fd509cc0c35b6"
const WDA_ORIGIN = "https://github.com/appium/WebDriverAgent.git"

export const PROJECT = "WebDriverAgent.xcodeproj"

const gitSays = (directory: string, ...words: ReadonlyArray<string>): Setup<string> =>
  Effect.mapBoth(Processes.run(["git", "-C", directory, ...words], 8), {
    onSuccess: (said) => said.trim(),
    onFailure: ({ message }) => setupFailed(`${directory} cannot be checked: ${message}`, [runSetup("fetch")])
  })

const requireUnmodified = Effect.fnUntraced(function* (directory: string) {
  if ((yield* gitSays(directory, "status", "--porcelain", "--untracked-files=no")) === "") return
  yield* setupFailed(`The source in ${directory} has been modified.`, ["Move your changes out of it, or move the folder away."])
})

/** Only the pinned commit, unmodified, is ever built and put on a phone. */
export const requireSource = Effect.fnUntraced(function* (directory: string) {
  if (!existsSync(join(directory, PROJECT, "project.pbxproj"))) {
    return yield* setupFailed(`WebDriverAgent's source is not in ${directory}.`, [runSetup("fetch")])
  }
  if ((yield* gitSays(directory, "rev-parse", "HEAD")) !== WDA_COMMIT) {
    return yield* setupFailed(`The source in ${directory} is not WebDriverAgent ${WDA_VERSION} (${WDA_COMMIT}).`, [
      runSetup("fetch")
    ])
  }
  yield* requireUnmodified(directory)
})

/** Fetches the pinned commit, going on from wherever an earlier fetch was cut off. */
export const fetchSource = Effect.fnUntraced(function* (directory: string, log: Log) {
  const git = (...words: ReadonlyArray<string>): Setup<void> =>
    runLogged({ command: ["git", ...words], directory, env: { GIT_TERMINAL_PROMPT: "0" } }, log)
  yield* attempt(`create ${directory}`, () => mkdirSync(directory, { recursive: true, mode: 0o700 }))
  if (!existsSync(join(directory, ".git", "HEAD"))) yield* git("init")
  const origin = yield* gitSays(directory, "config", "--get", "remote.origin.url").pipe(loggedOr("read the origin", ""))
  if (origin === "") yield* git("remote", "add", "origin", WDA_ORIGIN)
  else if (origin !== WDA_ORIGIN) {
    return yield* setupFailed(`${directory} is a checkout with a different origin.`, ["Move that folder away, and fetch again."])
  }
  yield* requireUnmodified(directory)
  if (yield* Effect.isSuccess(requireSource(directory))) return
  yield* git("fetch", "--depth", "1", "origin", WDA_COMMIT)
  yield* git("checkout", "--detach", "FETCH_HEAD")
  yield* requireSource(directory)
})

export const WAY_OUT =
  "To do without the binding, the owner can run `iphone-use setup --open-to-network` in a terminal. Anyone on the phone's network could then watch and drive it."

export const WEB_SERVER_FILE = join("WebDriverAgentLib", "Routing", "FBWebServer.m")

/**
 * Lines that keep the runner off the phone's network. The first binds the screen stream, which `USE_IP` does not cover. The second
 * binds HTTP when the runner is launched without `USE_IP`, as it is from its icon or by another tool.
 */
export const LOOPBACK_EDITS = [
  {
    before: "self.screenshotsBroadcaster.delegate = self.mjpegServer;",
    insert: `self.screenshotsBroadcaster.interface = @"${LOOPBACK}";`
  },
  { before: "if (bindingIP != nil) {", insert: `bindingIP = bindingIP ?: @"${LOOPBACK}";` }
] as const

export const bindToLoopback = (original: string): Either.Either<string, SetupFailed> => {
  let code = original
  for (const { before, insert } of LOOPBACK_EDITS) {
    const parts = code.split(before)
    if (parts.length !== 2) {
      const problem = `An edit that keeps the runner and its MJPEG screen stream off the network fits ${WEB_SERVER_FILE} in ${parts.length - 1} places instead of one`
      return Either.left(setupFailed(`${problem}, so nothing was built.`, ["Report this as a fault in iphone-use.", WAY_OUT]))
    }
    code = parts.join(`${insert}\n  ${before}`)
  }
  return Either.right(code)
}

/** Makes the copy that is edited and built, so that the pinned checkout stays clean. */
export const prepareBuildCopy = Effect.fnUntraced(function* (config: RunnerConfig) {
  const copy = (yield* Store).path(PATHS.buildCopy)
  yield* attempt(`copy the source to ${copy}`, () => {
    rmSync(copy, { recursive: true, force: true })
    const filter = (path: string): boolean => path === config.source_dir || ![".git", "node_modules"].includes(basename(path))
    // Links are followed, or the edit could reach through one into the checkout. `FileSystem.copy` cannot do that.
    cpSync(config.source_dir, copy, { recursive: true, dereference: true, preserveTimestamps: true, filter })
  })
  if (config.open_to_network === true) return
  const path = join(copy, WEB_SERVER_FILE)
  const edited = yield* bindToLoopback(yield* attempt(`read ${path}`, () => (existsSync(path) ? readFileSync(path, "utf8") : "")))
  yield* attempt(`write ${path}`, () => writeFileSync(path, edited))
})
