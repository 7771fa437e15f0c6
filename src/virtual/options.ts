import * as Schema from "effect/Schema"
import type { Size } from "../screen/geometry.ts"
import { type Quirk, QUIRKS } from "./device/quirk-names.ts"
import type { LedgerRow } from "./device/state.ts"

/** How a virtual phone starts. */
export interface VirtualPhoneOptions {
  /** Any free port unless given. */
  readonly port?: number | undefined
  readonly mjpegPort?: number | undefined
  /** In points: 393x852 unless given. A size wider than it is high starts in landscape. */
  readonly size?: Size | undefined
  readonly rightToLeft?: boolean | undefined
  /** The bundle id of the app in front: the Home screen unless given. */
  readonly app?: string | undefined
  /** A captured page source to show in place of an app. */
  readonly source?: string | undefined
  readonly locked?: boolean | undefined
  /** How long pages, alerts and the keyboard take to arrive: 350 unless given. */
  readonly transitionMs?: number | (() => number) | undefined
  /** The share of modelled time that is really slept: 0 unless given, and 1 for a phone's pace. */
  readonly latency?: number | undefined
  /** The ledger's rows, or how many to make up: 500 unless given. */
  readonly ledgerRows?: number | ReadonlyArray<LedgerRow> | undefined
  /** The size of the feed's tree: 2,000 unless given. */
  readonly feedNodes?: number | undefined
  readonly scrollBars?: boolean | undefined
  /** Chooses the made-up ledger rows. */
  readonly seed?: number | undefined
  /** Something on the screen never stops moving. */
  readonly endlessAnimation?: boolean | undefined
  /** The sign-in app starts under an overlay of its own. */
  readonly whatsNew?: boolean | undefined
  /** `EVERYDAY_QUIRKS` unless given. */
  readonly quirks?: ReadonlyArray<Quirk> | undefined
}

const whole = (least: number, most: number) => Schema.Int.pipe(Schema.between(least, most))

const QuirkName = Schema.Literal(...QUIRKS).annotations({
  message: ({ actual }) => ({
    message: `there is no quirk ${JSON.stringify(actual)}. There are ${QUIRKS.join(", ")}.`,
    override: true
  })
})

/** The options that a wrong value would turn into a hang, a nonsensical screen or a test that proves nothing. */
export const Limits = Schema.Struct({
  port: Schema.optional(whole(0, 65_535)),
  mjpegPort: Schema.optional(whole(0, 65_535)),
  size: Schema.optional(Schema.Struct({ width: whole(280, 2000), height: whole(280, 2000) })),
  latency: Schema.optional(Schema.Number.pipe(Schema.between(0, 100))),
  ledgerRows: Schema.optional(Schema.Union(whole(0, 100_000), Schema.Array(Schema.Unknown))),
  feedNodes: Schema.optional(whole(6, 100_000)),
  quirks: Schema.optional(Schema.Array(QuirkName))
})
