import type { Clock } from "../device/clock.ts"

/** `source` is a public measurement, lettered as in docs/virtual-phone.md, or "assumed". */
const figure = (ms: number, source: string): { readonly ms: number; readonly source: string } => ({ ms, source })

/** What each piece of WebDriverAgent's work takes. A model for comparing strategies, not a measurement of any phone. */
export const COSTS = {
  request: figure(5, "E: a lock check takes 5 ms"),
  snapshot: figure(45, "assumed: the part of an app snapshot that does not grow with the tree"),
  node: figure(1.2, "A: an ordinary read takes 130-210 ms"),
  nodeOfLargeTree: figure(2.5, "B: 2,000 nodes take 4.9 s"),
  matchInLargeTree: figure(0.55, "B: a find on 2,000 nodes takes 6 s"),
  find: figure(150, "E: a find in Settings takes 290-440 ms"),
  visible: figure(9.4, "A: with visible and accessible, a read of 0.12 s takes 0.95"),
  accessible: figure(2.6, "A: accessible alone multiplies a read by 2.5"),
  elementSnapshot: figure(30, "assumed"),
  hittable: figure(110, "E: a hit test in Settings takes 110-210 ms"),
  hitTestInLargeTree: figure(0.5, "E: a hit test takes 2.1 s where a find takes 12"),
  event: figure(360, "A: a W3C tap takes 480 ms; E: a click takes 490-720 ms"),
  keystroke: figure(5, "E: 400 characters take 8.7 s at 60 a second, and 15.7 s at 30"),
  alertSearch: figure(190, "D: checking for an alert takes 0.4 s"),
  settingsWrite: figure(45, "assumed"),
  activeApps: figure(25, "assumed: no snapshot is taken"),
  screenshot: figure(135, "E: a screenshot takes 140 ms"),
  appSwitch: figure(400, "assumed"),
  unattachedLaunch: figure(695, "D: launchUnattached returns in 0.7 s"),
  pasteboard: figure(2000, "assumed, from a wait in WebDriverAgent's source")
} as const

/** The share of a snapshot that each point of `/actions` costs. Source A's glide of 1.1-1.3 s implies 60 ms a point. */
export const POINT_SHARE = 0.4

/** Nodes past this many cost the large tree's rate. */
const ORDINARY_NODES = 100

export const largeNodes = (nodes: number): number => Math.max(0, nodes - ORDINARY_NODES)

export interface Bill {
  /** Snapshots of the whole app. */
  snapshots: number
  elementSnapshots: number
  /** The part of `modelledMs` spent waiting for the screen to stop. */
  waitedMs: number
  modelledMs: number
}

/** Charges one request's work to its bill, and moves the phone's clock on. */
export class Meter {
  private readonly bill: Bill
  private readonly clock: Clock

  constructor(bill: Bill, clock: Clock) {
    this.bill = bill
    this.clock = clock
  }

  spend(ms: number): Promise<void> {
    this.bill.modelledMs += ms
    return this.clock.spend(ms)
  }

  charge(work: keyof typeof COSTS, times = 1): Promise<void> {
    if (work === "elementSnapshot") this.bill.elementSnapshots += times
    return this.spend(COSTS[work].ms * times)
  }

  snapshot(nodes: number, times = 1, share = 1): Promise<void> {
    this.bill.snapshots += times
    const large = largeNodes(nodes)
    return this.spend(times * share * (COSTS.snapshot.ms + (nodes - large) * COSTS.node.ms + large * COSTS.nodeOfLargeTree.ms))
  }

  wait(ms: number): Promise<void> {
    this.bill.waitedMs += ms
    return this.spend(ms)
  }
}
