import { join } from "node:path"
import sharp from "sharp"
import { expect, it } from "vitest"
import { contains } from "../../src/screen/geometry.ts"
import { DRAWN_CONTROLS } from "../bench/picture-texts.ts"
import { attach, scratch } from "../support/rig.ts"
import { startStandin } from "./start.ts"

export const pictureChecks = (shared: string) => {
  it("reads the Chinese dialog that a game draws, and taps each of its buttons", async () => {
    const [capture, image] = [join(shared, "data/more-screens/game-dialog-not-in-tree"), join(scratch(), "screen.png")]
    await sharp(`${capture}.jpg`).toFile(image)
    const { wda } = await startStandin(shared, { screens: { page: { source: `${capture}.xml`, image } } })
    const { call } = attach(wda.url, {}, () => {}, true)
    expect((await call("pua_observe")).outline).toMatch(/ocr 退出游戏\n\w+ ocr 取消\n\w+ ocr 确定$/)
    for (const [label, button] of Object.entries(DRAWN_CONTROLS)) {
      await call("pua_tap", { selector: { label } })
      expect(contains(button, wda.taps.at(-1))).toBe(true)
    }
  })
}
