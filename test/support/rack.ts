import { mkdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import type { VirtualPhoneOptions } from "../../src/virtual/virtual-phone.ts"
import { scratch, startPhone } from "./rig.ts"

/** A state directory in which a virtual phone has been set up under each name. `""` is the unnamed phone. */
export const setUpRack = async (names: Array<string>, options: VirtualPhoneOptions = {}) => {
  const stateDir = join(scratch(), "state")
  const phones = await Promise.all(names.map(() => startPhone(options)))
  for (const [at, name] of names.entries()) {
    const folder = name === "" ? stateDir : join(stateDir, "devices", name)
    mkdirSync(folder, { recursive: true })
    writeFileSync(join(folder, "config.json"), JSON.stringify({ local_port: Number(new URL(phones[at]!.url).port) }))
  }
  const writeCounts = () => phones.map(({ requests }) => requests.filter(({ write }) => write).length)
  return { stateDir, phones, where: ["--state-dir", stateDir], writeCounts }
}
