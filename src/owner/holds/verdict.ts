// Whether a control, on its page, spends money or erases for good.
import { erases, type Label } from "./label.ts"
import { beginsWithCaption, countIn, Money, type Stakes } from "./page.ts"
import { AMOUNT, mentions } from "./words.ts"

/**
 * How a control is drawn. A `main` button is wide or an alert's. A `row` or a `text` is mostly content, such as a reminder
 * or a message, so it takes more to hold one.
 */
export type Shape = "main" | "button" | "row" | "text"

export interface Control {
  readonly label: Label
  readonly shape: Shape
}

const isButton = (shape: Shape): boolean => shape === "main" || shape === "button"

/** A row of a statement or an inbox. Some apps make those buttons, and a button that pays can have a countdown. */
const isRecord = ({ label: { recordSigns, bare }, shape }: Control): boolean => recordSigns > (isButton(shape) && bare ? 1 : 0)

/** False if no page could make this control wait, so that the page need not be read or judged. */
export const dependsOnPage = (control: Control): boolean => {
  const { label, shape } = control
  if (label.applies) return shape === "main"
  if (label.verb === "browse" || (isRecord(control) && !(erases(label.verb) && isButton(shape)))) return false
  if (label.isSentence && (!isButton(shape) || label.verb === undefined)) return false
  if (label.verb !== undefined) return true
  return label.priced ? shape !== "text" : shape === "main" && !/^[\d /]+$/.test(label.words) && !mentions(label.words, "method")
}

/** Below this many things, deleting is not held where the page says that they can be got back. */
const MANY = 10

const erasesForGood = ({ label: { words, verb, bare }, shape }: Control, page: Stakes): boolean => {
  const [precious, every] = [mentions(words, "precious"), mentions(words, "every")]
  if (!isButton(shape) && (page.idle || page.chat)) return false
  if (mentions(words, "forGood")) return true
  const isTrivial = mentions(words, "trivial") || (page.titled("trivial") && !precious && !page.titled("precious"))
  if (isTrivial && !(every && precious)) return false
  if (verb === "wipe" || (precious && (verb === "delete" || every))) return true
  const recoverable = page.says("recoverable")
  const count = Math.max(countIn(words), shape === "text" ? 0 : page.count)
  const inBulk = every || count >= (recoverable ? MANY : 2)
  if (verb === "delete" && inBulk) return true
  if (recoverable || shape === "text") return false
  if (precious || (every && !bare && page.says("erasing")) || page.titled("bin")) return true
  // A small Delete can be in the bar of a message that says "forever" about something else.
  if (shape !== "main" && !page.says("erasing")) return false
  return page.says("forGood") || (page.erasesMuch && page.says("erasing"))
}

/** A button such as Continue or OK, on a page that asks whether to erase. */
const agreesToErase = ({ shape }: Control, page: Stakes): boolean =>
  isButton(shape) &&
  page.asksToErase &&
  !page.chat &&
  !page.says("recoverable") &&
  !page.titled("trivial") &&
  (page.says("forGood") || page.erasesMuch || page.count > 1) &&
  !page.hasOwnButton("erase")

/** How near the page has to be to taking money, for a control that has no price of its own. */
const moneyNeeded = ({ label: { verb, bare }, shape }: Control): number => {
  if (shape === "text" && verb === "pay") return bare ? Money.none : Money.charging
  if (!isButton(shape)) return bare && verb !== "assent" ? Money.bill : Infinity
  if (verb === "pay") return bare || shape === "main" ? Money.none : Money.priced
  if (verb === "spend" && bare) return shape === "main" ? Money.priced : Money.bill
  const commits = verb === "confirm" || (shape === "main" && (verb === "spend" || verb === "start"))
  return commits ? Money.bill : Money.charging
}

const paysItsPrice = ({ label: { words, verb, bare }, shape }: Control, page: Stakes): boolean => {
  const sellsGoods = mentions(words, "goods") || page.titled("goods")
  if (!isButton(shape) && (page.idle || page.chat)) return false
  if (shape === "row") return (bare && verb !== undefined) || sellsGoods
  if (shape === "text") return bare || (page.money === Money.charging && !page.harmless && (verb === "pay" || verb === "spend"))
  if (verb !== undefined) return !mentions(words, "total") || verb !== "spend"
  if (words === AMOUNT && shape === "button" && page.offersAmounts && page.hasOwnButton("pay")) return false
  if (words === AMOUNT || sellsGoods) return !page.idle || page.money >= Money.priced
  // Beside a button that pays, a plan with its price is only chosen.
  if (page.hasOwnButton("pay")) return false
  if (mentions(words, "period")) return !page.idle
  return shape === "main" && page.money === Money.charging && !page.idle && !page.harmless
}

const spends = (control: Control, page: Stakes): boolean => {
  const { label, shape } = control
  // "Tip" and "Deposit" are captions as well as verbs, and a row that names a means of paying only chooses it.
  const onlyNames =
    (label.verb !== "pay" && beginsWithCaption(label.words)) || (shape === "row" && mentions(label.words, "method"))
  if (!isButton(shape) && onlyNames) return false
  if (label.priced) return paysItsPrice(control, page)
  const saysPay = label.verb === "pay" && label.bare
  if (page.money < moneyNeeded(control)) return false
  if (saysPay && isButton(shape)) return !page.idle || page.money >= Money.priced
  if (page.chat || (page.harmless && !saysPay)) return false
  // Done or OK closes a receipt or a list of payments.
  if (label.verb === "assent" && (page.reportsPayment || (page.idle && !page.hasAmountField && !page.takesMoney))) return false
  if (page.idle) return isButton(shape) && label.verb !== undefined && page.money === Money.charging
  return label.verb !== undefined || !page.hasOwnButton("pay")
}

/** Whether Return could send the amount in a page's field, even with no button in sight. */
export const submitsAmount = (page: Stakes): boolean =>
  page.hasAmountField &&
  !page.idle &&
  !page.harmless &&
  (page.money === Money.charging || page.titled("bill") || page.says("payee"))

/** `stakes` is asked for only if it can matter, since working it out reads the whole page. */
export const isRisky = (control: Control, stakes: () => Stakes): boolean => {
  if (!dependsOnPage(control)) return false
  const page = stakes()
  if (control.label.applies) return page.takesMoney && !page.idle && !page.chat && !page.harmless && !page.hasOwnButton("commit")
  return erases(control.label.verb) ? erasesForGood(control, page) : spends(control, page) || agreesToErase(control, page)
}
