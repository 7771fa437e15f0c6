import type { Point, Size } from "../../screen/geometry.ts"
import type { Frame, Touched } from "../protocol.ts"
import { byId, make, part } from "./dom.ts"

const canvas = byId("picture", HTMLCanvasElement)

export const drawFrame = async ({ data, width, height }: Frame): Promise<void> => {
  const bitmap = await createImageBitmap(new Blob([Uint8Array.from(atob(data), (byte) => byte.charCodeAt(0))]))
  Object.assign(canvas, { width, height }).getContext("2d")?.drawImage(bitmap, 0, 0)
  bitmap.close()
  document.documentElement.style.setProperty("--ratio", String(width / height))
}

export const erasePicture = (): void => {
  canvas.getContext("2d")?.clearRect(0, 0, canvas.width, canvas.height)
  part("marks").replaceChildren()
}

export const placeOf = ({ x, y }: Point, { width, height }: Size): { readonly left: string; readonly top: string } => ({
  left: `${(x / width) * 100}%`,
  top: `${(y / height) * 100}%`
})

const LINGER_MILLIS = 900

/** Shows where a finger went, and then fades. */
export const markTouch = ({ point, from = point, to = from, viewport, duration_ms = 0 }: Touched): void => {
  if (from === undefined || to === undefined) return
  const mark = part("marks").appendChild(make("div", "mark"))
  const end = placeOf(to, viewport)
  const keyframes = [placeOf(from, viewport), { ...end, opacity: 1, offset: 0.6 }, { ...end, opacity: 0 }]
  mark.animate(keyframes, duration_ms + LINGER_MILLIS).onfinish = () => mark.remove()
}
