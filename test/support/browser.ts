import { existsSync } from "node:fs"
import { delimiter, join } from "node:path"
import { chromium } from "playwright-core"
import { onTestFinished, type TestContext } from "vitest"

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"]

export const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => NAMES.map((name) => join(folder, name)))
  .find((path) => existsSync(path))

/** Starts the Chromium on PATH for the length of a test. Without one the test is skipped, except in CI, where it fails. */
export const launchBrowser = async (context: TestContext) => {
  if (executablePath === undefined) {
    if (process.env.CI) throw new Error("CI needs Chromium on PATH.")
    console.warn(`Skipped, since there is no Chromium on PATH: ${context.task.name}`)
    context.skip()
  }
  const browser = await chromium.launch({ executablePath })
  onTestFinished(() => browser.close())
  return browser
}
