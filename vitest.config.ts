import { join } from "node:path"
import { defineConfig } from "vitest/config"

const source = (name: string): string => join(import.meta.dirname, "src", name)

/** It replaces a module, so it needs every module loaded afresh. */
const MOCKING = "test/tools/new-tool.test.ts"

export default defineConfig({
  // The examples import the package by its name, as a user's program does.
  resolve: { alias: { "iphone-use/testing": source("testing.ts"), "iphone-use": source("index.ts") } },
  test: {
    // A worker keeps its modules from file to file. Loading them again for each would take a quarter of the suite's time.
    poolOptions: { forks: { isolate: false } },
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
