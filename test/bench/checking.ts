import assert from "node:assert/strict"
import { execFile } from "node:child_process"
import { mkdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { promisify } from "node:util"
import { ENV, LAUNCHER, newFolder } from "./callers.ts"
import { type Findings, fixed, median, timed } from "./figures.ts"

const FLOWS = 200
const TARGET_SECONDS = 2

const lines = (line: (at: number) => string) => Array.from({ length: 8 }, (_, at) => line(at)).join("")

/** Each flow has 25 steps and includes a subflow of 8. */
const FORMATS = {
  "of our own": {
    subflow: `version: 1\nparams: { who: a }\nsteps:\n${lines((at) => `  - type_text: { label: Field ${at}, text: "\${who}" }\n`)}`,
    flow: (nth: number) =>
      `version: 1\ntags: [smoke]\nsteps:\n  - run_flow: { file: parts/sign-in.yaml, params: { who: user${nth} } }\n` +
      lines((at) => `  - tap: Row ${at}\n  - assert: { label: Total, below: Row ${nth} }\n  - { when: Later, tap: Later }\n`)
  },
  "of Maestro's": {
    subflow: `appId: com.example.shop\n---\n${lines((at) => `- inputText: \${WHO + ${at}}\n`)}`,
    flow: (nth: number) =>
      `appId: com.example.shop\ntags: [smoke]\n---\n- runFlow: { file: parts/sign-in.yaml, env: { WHO: user${nth} } }\n` +
      lines(
        (at) => `- tapOn: Row ${at}\n- assertVisible:\n    text: Total.*\n    below: Row ${nth}\n- openLink: shop://row/${at}\n`
      )
  }
}

/** `iphone-use run --check` on a folder, by the wall clock and with its start included. */
export const checking = async (): Promise<Findings> => {
  const rows = []
  for (const [name, { subflow, flow }] of Object.entries(FORMATS)) {
    const folder = newFolder()
    mkdirSync(join(folder, "parts"))
    writeFileSync(join(folder, "parts/sign-in.yaml"), subflow)
    for (let nth = 0; nth < FLOWS; nth++) writeFileSync(join(folder, `flow-${nth}.yaml`), flow(nth))
    const runs = []
    for (let round = 0; round < 5; round++) {
      const args = [LAUNCHER, "run", folder, "--check", "--json", "--state-dir", newFolder()]
      const { result, ms } = await timed(() => promisify(execFile)(process.execPath, args, { env: ENV }))
      assert.equal(JSON.parse(result.stdout).flows.length, FLOWS)
      runs.push(ms / 1000)
    }
    const [measure, seconds] = [`Checking ${FLOWS} flows ${name}, s`, median(runs)]
    rows.push({
      measure,
      product: fixed(seconds, 2),
      baseline: "",
      ratio: "",
      target: `${TARGET_SECONDS} s`,
      met: seconds < TARGET_SECONDS
    })
  }
  return { rows }
}
