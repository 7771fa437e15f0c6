import type { Point, Size } from "../../screen/geometry.ts"
import type { Quirk } from "./quirk-names.ts"

/** Which way the phone is held. */
export type Orientation = "PORTRAIT" | "LANDSCAPE"

/** A model item. Touches on its row report `id` as their key; an item without one is given one when first shown. */
export interface Item {
  id?: string
}

export interface TitledItem extends Item {
  title: string
}

/** One entry in the sample ledger. */
export interface LedgerRow extends Item {
  payee: string
  date: string
  amount: string
  /** A third line, which makes the row taller. */
  note?: string
  /** A section header goes before each row whose month differs from the one above. */
  month?: string
  height?: number
}

export interface Alarm extends Item {
  time: string
  label: string
}

export interface Message extends Item {
  /** The id of its conversation. */
  conversation: string
  text: string
  mine: boolean
  liked?: boolean
}

/** Times are in epoch milliseconds. */
export interface LogRecord {
  app: string
  at: number
  text: string
}

export interface CrashRecord {
  app: string
  at: number
  reason: string
}

export interface Launch {
  readonly arguments?: ReadonlyArray<string> | undefined
  readonly environment?: Readonly<Record<string, string>> | undefined
}

/** Everything that the phone knows. The screen is laid out from it for each request, so it can be changed in place. */
export interface PhoneState {
  /** The bundle id of the app in front, and the title of its page. Change them with `open` and `show`. */
  foreground: string
  page: string
  locked: boolean
  /** The text of a notification banner across the top of the screen. */
  banner: string | undefined
  notificationCentre: boolean
  /** Puts the screen in a window of a larger display, as on an iPad. */
  window?: { origin: Point; display: Size } | undefined
  /** The bundle ids whose next launch brings up a privacy sheet. */
  privacySheets: Array<string>
  /** By bundle id: the real milliseconds that each snapshot deeper than depth 1 takes. */
  slowApps: Record<string, number>
  /** What `/status` reports. */
  versions: { ios: string; wda: string }
  ip: string | null
  keyboard: boolean
  orientation: Orientation
  /** Something on the screen never stops moving. */
  endlessAnimation: boolean
  /** The quirks that are on. */
  quirks: Array<Quirk>
  /** WebDriverAgent's settings and session. */
  settings: Record<string, unknown>
  sessionId: string | null
  pasteboard: string
  /** The label of every alert button pressed. */
  answers: Array<string>
  /** Controls, by key. */
  switches: Record<string, boolean>
  sliders: Record<string, number>
  choices: Record<string, string>
  fields: Record<string, string>
  /** The page that each paging view shows, from 0. */
  pagers: Record<string, number>
  /** The key of the row whose Delete button is out. */
  swipedRow: string | undefined
  settingsRows: Array<TitledItem & { section: string }>
  appRows: Array<TitledItem>
  erasures: number
  alarms: Array<Alarm>
  conversations: Array<TitledItem>
  messages: Array<Message>
  ledgerRows: Array<LedgerRow>
  /** In the ledger and the game. */
  payments: number
  game: { gems: number; digs: number }
  /** The e-mail address of each submission of the sign-in form. */
  signIns: Array<string>
  /** The sign-in app's own overlay is up. */
  whatsNew: boolean
  /** What Safari shows, and how far it is zoomed. */
  url: string
  zoom: number
  feedNodes: number
  /** The bundle ids that have been uninstalled, and the name of each build that has been installed beside the sample apps. */
  removedApps: Array<string>
  addedApps: Record<string, string>
  /** By bundle id: the permissions that have been set, and what a running app was started with. */
  permissions: Record<string, Record<string, string>>
  launches: Record<string, Launch>
  location: { readonly latitude: number; readonly longitude: number } | undefined
  /** The paths of the photos and videos that have been added. */
  media: Array<string>
  keychainResets: number
  /** Each app logs its start and every page that it shows. */
  log: Array<LogRecord>
  crashes: Array<CrashRecord>
}

let added = 0

export const idOf = (item: Item): string => (item.id ??= `added-${++added}`)
