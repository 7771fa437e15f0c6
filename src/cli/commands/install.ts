import * as Args from "@effect/cli/Args"
import * as Effect from "effect/Effect"
import { InvalidConfiguration, SetupFailed } from "../../core/errors.ts"
import { makeProcesses, Processes } from "../../core/processes.ts"
import { resolveSettings, Settings } from "../../core/settings.ts"
import { DEFAULT_NAME, install, type Installed, shellLine } from "../../hosts/install.ts"
import { reportBriefly } from "../advice.ts"
import { jsonOption, phoneOptions, textOption } from "../options.ts"
import { subcommand } from "../subcommand.ts"
import { print, printable } from "../terminal.ts"

const options = {
  host: Args.text({ name: "HOST" }).pipe(
    Args.withDescription("codex, claude or cursor. Any other name prints settings to paste.")
  ),
  name: textOption("name", "NAME", `The server's name in the host, one for each phone. Default: ${DEFAULT_NAME}`),
  phone: phoneOptions,
  json: jsonOption
}

const describe = ({ host, status, server, settings_file, snippet, skills, backups, warnings }: Installed): string => {
  const list = (label: string, values: ReadonlyArray<string | undefined>): ReadonlyArray<string> =>
    values.map((value) => `  ${label.padEnd(10)}${value}`)
  const notes = warnings.map((warning) => `Note: ${warning}`)
  if (status === "manual") {
    const opening = `Nothing was changed: only codex, claude and cursor are set up for you. Add this to the MCP settings of ${host}:`
    const folders = skills.map((path) => `  ${path}`)
    return [opening, "", snippet, "", "If it reads skills, copy these folders:", ...folders, ...notes].join("\n")
  }
  const headline = { added: "was added to", updated: "was updated in", unchanged: "is already registered with" }[status]
  return [
    `${server.name} ${headline} ${host}.`,
    ...list("Command", [shellLine([server.command, ...server.args])]),
    ...list("Settings", [settings_file]),
    ...list("Skill", skills),
    ...list("Backup", backups),
    ...notes,
    ...(status === "unchanged" ? [] : [`Restart ${host}: a chat that is already open does not get the tools.`])
  ].join("\n")
}

const ABOUT = "Registers the MCP server with a host, for the phone that the options choose, and copies the skills there."

export default subcommand("install", ABOUT, options, ({ host, name = DEFAULT_NAME, phone, json }) =>
  Effect.gen(function* () {
    if (!/^[a-z][\w-]{0,39}$/i.test(name)) {
      return yield* new InvalidConfiguration("--name is a letter, then up to 39 letters, digits, hyphens and underscores.")
    }
    if (phone.virtual && (phone.url ?? phone.device) !== undefined) {
      return yield* new InvalidConfiguration("--virtual goes with neither --url nor --device.")
    }
    const result = yield* install({ host, name, namesStateDir: Boolean(phone.stateDir) }).pipe(
      Effect.mapError(({ message }) => new SetupFailed(message)),
      Effect.provideServiceEffect(Processes, makeProcesses),
      Effect.provideServiceEffect(Settings, resolveSettings(phone))
    )
    return yield* print(json ? JSON.stringify(result) : printable(describe(result)))
  }).pipe(Effect.catchAll(reportBriefly(json, 1)))
)
