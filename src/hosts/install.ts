import * as Effect from "effect/Effect"
import { existsSync, readdirSync, realpathSync } from "node:fs"
import { join } from "node:path"
import { Settings, type SettingsValues } from "../core/settings.ts"
import { launcherPath, packagePath } from "../core/package.ts"
import { attempt, InstallFailed, keepCopy, readBytes, writeThrough } from "./files.ts"
import { type Host, hostNamed, jsonSnippet } from "./hosts.ts"
import { type Entry, type Server, starts } from "./json-settings.ts"

export interface InstallRequest {
  readonly host: string
  readonly name: string
  /** Whether a state directory was given as an option. */
  readonly namesStateDir: boolean
}

export interface Installed {
  readonly ok: true
  readonly host: string
  /** `manual` means that the host is not one that we know, and nothing was changed. */
  readonly status: "added" | "updated" | "unchanged" | "manual"
  readonly server: Server
  readonly settings_file?: string
  readonly snippet?: string
  /** Where the skills are: in the host's folder or, for `manual`, in the package. */
  readonly skills: ReadonlyArray<string>
  readonly backups: ReadonlyArray<string>
  readonly warnings: ReadonlyArray<string>
}

const SKILLS = ["iphone-use", "iphone-use-setup"]
const STABLE_NODE_LINKS = ["/opt/homebrew/bin/node", "/usr/local/bin/node"]

/** Homebrew deletes the versioned folder that `execPath` names at its next upgrade, and keeps the link. */
const nodePath = (): string =>
  STABLE_NODE_LINKS.find((link) => existsSync(link) && realpathSync(link) === process.execPath) ?? process.execPath

/** A host starts the server in another folder and without this shell's variables, so what they chose is spelled out. */
const phoneWords = ({ root, url, device, virtual, env }: SettingsValues, namesStateDir: boolean): ReadonlyArray<string> => [
  ...(device === undefined ? [] : ["--device", device]),
  ...(virtual ? ["--virtual"] : url === undefined ? [] : ["--url", url]),
  ...(namesStateDir || env.IPHONE_USE_STATE_DIR || env.WDA_STATE_DIR ? ["--state-dir", root] : [])
]

/** An entry keeps its `env`, which may choose the phone too. */
const phoneVariables = (entry: Entry | undefined): ReadonlyArray<string> => {
  const words = ["IPHONE_USE_STATE_DIR", "WDA_STATE_DIR", "WDA_URL"].flatMap((name) =>
    entry?.env?.[name] ? [`${name}=${entry.env[name]}`] : []
  )
  return words.length === 0 ? [] : ["/usr/bin/env", ...words]
}

export const shellLine = (words: ReadonlyArray<string>): string =>
  words.map((word) => (/^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ")

/** Gives the copies that were kept of files that differed. */
const copySkill = (skill: string, folder: string): Effect.Effect<ReadonlyArray<string | undefined>, InstallFailed> =>
  Effect.flatMap(
    attempt(`read the skill ${skill}`, () => readdirSync(packagePath("skills", skill))),
    Effect.forEach((file) =>
      Effect.gen(function* () {
        const [content, path] = [yield* readBytes(packagePath("skills", skill, file)), join(folder, skill, file)]
        if (content === undefined || (yield* readBytes(path))?.equals(content)) return undefined
        return yield* Effect.zipLeft(keepCopy(path), writeThrough(path, content))
      })
    )
  )

export const DEFAULT_NAME = "iphone_use"
const PLUGINS_OLD_NAME = "iphone_wda"
const PLUGIN_LEFT =
  "The Python plugin was replaced here. If Codex still lists the plugin iphone-use@iphone-use-local, remove it: its skills describe the old tools."

/** It runs from Codex's copy of its marketplace, or as a Python file in a folder of its name. */
const runsPythonPlugin = (entry: Entry | undefined): boolean =>
  [entry?.command ?? "", ...(entry?.args ?? [])].some((word) => /\/iphone-use(-wda)?(-local\/|\/.*\.py$)/.test(word))

/** The plugin's entry under its older name would offer every tool twice. Anyone else's entry of that name stays. */
const retirePlugin = (host: Host, server: Server) =>
  Effect.gen(function* () {
    if (host.remove === undefined || server.name !== DEFAULT_NAME) return undefined
    if (!runsPythonPlugin(yield* host.read(PLUGINS_OLD_NAME))) return undefined
    const backup = yield* keepCopy(host.settingsFile)
    yield* host.remove(PLUGINS_OLD_NAME)
    return { backup, warning: `The Python plugin's old entry, ${PLUGINS_OLD_NAME}, was removed.` }
  }).pipe(
    Effect.catchAll(({ message }) =>
      Effect.succeed({
        backup: undefined,
        warning: `Remove the Python plugin's entry ${PLUGINS_OLD_NAME}, if it is there. ${message}`
      })
    )
  )

const register = (host: Host, server: Server) =>
  Effect.gen(function* () {
    const previous = yield* host.read(server.name)
    if (starts(previous, server)) return { status: "unchanged", backup: undefined, previous } as const
    const backup = previous === undefined ? undefined : yield* keepCopy(host.settingsFile)
    yield* host.write(server, previous)
    return { status: previous === undefined ? "added" : "updated", backup, previous } as const
  }).pipe(
    Effect.mapError(
      ({ message }) =>
        new InstallFailed({
          message: `${message}\nPut that right and run this again, or add this to ${host.settingsFile}:\n\n${host.snippet(server)}`
        })
    )
  )

/** Registers the MCP server with a host, and gives it the skills. Run again, it changes nothing. */
export const install = (request: InstallRequest): Effect.Effect<Installed, InstallFailed, Settings> =>
  Effect.gen(function* () {
    const config = yield* Settings
    const [command, launcher, phone] = [nodePath(), launcherPath(), phoneWords(config, request.namesStateDir)]
    const server = { name: request.name, command, args: [launcher, "mcp", ...phone] }
    const warnings = launcher.includes("/_npx/")
      ? ["This copy is in npx's cache, which can be cleared. Install the package, and run this again."]
      : []

    const host = hostNamed(request.host, config.env)
    if (host === undefined) {
      const skills = SKILLS.map((skill) => packagePath("skills", skill))
      return {
        ok: true,
        host: request.host,
        status: "manual",
        server,
        snippet: jsonSnippet(server),
        skills,
        backups: [],
        warnings
      }
    }

    const { status, backup, previous } = yield* register(host, server)
    const retired = yield* retirePlugin(host, server)
    if (retired !== undefined) warnings.push(retired.warning)
    if (host.remove !== undefined && runsPythonPlugin(previous)) warnings.push(PLUGIN_LEFT)
    if (status === "updated" && host.resetsEntry) {
      warnings.push("The entry keeps its env. Any other setting of it, such as a list of disabled tools, is only in the backup.")
    }
    const copies = yield* Effect.forEach(SKILLS, (skill) => copySkill(skill, host.skillsFolder))
    // The fallback guide sends an agent here, so that the CLI reaches the same phone and lock as the server.
    const fallback = `${shellLine([...phoneVariables(previous), command, launcher, "TOOL", "-", ...phone])}\n`
    yield* writeThrough(join(host.skillsFolder, "iphone-use", `cli-${server.name}.txt`), fallback)
    return {
      ok: true,
      host: host.title,
      status,
      server,
      settings_file: host.settingsFile,
      skills: SKILLS.map((skill) => join(host.skillsFolder, skill)),
      backups: [...new Set([backup, retired?.backup, ...copies.flat()])].filter((path) => path !== undefined),
      warnings
    }
  })
