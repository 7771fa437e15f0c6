import { execFile } from "node:child_process"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { promisify } from "node:util"
import { ENV, LAUNCHER, newFolder } from "./callers.ts"
import { type Findings, fixed, timed, times } from "./figures.ts"
import { virtualRack } from "./phones.ts"

const PAGES = ["General", "Battery", "Wi-Fi", "Bluetooth"]
const FLOWS = 24
const PHONES = 4

const flowFor = (page: string) => `version: 1
steps:
  - launch_app: { bundle_id: com.apple.Preferences, restart: true }
  - tap: { selector: { label: ${page} } }
  - assert: { selector: { type: NavigationBar, name: ${page} } }
  - tap: { selector: { label: Settings, type: Button } }
  - assert: { selector: { label: Airplane Mode } }
`

export const suiteOf = (flows: number) => {
  const folder = newFolder()
  for (let at = 0; at < flows; at++) writeFileSync(join(folder, `flow-${at}.yaml`), flowFor(PAGES[at % PAGES.length]!))
  return folder
}

/** The whole command by the wall clock, its start included. It throws unless every flow passes. */
export const secondsToRun = async (args: Array<string>) =>
  (await timed(() => promisify(execFile)(process.execPath, [LAUNCHER, "run", ...args], { env: ENV }))).ms / 1000

const secondsOn = async (count: number, folder: string) => {
  const { stateDir, names, close } = await virtualRack(count, { latency: 1 })
  const devices = names.flatMap((name) => ["--device", name])
  try {
    return await secondsToRun([folder, "--state-dir", stateDir, ...devices])
  } finally {
    await close()
  }
}

export const severalPhones = async (): Promise<Findings> => {
  const folder = suiteOf(FLOWS)
  const [one, several] = [await secondsOn(1, folder), await secondsOn(PHONES, folder)]
  const row = {
    measure: `A suite of ${FLOWS} flows on ${PHONES} phones, modelled s`,
    product: fixed(several, 1),
    baseline: `${fixed(one, 1)} (one phone)`,
    ratio: times(one / several),
    target: "3.5x",
    met: one / several >= 3.5
  }
  return { rows: [row] }
}
