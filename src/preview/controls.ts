import { aimAt } from "../screen/cover/aim.ts"
import { uncoveredPart } from "../screen/cover/layout.ts"
import { drawnLines, type Screen } from "../screen/screen.ts"
import { isTouchable } from "../screen/tree/node.ts"
import type { Control } from "./protocol.ts"

/** What the owner can aim at by keyboard. On a page that marks nothing as a control, that is every line. */
export const controlsOn = (screen: Screen): ReadonlyArray<Control> => {
  const lines = drawnLines(screen).filter(({ node }) => node.type !== "StatusBar")
  const controls = lines.filter(({ node }) => isTouchable(node))
  return (controls.length > 0 ? controls : lines).flatMap(({ node, texts }) => {
    const [aim, box] = [aimAt(screen, node), uncoveredPart(screen.layout, node)]
    const name = texts.map(({ text }) => text).join(", ") || node.placeholder || node.value
    return "point" in aim && box !== undefined ? [{ name, box, point: aim.point }] : []
  })
}
