import * as Utils from "effect/Utils"
import type { LedgerRow, Message, PhoneState } from "../device/state.ts"

const titled = (title: string): { id: string; title: string } => ({ id: title, title })

const SETTINGS = {
  Connections: ["Airplane Mode", "Wi-Fi", "Bluetooth"],
  Device: ["General", "Display & Brightness", "Accessibility", "Battery", "Apps"],
  Attention: ["Notifications", "Sounds & Haptics", "Focus", "Screen Time"],
  Security: ["Face ID & Passcode", "Emergency SOS", "Privacy & Security"]
}

const APPS = `Almanac Atlas Barometer Birdsong Books Budget Calculator Calendar Camera Chess Compass Contacts Crossword Cycling
  Diary Dictionary Drums Easel Ferries Files Fitness Flashcards Garden Groceries Habits Health Hiking Invoices Journal Karaoke Kitchen
  Library Magnifier Mail Maps Measure Metronome Music News Origami Parking Photos Piano Podcasts Quiz Radio Recipes Reminders
  Scanner Sketchbook Stocks Tides Trains Translate Units Vineyard Weather Xylophone Yoga Zodiac`.split(/\s+/)

const PAYEES = [
  "Corner Bakery",
  "City Transit",
  "Green Grocer",
  "Book Nook",
  "Power & Light",
  "Café Olé",
  "Hardware, Inc.",
  "面馆"
]
const NOTES = ["Card ending 4417", "Split three ways", 'Marked "urgent"']
const MONTHS = new Intl.DateTimeFormat("en-US", { month: "long", year: "numeric", timeZone: "UTC" })
const DAY = 86_400_000

/** Newest first. Every 25th row starts a run of two to four equal ones, and one payee looks like a formula. */
export const sampleLedger = (count: number, seed: number): Array<LedgerRow> => {
  const random = new Utils.PCGRandom(seed)
  const rows: Array<LedgerRow> = []
  let time = Date.UTC(2026, 11, 28)
  while (rows.length < count) {
    time -= random.integer(2) * DAY
    const day = { date: new Date(time).toISOString().slice(0, 10), month: MONTHS.format(time) }
    const salary = rows.length % 40 === 11
    const entry = {
      ...day,
      payee: rows.length === 9 ? "=SUM(A1:A9)" : salary ? "Salary" : (PAYEES[random.integer(PAYEES.length)] ?? ""),
      amount: salary ? "2400.00" : (-(100 + random.integer(9000)) / 100).toFixed(2),
      ...(random.integer(5) === 0 && { note: NOTES[random.integer(NOTES.length)] ?? "" }),
      ...(salary && { height: 96 })
    }
    if (rows.length % 25 !== 3) rows.push(entry)
    else rows.push(...Array.from({ length: 2 + random.integer(3) }, () => ({ ...day, payee: "Coffee Cart", amount: "-3.50" })))
  }
  return rows.slice(0, count).map((row, index) => ({ ...row, id: `ledger-${index}` }))
}

/** Each conversation alternates, starting with the other side. */
const TALK = {
  "Book Club": ["Next up is the lighthouse novel.", "Good choice. When do we meet?", "Thursday at seven. Can you make it?"],
  家庭群: ["周末回家吃饭吗？", "回，周六中午到。", "好，想吃什么？"],
  Support: [
    "Hello! How can we help?",
    "My parcel has not arrived.",
    "Sorry about that. It is out for delivery and should reach you today."
  ]
}

const sampleMessages = (): Array<Message> =>
  Object.entries(TALK).flatMap(([conversation, texts]) =>
    texts.map((text, index) => ({ id: `${conversation}-${index}`, conversation, text, mine: index % 2 === 1 }))
  )

export const sampleState = (ledgerRows: Array<LedgerRow>): PhoneState => ({
  foreground: "",
  page: "",
  locked: false,
  banner: undefined,
  notificationCentre: false,
  privacySheets: [],
  slowApps: {},
  versions: { ios: "18.0", wda: "16.12.7" },
  ip: null,
  keyboard: false,
  orientation: "PORTRAIT",
  endlessAnimation: false,
  quirks: [],
  settings: {},
  sessionId: null,
  pasteboard: "",
  answers: [],
  switches: { "Airplane Mode": false, "Wi-Fi": true, Bluetooth: true, "Bold Text": false, "True Tone": true, "alarm-0": true },
  sliders: { Brightness: 0.5, Volume: 0.7 },
  choices: { Appearance: "Light" },
  fields: {},
  pagers: {},
  swipedRow: undefined,
  settingsRows: Object.entries(SETTINGS).flatMap(([section, titles]) => titles.map((title) => ({ ...titled(title), section }))),
  appRows: APPS.map(titled),
  erasures: 0,
  alarms: [
    { id: "alarm-0", time: "06:30", label: "Weekdays" },
    { id: "alarm-1", time: "09:00", label: "Weekend" }
  ],
  conversations: Object.keys(TALK).map(titled),
  messages: sampleMessages(),
  ledgerRows,
  payments: 0,
  game: { gems: 0, digs: 0 },
  signIns: [],
  whatsNew: false,
  url: "",
  zoom: 1,
  feedNodes: 2000,
  removedApps: [],
  addedApps: {},
  permissions: {},
  launches: {},
  location: undefined,
  media: [],
  keychainResets: 0,
  log: [],
  crashes: []
})
