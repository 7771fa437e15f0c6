import * as Effect from "effect/Effect"
import { join } from "node:path"
import { type InvalidConfiguration, SetupFailed } from "../core/errors.ts"
import { launcherPath, packagePath } from "../core/package.ts"
import { Settings, type SettingsValues } from "../core/settings.ts"
import { onDisk, realPath } from "../setup/disk.ts"
import { anywhere } from "../store/disk.ts"
import { keepCopy, readBytes, writeThrough } from "./files.ts"
import { type Host, hostNamed, jsonSnippet } from "./hosts.ts"
import type { Entry } from "./json-settings.ts"
import { headersFile, headersFor, tryToken } from "./remote.ts"

type Server = { readonly name: string } & (
  { readonly command: string; readonly args: ReadonlyArray<string> } | { readonly url: string }
)

export interface InstallRequest {
  readonly host: string
  readonly name: string
  /** Whether a state directory was given as an option. */
  readonly namesStateDir: boolean
  /** A server over HTTP, in place of one that the host starts. The token is asked for only if it is needed. */
  readonly remote?: { readonly url: string; readonly token: Effect.Effect<string, InvalidConfiguration> } | undefined
}

export interface Installed {
  readonly ok: true
  readonly host: string
  /** `manual` is for a host that we do not know, and `disabled` for an entry that is switched off. Neither changes an entry. */
  readonly status: "added" | "updated" | "unchanged" | "disabled" | "manual"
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

/** A link to this Node is preferred: Homebrew's next upgrade deletes the versioned folder that `execPath` names. */
const nodePath: Effect.Effect<string> = Effect.map(
  Effect.forEach(STABLE_NODE_LINKS, realPath),
  (targets) => STABLE_NODE_LINKS[targets.indexOf(process.execPath)] ?? process.execPath
)

/** The options that select this phone. A host starts the server in another folder, and without this shell's variables. */
const phoneWords = ({ root, url, device, virtual, env }: SettingsValues, namesStateDir: boolean): ReadonlyArray<string> => [
  ...(device === undefined ? [] : ["--device", device]),
  ...(virtual ? ["--virtual"] : url === undefined ? [] : ["--url", url]),
  ...(namesStateDir || env.IPHONE_USE_STATE_DIR || env.WDA_STATE_DIR ? ["--state-dir", root] : [])
]

/** A command prefix that sets those of an entry's variables that select the phone. */
const phoneVariables = (entry: Entry | undefined): ReadonlyArray<string> => {
  const words = ["IPHONE_USE_STATE_DIR", "WDA_STATE_DIR", "WDA_URL"].flatMap((name) =>
    entry?.env?.[name] ? [`${name}=${entry.env[name]}`] : []
  )
  return words.length === 0 ? [] : ["/usr/bin/env", ...words]
}

export const shellLine = (words: ReadonlyArray<string>): string =>
  words.map((word) => (/^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ")

/** Gives the backups that were made of files that differed. */
const copySkill = Effect.fnUntraced(function* (skill: string, folder: string) {
  const backups: Array<string | undefined> = []
  for (const file of yield* onDisk(`read the skill ${skill}`, (fs) => fs.readDirectory(packagePath("skills", skill)))) {
    const [content, path] = [yield* readBytes(packagePath("skills", skill, file)), join(folder, skill, file)]
    if (content === undefined || (yield* readBytes(path))?.equals(content)) continue
    backups.push(yield* keepCopy(path))
    yield* writeThrough(path, content)
  }
  return backups
})

export const DEFAULT_NAME = "iphone_use"
const PLUGINS_OLD_NAME = "iphone_wda"
const PLUGIN_LEFT =
  "The Python plugin was replaced here. If Codex still lists the plugin iphone-use@iphone-use-local, remove it: its skills describe the old tools."

/** The plugin is known by its path: in Codex's cache of the marketplace iphone-use-local, or a Python file under iphone-use/. */
const runsPythonPlugin = (entry: Entry | undefined): boolean =>
  [entry?.command ?? "", ...(entry?.args ?? [])].some((word) => /\/iphone-use(-wda)?(-local\/|\/.*\.py$)/.test(word))

/** The plugin's entry under its older name would offer every tool twice. Anyone else's entry of that name stays. */
const retirePlugin = Effect.fnUntraced(function* (host: Host, name: string) {
  if (host.remove === undefined || name !== DEFAULT_NAME) return undefined
  if (!runsPythonPlugin(yield* host.read(PLUGINS_OLD_NAME))) return undefined
  const backup = yield* keepCopy(host.settingsFile)
  yield* host.remove(PLUGINS_OLD_NAME)
  return { backup, warning: `The Python plugin's old entry, ${PLUGINS_OLD_NAME}, was removed.` }
})

const register = Effect.fnUntraced(function* (host: Host, name: string, wanted: Entry) {
  const previous = yield* host.read(name)
  // Writing the entry again would switch it on.
  if (previous?.enabled === false) return { status: "disabled", backup: undefined, previous } as const
  if (previous !== undefined && (yield* host.has(wanted, previous)))
    return { status: "unchanged", backup: undefined, previous } as const
  const backup = previous === undefined ? undefined : yield* keepCopy(host.settingsFile)
  yield* host.write(name, wanted, previous)
  return { status: previous === undefined ? "added" : "updated", backup, previous } as const
})

/** The entry for a server over HTTP, with its token saved where the entry looks for it. */
const prepareRemote = Effect.fnUntraced(function* (host: Host, url: string, token: string) {
  const untried = yield* tryToken(url, token)
  const file = yield* headersFile(url, token)
  const { entry, warning } = yield* host.remote({ url, token, helper: shellLine(["/bin/cat", file.path]) })
  const isNew = entry.headers === undefined && !file.isCurrent
  return { entry, newToken: isNew ? file : undefined, warnings: [untried, warning].filter((each) => each !== undefined) }
})

/** Registers the MCP server with a host, and gives it the skills. Run again, it changes nothing. */
export const install = Effect.fnUntraced(function* (request: InstallRequest) {
  const [config, { name, remote }] = [yield* Settings, request]
  const [command, launcher, phone] = [yield* nodePath, launcherPath(), phoneWords(config, request.namesStateDir)]
  const local = { command, args: [launcher, "mcp", ...phone] }
  const server = { name, ...(remote === undefined ? local : { url: remote.url }) }
  const warnings =
    remote === undefined && launcher.includes("/_npx/")
      ? ["This copy is in npx's cache, which can be cleared. Install the package, and run this again."]
      : []

  const host = hostNamed(request.host, config.env)
  if (host === undefined) {
    const skills = SKILLS.map((skill) => packagePath("skills", skill))
    const snippet = jsonSnippet(name, remote === undefined ? local : { url: remote.url, headers: headersFor("") })
    return { ok: true, host: request.host, status: "manual", server, snippet, skills, backups: [], warnings } satisfies Installed
  }

  const prepared = remote && (yield* prepareRemote(host, remote.url, yield* remote.token))
  const entry = prepared?.entry ?? local
  warnings.push(...(prepared?.warnings ?? []))
  if (prepared?.newToken !== undefined) yield* prepared.newToken.save
  const byHand = `Put that right and run this again, or add this to ${host.settingsFile}:\n\n${host.snippet(name, entry)}`
  const { status, backup, previous } = yield* Effect.mapError(
    register(host, name, entry),
    ({ message }) => new SetupFailed(`${message}\n${byHand}`)
  )
  const found = { ok: true, host: host.title, server, settings_file: host.settingsFile } as const
  if (status === "disabled") {
    const advice = `To use it, remove \`enabled = false\` from [mcp_servers.${name}], and run this again.`
    return { ...found, status, skills: [], backups: [], warnings: [advice] } satisfies Installed
  }
  const retired = yield* Effect.catchAll(retirePlugin(host, name), ({ message }) =>
    Effect.succeed({
      backup: undefined,
      warning: `Remove the Python plugin's entry ${PLUGINS_OLD_NAME}, if it is there. ${message}`
    })
  )
  if (retired !== undefined) warnings.push(retired.warning)
  if (host.remove !== undefined && runsPythonPlugin(previous)) warnings.push(PLUGIN_LEFT)
  if (status === "updated" && host.resetsEntry) {
    warnings.push(
      `${remote ? "" : "The entry keeps its env. "}Any other setting of the entry, such as a list of disabled tools, is only in the backup.`
    )
  }
  const copies = yield* Effect.forEach(SKILLS, (skill) => copySkill(skill, host.skillsFolder))
  // An agent without MCP is told by the skill to use this command line, which reaches the same phone and lock as the server.
  const fallback = `${shellLine([...phoneVariables(previous), command, launcher, "TOOL", "-", ...phone])}\n`
  const fallbackFile = join(host.skillsFolder, "iphone-use", `cli-${name}.txt`)
  // No command here reaches a remote server's phones, and one that was left from before would reach another phone.
  yield* remote === undefined ? writeThrough(fallbackFile, fallback) : anywhere.remove(fallbackFile)
  return {
    ...found,
    status: status === "unchanged" && prepared?.newToken !== undefined ? "updated" : status,
    skills: SKILLS.map((skill) => join(host.skillsFolder, skill)),
    backups: [...new Set([backup, retired?.backup, ...copies.flat()])].filter((path) => path !== undefined),
    warnings
  } satisfies Installed
})
