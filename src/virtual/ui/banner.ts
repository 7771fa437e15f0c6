import { frameOf, type Rect } from "../../screen/geometry.ts"
import { group, shape, text, tile } from "./nodes.ts"
import { COLOR } from "./theme.ts"
import { box, type Frame, LAYER, type View } from "./view.ts"

export const bannerRect = (frame: Frame): Rect => box(8, 50, frame.width - 16, 100)

export const bannerWindow = (message: string, frame: Frame): View => {
  const rect = bannerRect(frame)
  const parts = [
    { ...tile("bell", COLOR.red, box(rect.x + 16, rect.y + 30, 40, 40)), ghost: true },
    shape(box(rect.x + 70, rect.y + 16, rect.width - 86, 20), { text: "Notification", size: 15, bold: true }),
    text(message, box(rect.x + 70, rect.y + 40, rect.width - 86, 40), { size: 15, wrap: true })
  ]
  const card = group("Other", rect, parts, { label: message, key: "banner", solid: true, look: { fill: COLOR.rule, radius: 24 } })
  return group("Window", frameOf(frame), [card], { slot: "banner", layer: LAYER.status, floating: true })
}
