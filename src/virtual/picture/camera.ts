import type { Device } from "../device/device.ts"
import { Scene } from "../device/scene.ts"
import type { PhoneState } from "../device/state.ts"
import { type Sketch, toSvg } from "./svg.ts"
import type { Typeface } from "./typeface.ts"

let typeface: Promise<Typeface> | undefined

const render = async (
  sketch: Sketch,
  scale: number,
  quality: number | undefined,
  window: PhoneState["window"]
): Promise<Buffer> => {
  typeface ??= import("./typeface.ts").then(({ loadTypeface }) => loadTypeface())
  const { default: sharp } = await import("sharp")
  const picture = sharp(Buffer.from(toSvg(sketch, scale, await typeface))).removeAlpha()
  if (window !== undefined) {
    const [{ origin, display }, { frame }] = [window, sketch]
    const pixels = (points: number): number => Math.max(0, Math.round(points * scale))
    const [right, bottom] = [display.width - frame.width - origin.x, display.height - frame.height - origin.y]
    picture.extend({ left: pixels(origin.x), top: pixels(origin.y), right: pixels(right), bottom: pixels(bottom) })
  }
  return (quality === undefined ? picture.png({ compressionLevel: 2 }) : picture.jpeg({ quality })).toBuffer()
}

/** Takes pictures of the screen as it is at the call, and draws again only when it has changed. */
export class Camera {
  private readonly device: Device
  private readonly last = new Map<string, { readonly key: string; readonly picture: Promise<Buffer> }>()

  constructor(device: Device) {
    this.device = device
  }

  /** Pixels to a point. */
  get scale(): number {
    const { height, width } = this.device.frame
    return Math.min(width, height) >= 700 || Math.max(width, height) < 700 ? 2 : 3
  }

  png(): Promise<Buffer> {
    return this.take("png", this.scale, undefined)
  }

  jpeg(percent: number, quality: number): Promise<Buffer> {
    return this.take("jpeg", (this.scale * percent) / 100, quality)
  }

  private take(format: string, scale: number, quality: number | undefined): Promise<Buffer> {
    const { capture, frame, hardware, state } = this.device
    const { painted, screen } = new Scene(this.device)
    const marks = painted.map(({ rect, view }) => ({
      rect,
      look: view.look,
      state: [view.label, view.value, view.selected, view.enabled].join()
    }))
    const sketch = { frame, marks, dark: screen.dark, rightToLeft: hardware.rightToLeft && capture === undefined }
    const key = JSON.stringify([sketch, scale, quality, state.window])
    const kept = this.last.get(format)
    if (kept?.key === key) return kept.picture
    const picture = render(sketch, scale, quality, state.window)
    this.last.set(format, { key, picture })
    return picture
  }
}
