import { Effect } from "effect"
import { mkdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { build, buildBinary } from "plist"
import { answerHold } from "../../src/owner/approvals.ts"
import { IPhone } from "../../src/tools/iphone.ts"
import { scratch } from "../support/rig.ts"

export const SHOP = "com.example.shop"

/** An `.app` folder, whose name a shell or an option parser would trip over. */
export const makeBuild = ({ id = SHOP, platform = "iPhoneOS", binary = true, folder = scratch() } = {}) => {
  const path = join(folder, "-My $(Shop) [1].app")
  const info = {
    CFBundleIdentifier: id,
    CFBundleName: "Shop",
    CFBundleExecutable: "Shop",
    CFBundleShortVersionString: "2.1",
    CFBundleSupportedPlatforms: [platform]
  }
  mkdirSync(path, { recursive: true })
  writeFileSync(join(path, "Info.plist"), binary ? buildBinary(info) : build(info))
  writeFileSync(join(path, "Shop"), "code")
  return path
}

export const answer = ({ runtime }: any, error: any, approved = true) =>
  runtime.runPromise(Effect.flatMap(IPhone, (phone) => phone.provide(answerHold(error.hold.id, approved, "terminal"))))

export const setPolicy = (stateDir: string, policy: object) => {
  mkdirSync(stateDir, { recursive: true })
  writeFileSync(join(stateDir, "policy.json"), JSON.stringify(policy))
}
