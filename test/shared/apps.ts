import { Effect } from "effect"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { parseDevicectlApps } from "../../src/setup/backends/xcode.ts"
import { catalogueCandidates, matchApps } from "../../src/apps/match.ts"

export const appChecks = (sharedDir: string) => {
  const read = (name: string) => readFileSync(join(sharedDir, "data", name), "utf8")

  it("reads devicectl's captured list of apps, and does not take its captured failure for one", () => {
    const listed = parseDevicectlApps(read("xcode/devicectl-info-apps.json"))
    expect(Effect.runSync(listed)).toEqual([{ name: "Bundle", bundle_id: "com.example.flutterApp" }])
    const failed = parseDevicectlApps(read("xcode/devicectl-info-apps-device-not-found.json"))
    expect(Effect.runSync(Effect.flip(failed)).code).toBe("app_lookup_unavailable")
  })

  it("finds each app of app-ids.tsv by its name, and no other", () => {
    const rows = read("app-ids.tsv").trim().split(/\r?\n/).slice(1)
    expect(rows).toHaveLength(36)
    for (const [name, id] of rows.map((row) => row.split("\t"))) {
      expect(matchApps(name!, catalogueCandidates(undefined)).map((app) => app.bundle_id)).toEqual([id])
    }
  })
}
