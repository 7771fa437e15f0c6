import { join } from "node:path"
import { PATHS } from "../../store/files.ts"
import { PROJECT } from "../jobs/source.ts"
import { type RunnerConfig, runnerVariables } from "../runner-config.ts"
import type { Runner } from "./backend.ts"

const ACTIONS = { build: "build-for-testing", launch: "test-without-building" }

/** Real phones and simulators take the same command line, apart from its signing arguments. */
export const xcodebuild =
  (signing: (config: RunnerConfig) => ReadonlyArray<string>): Runner["invocation"] =>
  (files, config, step) => {
    const flags = Object.entries({
      "-project": files.path(join(PATHS.buildCopy, PROJECT)),
      "-scheme": "WebDriverAgentRunner",
      "-configuration": "Debug",
      "-destination": `id=${config.udid}`,
      "-derivedDataPath": files.path(PATHS.derivedData)
    })
    const forRunner = runnerVariables(config)
    // The scheme fills the runner's environment from the build settings of the same names.
    const buildSettings = forRunner.map(([name, value]) => `${name}=${value}`)
    // xcodebuild also hands the runner any variable with this prefix, whatever the scheme says.
    const variables = Object.fromEntries(forRunner.map(([name, value]) => [`TEST_RUNNER_${name}`, String(value)]))
    return {
      command: ["xcodebuild", ...flags.flat(), ...signing(config), ...buildSettings, ACTIONS[step]],
      directory: files.path(PATHS.buildCopy),
      env: { ...variables, NSUnbufferedIO: "YES" }
    }
  }
