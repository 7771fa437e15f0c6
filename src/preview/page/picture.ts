import type { Point, Rect, Size } from "../../screen/geometry.ts"
import type { Frame, Touched } from "../protocol.ts"
import { byId, make, part } from "./dom.ts"

const canvas = byId("picture", HTMLCanvasElement)

export const drawJpeg = async (on: HTMLCanvasElement, base64: string, options: ImageBitmapOptions = {}): Promise<void> => {
  const bitmap = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))]), options)
  Object.assign(on, { width: bitmap.width, height: bitmap.height }).getContext("2d")?.drawImage(bitmap, 0, 0)
  bitmap.close()
}

export const drawFrame = async ({ data, width, height }: Frame): Promise<void> => {
  await drawJpeg(canvas, data)
  document.documentElement.style.setProperty("--ratio", String(width / height))
}

const SAMPLE_SIDE = 426

/** A small copy of the picture on show, to compare with a later one. */
export const samplePicture = (): ImageData => {
  const scale = SAMPLE_SIDE / Math.max(canvas.width, canvas.height)
  const [width, height] = [Math.round(canvas.width * scale), Math.round(canvas.height * scale)]
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true })
  context?.drawImage(canvas, 0, 0, width, height)
  return context?.getImageData(0, 0, width, height) ?? new ImageData(width, height)
}

export const erasePicture = (): void => {
  canvas.getContext("2d")?.clearRect(0, 0, canvas.width, canvas.height)
  part("marks").replaceChildren()
}

export const placeOf = ({ x, y }: Point, { width, height }: Size): { readonly left: string; readonly top: string } => ({
  left: `${(x / width) * 100}%`,
  top: `${(y / height) * 100}%`
})

export const boxStyle = (box: Rect, within: Size): Readonly<Record<string, string>> => {
  const { left: width, top: height } = placeOf({ x: box.width, y: box.height }, within)
  return { ...placeOf(box, within), width, height }
}

const LINGER_MILLIS = 900

/** Shows where a finger went, and then fades. */
export const markTouch = ({
  point,
  from = point,
  to = from,
  viewport,
  duration_ms = 0
}: Omit<Touched, "id" | "at" | "kind">): void => {
  if (from === undefined || to === undefined) return
  const mark = part("marks").appendChild(make("div", "mark"))
  const end = placeOf(to, viewport)
  const keyframes = [placeOf(from, viewport), { ...end, opacity: 1, offset: 0.6 }, { ...end, opacity: 0 }]
  mark.animate(keyframes, duration_ms + LINGER_MILLIS).onfinish = () => mark.remove()
}
