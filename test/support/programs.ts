// Other makers' programs that tests run. Together they take 870 MB, so `npm run programs` installs them, and `npm ci` does not.
import { existsSync } from "node:fs"
import { join } from "node:path"
import type { TestContext } from "vitest"

const FOLDER = join(import.meta.dirname, "../../node_modules/.cache/programs/node_modules")
const [system, chip] = [process.platform, process.arch === "x64" ? "amd64" : process.arch]

const PATHS = {
  ios: `go-ios/dist/go-ios-${system}-${chip}_${system}_${chip}/ios`,
  codex: ".bin/codex",
  claude: `@anthropic-ai/claude-code-${system}-${process.arch}/claude`
}

export const pathOf = (name: keyof typeof PATHS) => join(FOLDER, PATHS[name])

/** The path of a program. Without it the test is skipped, except in CI, where it fails. */
export const realProgram = (context: TestContext, name: keyof typeof PATHS) => {
  const path = pathOf(name)
  if (existsSync(path)) return path
  if (process.env.CI) throw new Error(`CI needs ${name}: run \`npm run programs\`.`)
  console.warn(`Skipped, since \`npm run programs\` has not installed ${name}: ${context.task.name}`)
  return context.skip()
}
