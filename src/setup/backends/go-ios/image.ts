// Apple's developer image, which holds XCTest. It has to be mounted again whenever the phone has restarted.
import * as Effect from "effect/Effect"
import { existsSync } from "node:fs"
import { PATHS } from "../../../store/files.ts"
import { Store } from "../../../store/store.ts"
import type { Guide } from "../../choices.ts"
import { type Setup, setupFailed } from "../../context.ts"
import type { RunnerConfig } from "../../runner-config.ts"
import { ADVICE, explained } from "./advice.ts"
import { commandFor, runIos } from "./program.ts"

const MOUNT_SECONDS = 120
const DOWNLOAD_SECONDS = 600

/** go-ios gives the answer only in its log. */
export const isMounted = (udid: string): Setup<boolean> =>
  Effect.mapBoth(runIos(commandFor(udid, "image", "list")), {
    onSuccess: ({ log }) => log.some(({ signature }) => signature !== undefined),
    onFailure: (failure) => explained(failure)
  })

export const hasImage = ({ developer_image: path }: RunnerConfig): boolean => path !== undefined && existsSync(path)

/** Mounts the image that is on this computer, unless the phone has one. It never downloads. */
export const mountImage = Effect.fnUntraced(function* (config: RunnerConfig) {
  if (yield* isMounted(config.udid)) return
  if (!hasImage(config)) return yield* setupFailed("The phone has no developer image.", [ADVICE.image])
  yield* Effect.mapError(
    runIos(commandFor(config.udid, "image", "mount", `--path=${config.developer_image}`), MOUNT_SECONDS),
    (failure) => explained(failure, [ADVICE.otherImage])
  )
})

const DOWNLOAD =
  "The phone needs Apple's developer image. go-ios can download a copy from a third party: deviceboxhq.com, or before iOS 17, github.com/mspvirajpatel."

/** Gives the configuration an image, if the phone needs one. This is the only download, and only a person can agree to it. */
export const provideImage = Effect.fnUntraced(function* (config: RunnerConfig, guide: Guide) {
  if (hasImage(config) || (yield* isMounted(config.udid))) return config
  if ((yield* guide.ask(DOWNLOAD, ["Do not download it", "Download it"])) !== 1) {
    return yield* setupFailed("The phone has no developer image, and none was downloaded.", [ADVICE.image])
  }
  yield* guide.say("Downloading the developer image, and mounting it.")
  const folder = (yield* Store).path(PATHS.developerImages)
  const { log } = yield* Effect.mapError(
    runIos(commandFor(config.udid, "image", "auto", `--basedir=${folder}`), DOWNLOAD_SECONDS),
    (failure) => explained(failure, ["Check the network, and run this again.", ADVICE.otherImage])
  )
  return { ...config, developer_image: log.findLast(({ image }) => image !== undefined)?.image }
})
