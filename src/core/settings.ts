import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { existsSync } from "node:fs"
import { homedir } from "node:os"
import { join, resolve } from "node:path"
import { InvalidConfiguration } from "./errors.ts"

export type Environment = Readonly<Record<string, string | undefined>>

/** Which phone to use, and where its state is kept. */
export interface Options {
  readonly stateDir?: string | undefined
  /** WebDriverAgent's address. It must be `http` on loopback. */
  readonly url?: string | undefined
  /** One of several phones. Each name has its own state, port and lock. */
  readonly device?: string | undefined
  /** Stands in for `process.env`. */
  readonly env?: Environment | undefined
}

export interface SettingsValues {
  /** The state directory of the unnamed phone, which also holds the others'. */
  readonly root: string
  /** The state directory of this phone. */
  readonly stateDir: string
  readonly device: string | undefined
  /** Set when `--device` was given a udid. Calls fail if `config.json` is later changed to another phone. */
  readonly udid?: string | undefined
  /** Set when an option or `WDA_URL` names the address. Otherwise `config.json` does, at each call. */
  readonly url: string | undefined
  readonly virtual: boolean
  readonly format: "outline" | "nodes"
  /** Whether MCP's results have every field, as the CLI's and the library's always do. */
  readonly fullResults: boolean
  readonly originalImages: boolean
  readonly budgetSeconds: number
  readonly typingFrequency: number
  /** A fixed pause after an action, on top of waiting for the screen to stop. */
  readonly pauseSeconds: number
  /** How long a reservation lasts without a call. */
  readonly reservationSeconds: number
  readonly env: Environment
}

export class Settings extends Context.Tag("iphone-use/Settings")<Settings, SettingsValues>() {}

export const DEVICES_DIRECTORY = "devices"

export const stateDirOf = (root: string, device: string | undefined): string =>
  device === undefined ? root : join(root, DEVICES_DIRECTORY, device)

// Matched on the text as given: the URL parser would read `127.1` and `2130706433` as loopback too.
const LOOPBACK_URL = /^http:\/\/(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?\/?$/i
// In a function, since making a pattern of Unicode classes would cost every start half a millisecond.
const isDeviceName = (name: string): boolean => /^[\p{L}\p{N}][\p{L}\p{N} _.'’()-]{0,63}$/u.test(name)

export const NOT_ON_WINDOWS =
  "iphone-use does not support Windows. Run it on a Mac or on Linux. An agent on Windows can use the phones of such a computer through `iphone-use serve`."

const NOT_LOOPBACK =
  "The WebDriverAgent URL must be http on loopback (127.0.0.1, localhost or [::1]), with a port and nothing after it. Forward a remote phone to a local port first."

export const checkUrl = (url: string): Effect.Effect<string, InvalidConfiguration> =>
  LOOPBACK_URL.test(url) && URL.canParse(url)
    ? Effect.succeed(new URL(url).origin)
    : Effect.fail(new InvalidConfiguration(NOT_LOOPBACK))

export const homeOf = (env: Environment): string => env.HOME || homedir()

/** Only a shell expands a tilde, and hosts' settings, JSON files and tools' arguments pass through none. */
export const expandHome = (path: string, env: Environment): string => path.replace(/^~(?=\/|$)/, () => homeOf(env))

const defaultRoot = (env: Environment): string => {
  const share = join(homeOf(env), ".local", "share")
  const current = join(share, "iphone-use")
  const older = join(share, "iphone-use-wda")
  return !existsSync(current) && existsSync(join(older, "config.json")) ? older : current
}

/** The `iphone-use` command to suggest in advice, with the options that select this phone. */
export const commandFor = ({ root, device, env }: SettingsValues, words: string): string => {
  const quoted = (word: string): string => (/^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)
  const options = [
    ...(device === undefined ? [] : ["--device", device]),
    ...(root === defaultRoot(env) ? [] : ["--state-dir", root])
  ]
  return ["iphone-use", words, ...options.map(quoted)].join(" ")
}

/** The command with which the owner answers about this phone at a terminal. */
export const approveCommand = (settings: SettingsValues): string =>
  commandFor(settings, settings.virtual ? "approve --virtual" : "approve")

/** Parses a numeric environment variable. A missing or bad value gives `fallback`. */
export const tuning = (text: string | undefined, min: number, max: number, fallback: number): number => {
  const value = text?.trim() ? Number(text) : Number.NaN
  return value >= min && value <= max ? value : fallback
}

/** Works out the settings without creating anything. */
export const resolveSettings = (
  options: Options & { readonly virtual?: boolean | undefined }
): Effect.Effect<SettingsValues, InvalidConfiguration> =>
  Effect.gen(function* () {
    if (process.platform === "win32") return yield* new InvalidConfiguration(NOT_ON_WINDOWS)
    const { device, env = process.env, virtual = false } = options
    if (device !== undefined && !isDeviceName(device)) {
      return yield* new InvalidConfiguration("A device name is up to 64 letters, digits, spaces, dots, hyphens and underscores.")
    }
    const chosen = options.stateDir || env.IPHONE_USE_STATE_DIR || env.WDA_STATE_DIR || defaultRoot(env)
    const root = resolve(expandHome(chosen, env))
    // A named phone ignores `WDA_URL`, which may point at another phone.
    const url = options.url ?? (device === undefined ? env.WDA_URL || undefined : undefined)
    return {
      root,
      stateDir: virtual ? join(root, "virtual") : stateDirOf(root, device),
      device,
      url: url === undefined ? undefined : yield* checkUrl(url),
      virtual,
      format: env.IPHONE_USE_FORMAT === "nodes" ? "nodes" : "outline",
      fullResults: env.IPHONE_USE_RESULTS === "full",
      originalImages: env.WDA_IMAGE === "original",
      budgetSeconds: tuning(env.WDA_CALL_BUDGET_SECONDS, 5, 240, 50),
      typingFrequency: Math.round(tuning(env.WDA_TYPING_FREQUENCY, 5, 120, 60)),
      pauseSeconds: Math.min(0.5, tuning(env.WDA_SETTLE_SECONDS, 0, 2, 0)),
      reservationSeconds: tuning(env.IPHONE_USE_RESERVATION_SECONDS, 1, 86_400, 300),
      env
    }
  })
