import { setMaxListeners } from "node:events"
import { setTimeout as sleep } from "node:timers/promises"

/** The phone's time: real time plus the modelled time that was not slept, so animations run alike at any latency. */
export class Clock {
  private skipped = 0
  private readonly latency: number
  private readonly stopped = new AbortController()

  constructor(latency: number) {
    this.latency = latency
    setMaxListeners(0, this.stopped.signal)
  }

  now(): number {
    return performance.now() + this.skipped
  }

  async spend(ms: number): Promise<void> {
    const end = this.now() + ms
    if (ms * this.latency >= 1) await this.sleep(ms * this.latency)
    this.skipped += Math.max(0, end - this.now())
  }

  advance(ms: number): void {
    if (!Number.isFinite(ms) || ms < 0) throw new RangeError(`The virtual phone's clock cannot advance by ${ms} ms.`)
    this.skipped += ms
  }

  /** Waits in real time, or until the phone is stopped. */
  async sleep(ms: number): Promise<void> {
    await sleep(ms, undefined, { signal: this.stopped.signal }).catch(() => undefined)
  }

  stop(): void {
    this.stopped.abort()
  }
}
