import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { join } from "node:path"
import { SetupFailed } from "../core/errors.ts"
import { logged } from "../core/log.ts"
import { type CommandLine, Processes } from "../core/processes.ts"
import { homeOf, type SettingsValues } from "../core/settings.ts"
import type { SetupError } from "../setup/context.ts"
import { checkoutOf } from "../store/disk.ts"
import { readBytes, writeThrough } from "./files.ts"
import { Entry, includes, readEntry, writeEntry } from "./json-settings.ts"
import { headersFor, TOKEN_VARIABLE } from "./remote.ts"

type Work<A> = Effect.Effect<A, SetupError, Processes>

export interface Access {
  readonly url: string
  readonly token: string
  /** A shell command that prints the request's headers as JSON. */
  readonly helper: string
}

export interface Host {
  readonly title: string
  readonly settingsFile: string
  readonly skillsFolder: string
  readonly read: (name: string) => Work<Entry | undefined>
  /** Whether the entry that was read needs no change. */
  readonly has: (wanted: Entry, previous: Entry) => Work<boolean>
  readonly write: (name: string, wanted: Entry, previous: Entry | undefined) => Work<void>
  /** The entry for a server over HTTP, and anything that the person has to do for it. */
  readonly remote: (access: Access) => Work<{ readonly entry: Entry; readonly warning?: string }>
  /** Whether replacing an entry drops its settings other than `env`. */
  readonly resetsEntry: boolean
  /** Set only for Codex, the one host that can have an old entry of the Python plugin to remove. */
  readonly remove?: (name: string) => Work<void>
  /** What to put in the settings file by hand. */
  readonly snippet: (name: string, entry: Entry) => string
}

export const jsonSnippet = (name: string, entry: Entry): string =>
  JSON.stringify({ mcpServers: { [name]: { ...entry, headers: entry.headers && headersFor("TOKEN") } } }, null, 2)

// A JSON string or list of strings is also a TOML one.
const tomlLines = (entry: Entry): ReadonlyArray<string> =>
  Object.entries(entry).map(([key, value]) => `${key} = ${JSON.stringify(value)}`)

const run = (line: CommandLine): Work<string> =>
  Effect.mapError(
    Processes.run(line, 60),
    ({ reason, message }) => new SetupFailed(reason === "missing" ? `There is no ${line[0]} command on PATH.` : message)
  )

const hasFields: Host["has"] = (wanted, previous) => Effect.succeed(includes(previous, wanted))

/** The last arguments of `mcp add` for a command, which are the same for Codex and Claude Code. */
const addition = (name: string, { command = "", args = [] }: Entry, previous: Entry | undefined): ReadonlyArray<string> => [
  name,
  ...Object.entries(previous?.env ?? {}).flatMap(([key, value]) => ["--env", `${key}=${value}`]),
  "--",
  command,
  ...args
]

const CodexList = Schema.parseJson(
  Schema.Array(Schema.Struct({ name: Schema.String, enabled: Entry.fields.enabled, transport: Entry }))
)

const TO_BE_REPLACED = "IPHONE_USE_INSTALL_WAS_CUT_SHORT"

const codex = (home: string, env: SettingsValues["env"]): Host => {
  const settingsFile = join(env.CODEX_HOME || join(home, ".codex"), "config.toml")
  const readText = Effect.map(readBytes(settingsFile), (bytes) => String(bytes ?? ""))
  const helperLine = ({ http_headers_helper }: Entry): string => tomlLines({ http_headers_helper }).join()
  const read: Host["read"] = (name) =>
    run(["codex", "mcp", "list", "--json"]).pipe(
      Effect.flatMap(Schema.decode(CodexList)),
      Effect.catchTag("ParseError", () => new SetupFailed("The output of `codex mcp list --json` is unreadable.")),
      Effect.map((servers) => servers.find((server) => server.name === name)),
      Effect.map((server) => server && { ...server.transport, enabled: server.enabled })
    )
  // `codex mcp add` has no option for a helper. So Codex writes the entry with a marker, whose line is then replaced.
  const addRemote = Effect.fnUntraced(function* (name: string, url: string, wanted: Entry) {
    yield* run(["codex", "mcp", "add", name, "--url", url, "--bearer-token-env-var", `${TO_BE_REPLACED}_${process.pid}`])
    const marker = `bearer_token_env_var = "${TO_BE_REPLACED}_${process.pid}"`
    yield* writeThrough(
      settingsFile,
      (yield* readText).replace(marker, () => helperLine(wanted))
    )
    if (!(yield* read(name))?.http_headers_helper) {
      yield* new SetupFailed("This Codex does not read http_headers_helper, so it cannot send the token. Update it.")
    }
  })
  return {
    title: "Codex",
    settingsFile,
    skillsFolder: join(home, ".agents", "skills"),
    read,
    // Codex's list says only whether there is a helper.
    has: (wanted, previous) =>
      wanted.url === undefined
        ? hasFields(wanted, previous)
        : Effect.map(
            readText,
            (text) => previous.url === wanted.url && Boolean(previous.http_headers_helper) && text.includes(helperLine(wanted))
          ),
    write: (name, wanted, previous) =>
      wanted.url === undefined
        ? run(["codex", "mcp", "add", ...addition(name, wanted, previous)])
        : addRemote(name, wanted.url, wanted),
    remote: ({ url, helper }) => Effect.succeed({ entry: { url, http_headers_helper: helper } }),
    remove: (name) => run(["codex", "mcp", "remove", name]),
    resetsEntry: true,
    snippet: (name, entry) => [`[mcp_servers.${name}]`, ...tomlLines(entry)].join("\n")
  }
}

const claude = (home: string, env: SettingsValues["env"]): Host => {
  const settingsFile = join(env.CLAUDE_CONFIG_DIR || home, ".claude.json")
  const mcp = (verb: string, ...words: ReadonlyArray<string>) => run(["claude", "mcp", verb, "--scope", "user", ...words])
  // Headers hold secrets, which a command line would show to every user.
  const addWhole = (name: string, entry: Entry): Work<void> =>
    entry.headers === undefined ? mcp("add-json", name, JSON.stringify(entry)) : writeEntry(settingsFile, name, entry)
  return {
    title: "Claude Code",
    settingsFile,
    skillsFolder: join(env.CLAUDE_CONFIG_DIR || join(home, ".claude"), "skills"),
    // `claude mcp get` would start the server, and prints for people only.
    read: (name) => readEntry(settingsFile, name),
    has: hasFields,
    write: (name, wanted, previous) => {
      const add = wanted.url === undefined ? mcp("add", ...addition(name, wanted, previous)) : addWhole(name, wanted)
      if (previous === undefined) return add
      // It will not add over an entry, so the old one is removed, and put back if the new one is refused.
      const restore = addWhole(name, previous).pipe(logged("put the old entry back"))
      return mcp("remove", name).pipe(Effect.zipRight(Effect.onError(add, () => restore)))
    },
    remote: ({ url, helper }) => Effect.succeed({ entry: { type: "http", url, headersHelper: helper } }),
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
    has: hasFields,
    write: (name, wanted) => writeEntry(settingsFile, name, wanted),
    // Cursor runs no helper, so the token goes into its file, unless that could be committed.
    remote: ({ url, token }) =>
      Effect.map(checkoutOf(settingsFile), (checkout) =>
        checkout === undefined
          ? { entry: { url, headers: headersFor(token) } }
          : {
              entry: { url, headers: headersFor(`\${env:${TOKEN_VARIABLE}}`) },
              warning: `Cursor's settings are in the Git checkout ${checkout}, so the token was not put there. Start Cursor with ${TOKEN_VARIABLE} set.`
            }
      ),
    resetsEntry: false,
    snippet: jsonSnippet
  }
}

const HOSTS = new Map(Object.entries({ codex, claude, cursor }))

export const hostNamed = (name: string, env: SettingsValues["env"]): Host | undefined =>
  HOSTS.get(name.toLowerCase())?.(homeOf(env), env)
