import { moved } from "../../screen/geometry.ts"
import type { Arrival, Device } from "../device/device.ts"
import type { Quirk } from "../device/quirk-names.ts"
import { type Element, nearest } from "../device/scene.ts"
import { characters } from "../ui/text.ts"

export const OVERLAY_APP = "com.apple.siri.IntelligentLight"

const ZOOM_MS = 500
const WOBBLE_MS = 800
const BUSY_MS = 2000
const STALLED_COOL_OFF_MS = 18_000
const KEYBOARD_ERROR = 40
const BARS = new Set(["NavigationBar", "TabBar", "Toolbar"])

/** Says which quirks are on, and works out those that depend on what happened before. */
export class Quirks {
  private readonly device: Device
  /** The last page that a request brought up, and when it stopped sliding. */
  private requested: { readonly arrival: Arrival; readonly restedAt: number; searched: boolean } | undefined
  private readonly turns = { wobble: 0, exactDrag: 0, fling: 0 }

  constructor(device: Device) {
    this.device = device
  }

  has(quirk: Quirk): boolean {
    return this.device.state.quirks.includes(quirk)
  }

  /** Runs a write, and notes whether it changed the page. */
  async watch(write: () => unknown): Promise<unknown> {
    const before = this.device.arrival
    try {
      return await write()
    } finally {
      const { arrival, transition } = this.device
      if (arrival !== undefined && arrival !== before)
        this.requested = { arrival, restedAt: transition?.end ?? arrival.at, searched: false }
    }
  }

  failsLookup(): boolean {
    const { page } = this
    if (page === undefined || page.searched) return false
    page.searched = true
    return this.has("staleLookup")
  }

  isZooming(): boolean {
    const arrival = this.page?.arrival
    return this.has("openingZoom") && arrival?.newApp === true && this.since(arrival.at) < ZOOM_MS
  }

  /** How long a cool-off that is capped at `capMs` must last, whether or not anything moves. */
  busyMs(capMs: number): number {
    if (!this.has("busyAfterDrag") || capMs <= 0 || this.since(this.device.draggedAt) >= BUSY_MS) return 0
    return capMs < 1000 ? STALLED_COOL_OFF_MS : capMs
  }

  ignoresExactDrag(): boolean {
    return this.has("exactDragIgnored") && this.turns.exactDrag++ % 2 === 0
  }

  /** How many points further than it should a drag carries a list. */
  overshoot(through: "actions" | "xctest"): number {
    const always = this.has("alwaysFlings")
    const { height } = this.device.frame
    if (through === "xctest") return always ? height / 2 : 0
    // Steps of the golden ratio look random, and are the same in every run.
    return always || this.has("glideFlings") ? height * (0.5 + ((++this.turns.fling * 0.618) % 1)) : 0
  }

  /** What reaches the field when this is typed. */
  garble(text: string): string {
    const kept = this.has("droppedKeys") ? characters(text).toSpliced(2, 1).join("") : text
    if (!this.has("smartPunctuation")) return kept
    return kept
      .replace(/(?<=^|[\s([{])"/g, "“")
      .replace(/(?<=^|[\s([{“])'/g, "‘")
      .replaceAll('"', "”")
      .replaceAll("'", "’")
  }

  /** Gives a function that moves an element to where a snapshot that begins now reports it. Touches go by its true place. */
  misplacing(reader: "source" | "find"): (element: Element) => void {
    const wobbles = this.has("wobble") && this.since(this.page?.restedAt) < WOBBLE_MS && this.turns.wobble++ % 2 === 0
    const { window } = this.device.state
    const raised = this.has("keyboardFrameDiffers") && reader === "source"
    return (element) => {
      const { rect, view } = element
      if (wobbles && view.type === "Button" && nearest(element, ({ type }) => BARS.has(type)))
        element.rect = { ...rect, x: rect.x + 1 }
      if (raised && nearest(element, ({ type }) => type === "Keyboard")) element.rect = { ...rect, y: rect.y - KEYBOARD_ERROR }
      if (window !== undefined) element.rect = moved(element.rect, window.origin)
    }
  }

  /** The page on the screen, if a request brought it up. */
  private get page(): Quirks["requested"] {
    return this.requested?.arrival === this.device.arrival ? this.requested : undefined
  }

  private since(time: number | undefined): number {
    return this.device.clock.now() - (time ?? -Infinity)
  }
}
