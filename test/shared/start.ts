import { join } from "node:path"
import { expect, onTestFinished } from "vitest"
import { attach } from "../support/rig.ts"

export const standinModule = (shared: string, name: string): Promise<any> =>
  import(/* @vite-ignore */ join(shared, "standin", name))

/** The stand-in with the tools attached. The test fails if it was asked for a route that WebDriverAgent lacks. */
export const startStandin = async (shared: string, options: any) => {
  const wda = await (await standinModule(shared, "wda.mjs")).startWda(options)
  onTestFinished(async () => {
    await wda.close()
    expect(wda.requests.filter((request: any) => request.unknown || request.crash).map((request: any) => request.path)).toEqual(
      []
    )
  })
  // Where nothing moves, there is nothing to wait for.
  return { wda, ...attach(wda.url, {}, options.animate || options.quirks ? undefined : () => {}) }
}
