import { existsSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { appChecks } from "./shared/apps.ts"
import { captureChecks } from "./shared/captures.ts"
import { maestroChecks } from "./shared/maestro.ts"
import { pictureChecks } from "./shared/pictures.ts"
import { standinChecks } from "./shared/standin.ts"
import { xcodeChecks } from "./shared/xcode.ts"

// Captures from real phones and a second imitation of WebDriverAgent are kept beside the checkout, not in it.
const shared = join(import.meta.dirname, "../../shared")
const present = existsSync(join(shared, "standin"))

if (present) {
  describe("captured screens", () => captureChecks(shared))
  describe("the output of Apple's programs", () => xcodeChecks(shared))
  describe("apps", () => appChecks(shared))
  describe("Maestro's flows", () => maestroChecks(shared))
  describe("captured pictures", () => pictureChecks(shared))
  describe("the stand-in", () => standinChecks(shared))
} else if (process.env.CI) {
  it("has the shared folder", () => expect(present, `CI needs ${shared}`).toBe(true))
} else {
  console.warn(`Skipped the checks against captured data: there is no ${shared}`)
  it.skip("checks against captured data", () => expect(present).toBe(true))
}
