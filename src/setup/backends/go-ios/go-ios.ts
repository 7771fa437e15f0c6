// A real phone on a computer without Xcode. A Mac has put the runner on it, and go-ios launches that.
import * as Effect from "effect/Effect"
import { loggedOr } from "../../../core/log.ts"
import { locate } from "../../../core/processes.ts"
import { Settings } from "../../../core/settings.ts"
import type { ConfigFields } from "../../../store/config-file.ts"
import { RUNNER_SUFFIX } from "../../../store/formats.ts"
import type { Guide } from "../../choices.ts"
import { setupFailed } from "../../context.ts"
import type { Device } from "../../results.ts"
import { isOwnBundleId, type RunnerConfig } from "../../runner-config.ts"
import type { PhoneTraits, Prebuilt, Runner } from "../backend.ts"
import * as Xcode from "../xcode.ts"
import { ADVICE, explained, PROGRAMS } from "./advice.ts"
import { hasImage, isMounted, provideImage } from "./image.ts"
import { invocation, launcher, tunnelFor } from "./launch.ts"
import { listApps, listPhones, runnersOn } from "./phones.ts"

const missing = Effect.map(Settings, ({ env }) =>
  Object.entries(PROGRAMS).flatMap(([name, advice]) => (locate(name, env) === null ? advice : []))
)

/** Chooses among the runners on the phone: the one that was named, or else the one that set-up built. */
const adapt = Effect.fnUntraced(function* ({ team_id: _team, open_to_network: _open, ...proposed }: RunnerConfig) {
  const choices = yield* Effect.mapError(runnersOn(proposed.udid), (failure) => explained(failure))
  const named = proposed.bundle_id
  const [id, second] = choices.filter((each) =>
    named === undefined ? isOwnBundleId(each) : [each, `${each}${RUNNER_SUFFIX}`].includes(named)
  )
  if (id !== undefined && second === undefined) return { ...proposed, bundle_id: id, go_ios: true }
  const problem =
    second === undefined
      ? `The phone has no runner ${named ?? "that is known to be from `iphone-use setup`"}.`
      : "The phone has more than one runner."
  const choosing = choices.length === 0 ? [] : ["To use one that it has: `iphone-use setup --bundle-id ID`."]
  return yield* setupFailed(problem, [...choosing, ...(second === undefined ? [ADVICE.runner] : [])], { choices })
})

const OPEN_STREAM = "Any other build of WebDriverAgent shows the screen to everyone on the phone's network."

/** The stream's binding is an edit to the runner's source, which cannot be seen from here. Only a bundle id hints at it. */
const vouch = Effect.fnUntraced(function* (config: RunnerConfig, previous: RunnerConfig | undefined, guide?: Guide) {
  const { bundle_id: id = "", udid } = config
  if (isOwnBundleId(id) || (previous?.udid === udid && previous.bundle_id === id)) return
  const question = `Was ${id} built by \`iphone-use setup\`? ${OPEN_STREAM}`
  if (guide !== undefined && (yield* guide.ask(question, ["No, or I do not know", "Yes"])) === 1) return
  yield* setupFailed(`${id} may not have been built by \`iphone-use setup\`. ${OPEN_STREAM}`, [
    `If it was, the owner can say so by running \`iphone-use setup --bundle-id ${id}\` in a terminal.`,
    ADVICE.runner
  ])
})

const inspect = Effect.fnUntraced(function* (phone: Device | undefined, config: RunnerConfig | undefined) {
  const go_ios = (yield* missing).length === 0
  if (phone?.pairing_state !== "paired") return { checks: { go_ios, runner_installed: false, developer_image: false }, steps: [] }
  const [runners, mounted] = yield* Effect.all(
    [
      loggedOr("list the runners", [])(runnersOn(phone.udid)),
      loggedOr("ask for the developer image", false)(isMounted(phone.udid))
    ],
    { concurrency: 2 }
  )
  const runner_installed = runners.some((id) => id === (config?.bundle_id ?? id))
  const kept = config !== undefined && hasImage(config)
  const steps = [
    ...(tunnelFor(phone.ios_version) === "root" ? [ADVICE.update] : []),
    ...(runner_installed ? [] : [ADVICE.runner]),
    ...(mounted || kept ? [] : [ADVICE.image])
  ]
  return { checks: { go_ios, runner_installed, developer_image: mounted || kept }, steps }
})

const prebuilt: Prebuilt = { missing, vouch, provideImage, inspect, launcher }

/** The cable, the forwarder and the phone's ports are as they are on a Mac. */
export const runner: Runner = {
  ...Xcode.runner,
  signed: false,
  prebuilt,
  listPhones,
  offer: (phones) =>
    phones.length > 0
      ? Effect.succeed(phones)
      : setupFailed("No iPhone is attached.", ["Connect an iPhone by cable, unlock it and tap Trust."]),
  adapt,
  invocation,
  profileExpired: Effect.succeed(false),
  listApps
}

export const traits = (phone: ConfigFields): PhoneTraits => {
  const { udid } = phone
  return {
    ...Xcode.traits(phone),
    // go-ios knows only a code such as iPhone15,4.
    learnModel: Effect.void,
    appManager: udid === undefined ? undefined : Effect.promise(async () => (await import("./manager.ts")).managerFor(udid))
  }
}
