// Quick checks of what ships. `npm run smoke` installs the package and runs it.
import { execFileSync } from "node:child_process"
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs"
import { isBuiltin } from "node:module"
import { dirname, join, relative } from "node:path"
import { expect, it } from "vitest"
import { parse } from "yaml"
import manifest from "../package.json" with { type: "json" }
import { ADVICE } from "../src/core/advice.ts"
import { toolNamed } from "../src/runtime/catalogue.ts"
import { scratch } from "./support/rig.ts"

const ROOT = dirname(import.meta.dirname)
const read = (path: string) => readFileSync(join(ROOT, path), "utf8")
const filesIn = (folder: string, ending: string) =>
  readdirSync(join(ROOT, folder), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(ending))
    .map((name) => join(folder, name))
const captures = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map((match) => match[1]!)

it("packs everything that the program reads, and no source, test or cache", () => {
  // A copy without scripts, since `prepare` would rebuild dist/ under the other tests.
  const copy = scratch()
  cpSync(ROOT, copy, { recursive: true, filter: (path) => !/^(node_modules|\.git|dist\/cache)$/.test(relative(ROOT, path)) })
  writeFileSync(join(copy, "package.json"), JSON.stringify({ ...manifest, scripts: {} }))
  mkdirSync(join(copy, "dist/cache"))
  writeFileSync(join(copy, "dist/cache/compiled"), "")
  const [{ files }] = JSON.parse(execFileSync("npm", ["pack", "--dry-run", "--json"], { cwd: copy, encoding: "utf8" }))
  const packed: Array<string> = files.map((file: any) => file.path)

  const readAtRunTime = captures(filesIn("src", ".ts").map(read).join("\n"), /packagePath\(((?:"[^"]+"(?:, )?)+)/g)
  expect(readAtRunTime.length).toBeGreaterThan(2)
  const needed = [
    ...readAtRunTime.map((parts) => join(...captures(parts, /"([^"]+)"/g))),
    ...captures(JSON.stringify(manifest.exports), /:"\.\/([^"]+)"/g),
    ...filesIn("skills", ".md"),
    ...["cli", "call", "mcp", "nats"].map((name) => `dist/${name}.cjs`),
    ...[".claude-plugin", ".codex-plugin"].flatMap((folder) => filesIn(folder, ".json")),
    "LICENSE"
  ]
  expect(needed.filter((path) => !packed.some((file) => file === path || file.startsWith(`${path}/`)))).toEqual([])
  expect(packed.filter((file) => /^(src|test|scripts|dist\/cache)\/|\.(map|tgz)$/.test(file))).toEqual([])
})

it.each([".claude-plugin", ".codex-plugin"])("%s has the package's name and version", (folder) => {
  expect(JSON.parse(read(`${folder}/plugin.json`))).toMatchObject({ name: manifest.name, version: manifest.version })
})

it("the library and its types import only what is installed with them", () => {
  const code = [...filesIn("dist/lib", ".js"), ...filesIn("dist/types", ".d.ts")].map(read).join("\n")
  const imported = captures(code, /(?:^(?:import|export|\}) .*from |(?<![\w.])import\()"((?:@[\w-]+\/)?\w[\w.:-]*)[^"]*"/gm)
  expect(imported).toContain("effect")
  const installed = { ...manifest.dependencies, ...manifest.peerDependencies }
  expect(imported.filter((name) => !isBuiltin(name) && !(name in installed))).toEqual([])
})

it.each(readdirSync(join(ROOT, "skills")))("the skill %s is well formed, and its calls and links are real", (skill) => {
  const front = parse(read(`skills/${skill}/SKILL.md`).split("---")[1]!)
  expect(front).toEqual({ name: skill, description: expect.any(String) })
  const pages = filesIn(`skills/${skill}`, ".md")
  const text = pages.map(read).join("\n")
  expect(captures(text, /\b(pua_[a-z_]+)/g).filter((name) => toolNamed(name) === undefined && !(name in ADVICE))).toEqual([])
  for (const [call, name, input] of text.matchAll(/`(pua_\w+) (\{.*?\})`/g)) {
    expect(toolNamed(name!)!.plan(JSON.parse(input!))._tag, call).toBe("Right")
  }
  for (const link of captures(text, /\]\(([^)]+)\)/g)) expect(pages).toContain(join("skills", skill, link))
})
