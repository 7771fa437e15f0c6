import { join } from "node:path"
import { defineConfig } from "vitest/config"
import { BaseSequencer, type TestSpecification } from "vitest/node"

const source = (name: string): string => join(import.meta.dirname, "src", name)

/** It replaces a module, so it needs every module loaded afresh. */
const MOCKING = "test/tools/new-tool.test.ts"

/** A long file that began last would leave the other workers idle. */
const LONGEST = ["shared", "phone/selftest", "setup/restart", "ocr/game", "cli/tool-call", "tools/scrolling", "fleet/", "proof/"]

class LongestFirst extends BaseSequencer {
  override async sort(files: Array<TestSpecification>): Promise<Array<TestSpecification>> {
    const rank = ({ moduleId }: TestSpecification): number =>
      [...LONGEST, ""].findIndex((name) => moduleId.includes(`/test/${name}`))
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b))
  }
}

export default defineConfig({
  // The examples import the package by its name, as a user's program does.
  resolve: { alias: { "iphone-use/testing": source("testing.ts"), "iphone-use": source("index.ts") } },
  test: {
    // A worker keeps its modules from file to file. Loading them again for each would take a quarter of the suite's time.
    // A larger young generation spares it many collections.
    poolOptions: { forks: { isolate: false, execArgv: ["--max-semi-space-size=64"] } },
    sequence: { sequencer: LongestFirst },
    projects: [
      { extends: true, test: { name: "shared", include: ["test/**/*.test.ts"], exclude: [MOCKING] } },
      { extends: true, test: { name: "isolated", include: [MOCKING], pool: "threads" } }
    ],
    unstubEnvs: true,
    testTimeout: 60_000,
    hookTimeout: 60_000,
    // Many tests wait for a process. The two are equal because ending an idle worker aborts a run that keeps its modules.
    maxWorkers: 5,
    minWorkers: 5,
    expect: { poll: { timeout: 15_000 } }
  }
})
