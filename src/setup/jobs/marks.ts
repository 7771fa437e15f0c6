import { hash } from "node:crypto"
import { join } from "node:path"
import { PATHS } from "../../store/files.ts"
import { PROJECT } from "./source.ts"

/** For each program that a worker keeps running, words of its command line that belong to one state directory alone. */
export const marksOf = (stateDir: string): Readonly<Record<"xcodebuild" | "tunnel" | "runwda", string>> => ({
  xcodebuild: `-project ${join(stateDir, PATHS.buildCopy, PROJECT)}`,
  tunnel: `--pair-record-path=${join(stateDir, PATHS.tunnelKeys)}`,
  // This command takes no path, so the runner is given a variable that it does not read.
  runwda: `--env=IPHONE_USE_OWNER=${hash("sha256", stateDir).slice(0, 16)}`
})
