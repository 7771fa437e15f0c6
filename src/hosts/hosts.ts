import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { join } from "node:path"
import { SetupFailed } from "../core/errors.ts"
import { logged } from "../core/log.ts"
import { type CommandLine, Processes } from "../core/processes.ts"
import { homeOf, type SettingsValues } from "../core/settings.ts"
import type { SetupError } from "../setup/context.ts"
import { Entry, readEntry, type Server, writeEntry } from "./json-settings.ts"

export interface Host {
  readonly title: string
  readonly settingsFile: string
  readonly skillsFolder: string
  readonly read: (name: string) => Effect.Effect<Entry | undefined, SetupError, Processes>
  readonly write: (server: Server, previous: Entry | undefined) => Effect.Effect<void, SetupError, Processes>
  /** Whether replacing an entry drops its settings other than `env`. */
  readonly resetsEntry: boolean
  /** Set only for Codex, the one host that can have an old entry of the Python plugin to remove. */
  readonly remove?: (name: string) => Effect.Effect<void, SetupError, Processes>
  /** What to put in the settings file by hand. */
  readonly snippet: (server: Server) => string
}

export const jsonSnippet = ({ name, command, args }: Server): string =>
  JSON.stringify({ mcpServers: { [name]: { command, args } } }, null, 2)

// A JSON string or list of strings is also a TOML one.
const tomlSnippet = ({ name, command, args }: Server): string =>
  `[mcp_servers.${name}]\ncommand = ${JSON.stringify(command)}\nargs = ${JSON.stringify(args)}`

const run = (line: CommandLine): Effect.Effect<string, SetupError, Processes> =>
  Effect.mapError(
    Processes.run(line, 60),
    ({ reason, message }) => new SetupFailed(reason === "missing" ? `There is no ${line[0]} command on PATH.` : message)
  )

/** The last arguments of `mcp add`, which are the same for Codex and Claude Code. */
const addition = ({ name, command, args }: Server, previous: Entry | undefined): ReadonlyArray<string> => [
  name,
  ...Object.entries(previous?.env ?? {}).flatMap(([key, value]) => ["--env", `${key}=${value}`]),
  "--",
  command,
  ...args
]

const CodexList = Schema.parseJson(Schema.Array(Schema.Struct({ name: Schema.String, transport: Entry })))

const codex = (home: string, env: SettingsValues["env"]): Host => ({
  title: "Codex",
  settingsFile: join(env.CODEX_HOME || join(home, ".codex"), "config.toml"),
  skillsFolder: join(home, ".agents", "skills"),
  read: (name) =>
    run(["codex", "mcp", "list", "--json"]).pipe(
      Effect.flatMap(Schema.decode(CodexList)),
      Effect.catchTag("ParseError", () => new SetupFailed("The output of `codex mcp list --json` is unreadable.")),
      Effect.map((servers) => servers.find((server) => server.name === name)?.transport)
    ),
  write: (server, previous) => run(["codex", "mcp", "add", ...addition(server, previous)]),
  remove: (name) => run(["codex", "mcp", "remove", name]),
  resetsEntry: true,
  snippet: tomlSnippet
})

const claude = (home: string, env: SettingsValues["env"]): Host => {
  const settingsFile = join(env.CLAUDE_CONFIG_DIR || home, ".claude.json")
  const mcp = (verb: string, ...words: ReadonlyArray<string>) => run(["claude", "mcp", verb, "--scope", "user", ...words])
  return {
    title: "Claude Code",
    settingsFile,
    skillsFolder: join(env.CLAUDE_CONFIG_DIR || join(home, ".claude"), "skills"),
    // `claude mcp get` would start the server, and prints for people only.
    read: (name) => readEntry(settingsFile, name),
    write: (server, previous) => {
      const add = mcp("add", ...addition(server, previous))
      if (previous === undefined) return add
      // It will not add over an entry, so the old one is removed, and put back if the new one is refused.
      const restore = mcp("add-json", server.name, JSON.stringify(previous)).pipe(logged("put the old entry back"))
      return mcp("remove", server.name).pipe(Effect.zipRight(Effect.onError(add, () => restore)))
    },
    resetsEntry: true,
    snippet: jsonSnippet
  }
}

const cursor = (home: string): Host => {
  const settingsFile = join(home, ".cursor", "mcp.json")
  return {
    title: "Cursor",
    settingsFile,
    skillsFolder: join(home, ".cursor", "skills"),
    read: (name) => readEntry(settingsFile, name),
    write: (server) => writeEntry(settingsFile, server),
    resetsEntry: false,
    snippet: jsonSnippet
  }
}

const HOSTS = new Map(Object.entries({ codex, claude, cursor }))

export const hostNamed = (name: string, env: SettingsValues["env"]): Host | undefined =>
  HOSTS.get(name.toLowerCase())?.(homeOf(env), env)
