import { Option } from "effect"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { causesIn } from "../../src/setup/causes.ts"
import { isPresent, parseDevicectl, parseSimctl } from "../../src/setup/backends/devices.ts"
import { parseIdentities } from "../../src/setup/backends/signing.ts"
import { listeningHost } from "../../src/setup/jobs/serve.ts"

const KINDS: Record<string, string> = { "Developer Mode": "developer_mode", "Untrusted developer": "trust" }

/** The parsers, on what Apple's programs really print. */
export const xcodeChecks = (sharedDir: string) => {
  const captured = (name: string) => readFileSync(join(sharedDir, "data/xcode", name), "utf8")

  it("reads devicectl's captured lists", () => {
    const mixed = Option.getOrThrow(parseDevicectl(captured("devicectl-list-devices-mixed.json")))
    expect(mixed.map((phone) => [phone.name, phone.ios_version, phone.transport, isPresent(phone)])).toEqual([
      ["Example's iPhone", "unknown", "unknown", false],
      ["iPhone", "18.4.1", "wired", true]
    ])
    const [wifi] = Option.getOrThrow(parseDevicectl(captured("devicectl-list-devices-wifi.json")))
    expect([wifi!.udid, wifi!.transport, isPresent(wifi!)]).toEqual(["00008110-000A000000000001", "localNetwork", true])
  })

  it("keeps only the available iOS simulators of simctl's captured list", () => {
    const simulators = Option.getOrThrow(parseSimctl(captured("simctl-list.json")))
    expect(new Set(simulators.map((each) => each.ios_version))).toEqual(new Set(["13.7", "16.0"]))
    expect(simulators.filter(({ name }) => /Watch|TV/.test(name))).toEqual([])
  })

  it("finds the one development identity, and the address that a runner listens on", () => {
    expect([...parseIdentities(captured("security-find-identity.txt")).values()]).toEqual([
      expect.stringMatching(/^iPhone Developer/)
    ])
    expect(parseIdentities(captured("security-find-identity-none.txt")).size).toBe(0)
    expect(
      captured("xcodebuild-wda-started.txt")
        .split("\n")
        .flatMap((line) => listeningHost(line) ?? [])
    ).toEqual(["192.0.2.43"])
  })

  it("gives each known failure a cause of its kind, and each signing failure its own", () => {
    const rows = [...captured("failures.md").matchAll(/^\| ([\w ]+) \| (`.*?) \|/gm)].map(([, kind, signs]) => ({
      kind: KINDS[kind!] ?? kind!.toLowerCase(),
      signs: [...signs!.replace("` with code -3", " Code=-3`").matchAll(/`(.*?)`/g)].map(([, sign]) => sign!)
    }))
    expect(rows).toHaveLength(19)
    for (const { kind, signs } of rows) {
      for (const sign of signs)
        expect(
          causesIn(sign.toUpperCase()).map((cause) => cause.kind),
          sign
        ).toEqual([kind])
    }
    const signing = rows.filter(({ kind }) => kind === "signing").map(({ signs }) => signs[0]!)
    expect(new Set(signing.map((sign) => causesIn(sign)[0])).size).toBe(signing.length)
    signing.forEach((sign, at) => expect(causesIn(signing.slice(at).toReversed().join("\n"))).toEqual(causesIn(sign)))
  })
}
