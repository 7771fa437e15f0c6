import * as Command from "@effect/cli/Command"
import * as Effect from "effect/Effect"
import type { ToolError } from "../../core/errors.ts"
import { withDetails } from "../../core/failure.ts"
import { shellLine } from "../../hosts/install.ts"
import { layerFor } from "../../runtime/iphone.ts"
import { stop } from "../../setup/actions.ts"
import type { Guide } from "../../setup/choices.ts"
import { setupFailed } from "../../setup/context.ts"
import { type Prepared, prepareRunner } from "../../setup/guided.ts"
import { RESTART_ELSEWHERE } from "../../setup/health.ts"
import { IPhone } from "../../tools/iphone.ts"
import { type Ready, ready } from "../../tools/setup/ready.ts"
import { reportFailure } from "../advice.ts"
import { ask } from "../ask.ts"
import { flagOption, integerOption, jsonOption, phoneOptions, textOption } from "../options.ts"
import { subcommand } from "../subcommand.ts"
import { print, printable, printError } from "../terminal.ts"

const options = {
  udid: textOption("udid", "UDID", "The device, by udid or by its own name."),
  simulator: flagOption("simulator", "Use an iOS Simulator."),
  team: textOption("team", "ID", "The signing team."),
  bundleId: textOption("bundle-id", "ID", "The runner's bundle id. Default: one made from the team's id."),
  sourceDir: textOption("source-dir", "DIR", "A clean checkout of the pinned WebDriverAgent, in place of fetching one."),
  developerImage: textOption("developer-image", "PATH", "On Linux: Apple's developer image, in place of downloading one."),
  port: integerOption("port", "The port on this computer. Default: a free one from 18100 up."),
  rebuild: flagOption("rebuild", "Build again, even if the build looks good."),
  restart: flagOption("restart", "Stop the runner and start it again, as when it hangs."),
  stop: flagOption("stop", "Stop the runner, and do nothing else."),
  open: flagOption("open-to-network", "Do not bind the runner to the phone's loopback. Only a person at a terminal can."),
  close: flagOption("loopback-only", "Undo --open-to-network."),
  phone: phoneOptions,
  json: jsonOption
}
type Given = Command.Command.ParseConfig<typeof options>

const atTerminal = (): boolean => process.stdin.isTTY && process.stderr.isTTY

const guide: Guide = {
  say: (line) => printError(printable(line)),
  ask: (question, answers) =>
    Effect.gen(function* () {
      if (!atTerminal()) return undefined
      yield* guide.say([question, ...answers.map((answer, at) => `  ${at + 1}. ${answer}`)].join("\n"))
      while (true) {
        const typed = yield* ask(`Type a number from 1 to ${answers.length}: `, process.stderr)
        if (typed === undefined) return undefined
        if (answers[Number(typed) - 1] !== undefined) return Number(typed) - 1
      }
    })
}

const CONSENT = "open"

const requireConsent: Effect.Effect<void, ToolError> = Effect.gen(function* () {
  if (!atTerminal()) {
    return yield* setupFailed("Only a person at a terminal can open the runner to the network.", [
      "Ask the owner to run this command."
    ])
  }
  yield* guide.say("Anyone on the phone's Wi-Fi will be able to watch and drive it while the runner runs.")
  if ((yield* ask(`Type "${CONSENT}" to accept that: `, process.stderr)) !== CONSENT) {
    return yield* setupFailed("Nothing was changed.", [])
  }
})

const RECOVERY_POLLS = 120

const proveReady: Effect.Effect<Ready["proof"], ToolError, IPhone> = Effect.gen(function* () {
  for (let poll = 0; poll < RECOVERY_POLLS; poll++) {
    const result = yield* ready({ screenshot: false })
    if (result.ready) return result.proof
    if (poll === 0) yield* guide.say("The runner is being restarted.")
    yield* Effect.sleep("1 second")
  }
  return yield* setupFailed("The runner has not come back from its restart.", ["Unlock the phone, and run this again."])
}).pipe(
  Effect.mapError((error) =>
    error._tag === "PhoneLocked" ? withDetails(error, { next_steps: ["Unlock it, and run this again."] }) : error
  )
)

const stopRunner = ({ json, restart }: Given): Effect.Effect<void, ToolError, IPhone> =>
  Effect.gen(function* () {
    if (restart) return yield* setupFailed("--stop and --restart do not go together.", ["Give one."])
    const stopped = yield* (yield* IPhone).provide(stop(undefined))
    yield* print(json ? JSON.stringify(stopped) : stopped.stopped_jobs.length > 0 ? "Stopped." : "Nothing of ours was running.")
  })

const prepare = (given: Given): Effect.Effect<Partial<Prepared>, ToolError, IPhone> =>
  Effect.gen(function* () {
    const phone = yield* IPhone
    if (phone.config.url !== undefined) {
      if (given.restart) {
        return yield* setupFailed(`The runner at ${phone.config.url} cannot be restarted from here.`, [RESTART_ELSEWHERE])
      }
      return yield* Effect.as(guide.say(`Using the runner at ${phone.config.url}, so there is nothing to build.`), { done: [] })
    }
    if (given.open && given.close)
      return yield* setupFailed("--open-to-network and --loopback-only are opposites.", ["Give one."])
    if (given.port !== undefined && (given.port < 1024 || given.port > 65_535)) {
      return yield* setupFailed("--port must be from 1024 to 65535.", [])
    }
    if (given.open) yield* requireConsent
    const openToNetwork = given.open || given.close ? given.open : undefined
    return yield* phone.provide(prepareRunner(guide, { ...given, openToNetwork }))
  })

/** A command to suggest, with the options that select this phone. */
const commandLine = (command: ReadonlyArray<string>, { device, url, stateDir, virtual }: Given["phone"]): string => {
  const named = Object.entries({ "--device": device, "--url": url, "--state-dir": stateDir })
  const words = named.flatMap(([option, value]) => (value === undefined ? [] : [option, value]))
  return shellLine(["iphone-use", ...command, ...words, ...(virtual ? ["--virtual"] : [])])
}

const setUp = (given: Given): Effect.Effect<void, ToolError, IPhone> =>
  Effect.gen(function* () {
    const prepared = yield* prepare(given)
    const proof = yield* proveReady
    if (given.json) return yield* print(JSON.stringify({ ok: true, ready: true, ...prepared, proof }))
    const { device } = given.phone
    const lines = [
      ...(prepared.note === undefined ? [] : [prepared.note]),
      ...(prepared.config?.open_to_network
        ? ["The runner is open to the network. To close it: iphone-use setup --loopback-only"]
        : []),
      `READY.${device === undefined ? "" : ` Choose this phone with --device ${JSON.stringify(device)}.`}`,
      `To give it to Claude Code: ${commandLine(["install", "claude"], given.phone)}`,
      "For another host, put codex or cursor in place of claude.",
      `To try what iphone-use assumes of this phone, in under two minutes: ${commandLine(["selftest"], given.phone)}`
    ]
    yield* print(lines.join("\n"))
  })

const ABOUT =
  "Finds the phone and starts the runner, which on a Mac it first fetches, builds and signs. Run again, it does only what is missing."

export default subcommand("setup", ABOUT, options, (given) =>
  Effect.provide(given.stop ? stopRunner(given) : setUp(given), layerFor(given.phone)).pipe(
    Effect.catchAll(reportFailure(given.json))
  )
)
