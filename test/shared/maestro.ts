import { Effect, Either } from "effect"
import { join } from "node:path"
import { expect, it } from "vitest"
import { loadFlow } from "../../src/flows/file/load.ts"
import { runFlow } from "../../src/index.ts"
import { filesUnder, maestroOf, workspace } from "../flows/support.ts"
import { startStandin } from "./start.ts"

export const maestroChecks = (shared: string) => {
  it("accepts every public flow", () => {
    const flows = filesUnder(join(shared, "data/maestro")).filter((path) => /(?<!\/config)\.ya?ml$/.test(path))
    const refusals = flows.flatMap((path) => {
      const flow = Effect.runSync(Effect.either(loadFlow(path, { inspecting: true })))
      return Either.isLeft(flow) ? [flow.left.message] : []
    })
    expect([flows.length > 150, ...refusals]).toEqual([true])
  })

  it("runs one on the stand-in", async () => {
    const { wda, runtime } = await startStandin(shared, {})
    const commands = [
      "launchApp",
      "scrollUntilVisible: { element: Café .Menu. }",
      "copyTextFrom: Café.*\n- tapOn: ${maestro.copiedText}",
      "tapOn: { id: Enabled, width: 51 }\n- assertVisible: { checked: true }",
      "tapOn: Name\n- inputText: wrong\n- eraseText\n- pasteText\n- eraseText: 7\n- inputRandomNumber: 2\n- pressKey: Enter",
      "retry: { commands: [tapOn: Settings, assertNotVisible: Enabled] }",
      "swipe: { direction: DOWN }\n- scroll\n- longPressOn: { point: '50%,50%' }",
      "openLink: https://example.com/\n- pressKey: Home"
    ]
    const flow = workspace({ "flow.yaml": maestroOf(commands, "", "com.apple.Preferences") })
    const { step, error } = await runtime.runPromise(runFlow(flow))
    expect([step, error?.message]).toEqual([undefined, undefined])
    expect(wda.taps.map(({ control }: any) => control.label)).toEqual(['Café "Menu"', "Enabled", "Name", "Settings"])
    expect(wda.typed.at(-1)).toMatchObject({ submitted: true, result: expect.stringMatching(/^Café\d\d$/) })
    expect(wda.state).toMatchObject({ urls: ["https://example.com/"], foreground: "com.apple.springboard" })
  })
}
