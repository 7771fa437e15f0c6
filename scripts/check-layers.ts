import { readdirSync, readFileSync } from "node:fs"
import { dirname, join, relative, sep } from "node:path"

/** From the bottom up. A layer imports only itself and those before it. */
const LAYERS = [
  "screen",
  "core",
  "ocr",
  "store",
  "owner",
  "wda",
  "setup",
  "phone",
  "apps",
  "hosts",
  "steps",
  "tools",
  "flows",
  "preview",
  "selftest",
  "virtual",
  "runtime",
  "library",
  "mcp",
  "fleet",
  "cli"
]

/** These are for the command line alone, and would swell the library. */
const CLI_ONLY = /^@effect\/cli|^@modelcontextprotocol\//
const BARREL = /^@effect\/[\w-]+$/
const IMPORT = /(?:\bfrom|\bimport)\s*\(?\s*"([^"]+)"/g

const source = process.argv[2] ?? "src"

const layerOf = (path: string): string => {
  const [first = "", ...rest] = relative(source, path).split(sep)
  return rest.length === 0 ? "library" : first
}

const problemWith = (file: string, imported: string): string | undefined => {
  const layer = layerOf(file)
  if (!LAYERS.includes(layer)) return `${layer} is not a layer`
  if (imported.startsWith(".")) {
    // The schemas that results share import nothing of ours, so the pure layer takes its types from them too.
    if (imported.endsWith("core/shapes.ts")) return undefined
    const other = layerOf(join(dirname(file), imported))
    if (LAYERS.indexOf(other) > LAYERS.indexOf(layer)) return `${layer} lies below ${other}`
    // The virtual phone judges our touches in tests, so it must not share our idea of where they land.
    const shared = other === "virtual" || /screen\/(geometry|tree\/node|tree\/parse)\.ts$/.test(imported)
    return layer === "virtual" && !shared ? "the virtual phone shares only geometry and parsing" : undefined
  }
  if (BARREL.test(imported)) return "import single modules, since a barrel swells the bundle"
  if (layer === "screen" && /^(node:(?!crypto$)|@effect\/platform)/.test(imported)) return "screen does no I/O"
  if (imported === "node:child_process" && !file.endsWith("processes.ts")) return "only Processes starts child processes"
  const inBrowser = file.includes(`${sep}page${sep}`)
  return CLI_ONLY.test(imported) && layer !== "cli" && layer !== "mcp" && !inBrowser ? "only cli and mcp may use that" : undefined
}

const problems = readdirSync(source, { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".ts"))
  .map((name) => join(source, name))
  .flatMap((file) =>
    [...readFileSync(file, "utf8").matchAll(IMPORT)].flatMap(([, imported = ""]) => {
      const problem = problemWith(file, imported)
      return problem === undefined ? [] : [`${file} imports ${imported}: ${problem}`]
    })
  )

for (const problem of problems) console.error(problem)
process.exitCode = problems.length > 0 ? 1 : 0
