// Installs the package outside the checkout, as a user would, and tries it there.
// Usage: npm run smoke [-- tarball global git plugins]. The git install takes the last commit, not the working tree.
import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import { pathToFileURL } from "node:url"
import manifest from "../package.json" with { type: "json" }
import { pathOf } from "../test/support/programs.ts"
import { openHost } from "../test/support/real-hosts.ts"

const CHECKOUT = dirname(import.meta.dirname)
const OLDEST_TYPESCRIPT = "5.9"
const scratch = mkdtempSync(join(tmpdir(), "iphone-use-smoke-"))

// `npm run` points npm at this checkout and puts its programs on PATH. Neither may reach the installs.
const inherited = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([key]) => !/^npm_(config_(\w+_)?prefix|package_|lifecycle_)/.test(key))
  ),
  PATH: process.env.PATH?.split(":")
    .filter((folder) => !folder.endsWith("node_modules/.bin"))
    .join(":")
}

const run = (cwd: string, program: string, words: ReadonlyArray<string>, env: NodeJS.ProcessEnv = inherited): string =>
  execFileSync(program, words, { cwd, env, encoding: "utf8", stdio: "pipe", timeout: 600_000 })

const npmInstall = (cwd: string, ...words: ReadonlyArray<string>): string =>
  run(cwd, "npm", ["install", "--no-audit", "--no-fund", "--prefer-offline", ...words])

const folder = (name: string): string => {
  mkdirSync(join(scratch, name), { recursive: true })
  return join(scratch, name)
}

const tryCommand = (launcher: string, home: string): void => {
  const cli = (...words: ReadonlyArray<string>): string => run(home, launcher, words, { PATH: inherited.PATH, HOME: home })
  assert.equal(cli("--version").trim(), manifest.version)
  assert.match(cli("demo"), /✓ The game was won/)
  assert.match(cli("pua_apps", '{"query":"WeChat"}', "--virtual"), /com\.tencent\.xin/)
  assert.ok(readFileSync(JSON.parse(cli("pua_observe", '{"mode":"screenshot"}', "--virtual")).image.path).length > 0)
  cli("install", "cursor")
  assert.match(readFileSync(join(home, ".cursor/skills/iphone-use/error-codes.md"), "utf8"), /action_uncertain/)
}

// Each expected error is there only if the types have not decayed to `any`.
const TYPE_CHECKS = `import * as Effect from "effect/Effect"
import * as Phone from "iphone-use"
import { VirtualPhone } from "iphone-use/testing"
// @ts-expect-error
export const badArgument = Phone.launchApp({ bundle_id: 1 })
// @ts-expect-error
export const badTag = Effect.catchTag(Phone.observe(), "NoSuchTag", () => Effect.void)
// @ts-expect-error
export const badField = Effect.map(VirtualPhone, (phone) => phone.noSuchField)
`

const READ_GAME = `import * as Effect from "effect/Effect"
import * as Phone from "iphone-use"
import { layerTest } from "iphone-use/testing"
const opened = Phone.launchApp({ bundle_id: "com.example.game", observe: "tree" })
console.log((await Effect.runPromise(Effect.provide(opened, layerTest()))).observation.outline)
`

const tryProject = (name: string, source: string): void => {
  const project = folder(name)
  const { effect, "@types/node": nodeTypes } = manifest.devDependencies
  writeFileSync(join(project, "package.json"), JSON.stringify({ private: true, type: "module" }))
  npmInstall(project, source, `effect@${effect}`, `@types/node@${nodeTypes}`, `typescript@${OLDEST_TYPESCRIPT}`)
  assert.equal(JSON.parse(run(project, "npm", ["query", "#effect"])).length, 1, "there must be one copy of effect")
  tryCommand(join(project, "node_modules/.bin/iphone-use"), project)

  copyFileSync(join(project, "node_modules/iphone-use/examples/embed.ts"), join(project, "embed.ts"))
  writeFileSync(join(project, "types.ts"), TYPE_CHECKS)
  const compilerOptions = { strict: true, module: "NodeNext", target: "ES2022", types: ["node"], outDir: "out" }
  writeFileSync(join(project, "tsconfig.json"), JSON.stringify({ compilerOptions, include: ["*.ts"] }))
  for (const owner of [CHECKOUT, project]) run(project, join(owner, "node_modules/.bin/tsc"), [])
  writeFileSync(join(project, "game.mjs"), READ_GAME)
  assert.match(run(project, "node", ["game.mjs"]), /ocr Play/)
  assert.equal(run(project, "node", ["out/embed.js"]).trim(), "Airplane Mode is on.")
}

let packed: string | undefined
const tarball = (): string =>
  (packed ??= join(scratch, JSON.parse(run(CHECKOUT, "npm", ["pack", "--json", "--pack-destination", scratch]))[0].filename))

/** Has the real Codex and Claude Code install the package as a plugin, and start its server. */
const tryPlugins = async (): Promise<void> => {
  assert.ok(existsSync(pathOf("codex")), "first run: npm run programs")
  npmInstall(scratch, "--global", "--prefix", folder("plugins"), tarball())
  const root = join(scratch, "plugins/lib/node_modules/iphone-use")
  for (const [name, verb] of [
    ["codex", "add"],
    ["claude", "install"]
  ] as const) {
    const host = await openHost(name, pathOf(name), folder(name))
    if (name === "claude") await host.run("plugin", "validate", root)
    await host.run("plugin", "marketplace", "add", root)
    await host.run("plugin", verb, "iphone-use@iphone-use")
    assert.ok((await host.tools()).includes("pua_ready"), `${name} has the tools`)
  }
  // Codex runs a copy, which has to find the native modules too.
  const copy = join(scratch, "codex/.codex/plugins/cache/iphone-use/iphone-use", manifest.version, manifest.bin["iphone-use"])
  run(scratch, "node", [copy, "pua_observe", '{"mode":"screenshot"}', "--virtual"], {
    PATH: inherited.PATH,
    HOME: folder("codex")
  })
}

const WAYS: Readonly<Record<string, () => void | Promise<void>>> = {
  tarball: () => tryProject("tarball", tarball()),
  global: () => {
    npmInstall(scratch, "--global", "--prefix", folder("prefix"), tarball())
    tryCommand(join(scratch, "prefix/bin/iphone-use"), folder("home"))
  },
  git: () => tryProject("git", `git+${pathToFileURL(CHECKOUT).href}#${run(CHECKOUT, "git", ["rev-parse", "HEAD"]).trim()}`),
  plugins: tryPlugins
}

try {
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(WAYS)) {
    const [way, startedAt] = [WAYS[name], performance.now()]
    assert.ok(way, `${name} is not one of: ${Object.keys(WAYS).join(", ")}`)
    await way()
    const node = run(scratch, "node", ["--version"]).trim()
    console.log(`✓ ${name} install works on Node ${node} (${Math.round((performance.now() - startedAt) / 1000)} s)`)
  }
} finally {
  rmSync(scratch, { recursive: true, force: true })
}
