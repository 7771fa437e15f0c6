import { createHash, randomUUID } from "node:crypto"
import type { Size } from "../../screen/geometry.ts"
import type { PhoneState } from "../device/state.ts"

const CACHE_SIZE = 1024

/** A new session resets these. */
const SESSION_SETTINGS = {
  waitForIdleTimeout: 10,
  animationCoolOffTimeout: 2,
  snapshotMaxDepth: 50,
  snapshotMaxChildren: 2 ** 31 - 1,
  accessibilityDeadline: 0,
  shouldUseCompactResponses: true,
  elementResponseAttributes: "type,label",
  useFirstMatch: false,
  boundElementsByIndex: false,
  maxTypingFrequency: 60,
  screenshotQuality: 3,
  screenshotOrientation: "auto",
  defaultActiveApplication: "auto",
  defaultAlertAction: ""
}

/** Only a restart resets these. */
const PROCESS_SETTINGS = {
  mjpegServerFramerate: 10,
  mjpegServerScreenshotQuality: 25,
  mjpegScalingFactor: 100,
  mjpegFixOrientation: false,
  respectSystemAlerts: false,
  enforceCustomSnapshots: false,
  includeHittableInPageSource: false,
  reduceMotion: false
}

const CAPABILITIES = new Set([
  "waitForIdleTimeout",
  "accessibilityDeadline",
  "maxTypingFrequency",
  "defaultAlertAction",
  "shouldUseCompactResponses",
  "elementResponseAttributes"
])

export type Setting = keyof typeof SESSION_SETTINGS | keyof typeof PROCESS_SETTINGS

/** What the WebDriverAgent process remembers: its one session, its settings and the elements it has handed out. */
export class Agent {
  mjpegPort: number | undefined
  private readonly state: PhoneState
  private readonly size: Size
  /** Element identities by id, least recently used first. */
  private readonly cache = new Map<string, string>()
  private readonly listeners: Array<(sessionId: string) => void> = []

  constructor(state: PhoneState, size: Size) {
    this.state = state
    this.size = size
    this.restart()
  }

  number(setting: Setting): number {
    return Number(this.state.settings[setting])
  }

  configure(settings: Readonly<Record<string, unknown>>): void {
    for (const [key, value] of Object.entries(settings))
      if (Object.hasOwn(this.state.settings, key)) this.state.settings[key] = value
  }

  startSession(capabilities: Readonly<Record<string, unknown>>): string {
    const named = Object.entries(capabilities).map(([key, value]) => [key.replace(/^appium:/, ""), value] as const)
    this.configure({ ...SESSION_SETTINGS, ...Object.fromEntries(named.filter(([key]) => CAPABILITIES.has(key))) })
    return (this.state.sessionId = randomUUID().toUpperCase())
  }

  endSession(): void {
    const { sessionId } = this.state
    this.state.sessionId = null
    this.cache.clear()
    if (sessionId !== null) for (const listener of this.listeners) listener(sessionId)
  }

  onSessionEnd(listener: (sessionId: string) => void): void {
    this.listeners.push(listener)
  }

  restart(): void {
    this.endSession()
    const inset = (0.2 * Math.min(this.size.width, this.size.height)).toFixed(2)
    Object.assign(this.state.settings, SESSION_SETTINGS, PROCESS_SETTINGS, { activeAppDetectionPoint: `${inset},${inset}` })
  }

  /** The same element always gets the same id. */
  remember(identity: string): string {
    const hash = createHash("sha256").update(identity).digest("hex").toUpperCase()
    const id = hash.replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, "$1-$2-$3-$4-$5")
    this.cache.delete(id)
    this.cache.set(id, identity)
    const [oldest] = this.cache.keys()
    if (this.cache.size > CACHE_SIZE && oldest !== undefined) this.cache.delete(oldest)
    return id
  }

  recall(id: string): string | undefined {
    const identity = this.cache.get(id)
    if (identity !== undefined) this.remember(identity)
    return identity
  }
}
