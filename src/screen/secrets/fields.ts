// Which fields are the owner's to fill in. A password field whose eye has been tapped is an ordinary text field, so type is not enough.
import { bottom, centre } from "../geometry.ts"
import { OCR } from "../picture/text.ts"
import { remembering } from "../remembering.ts"
import type { Screen } from "../screen.ts"
import { isField, type ScreenNode } from "../tree/node.ts"
import { isVague, mayBePostal, namesAddress, namesOrdinary, namesSecret, offersRecovery } from "./wording.ts"

export type Named = Pick<ScreenNode, "type" | "label" | "name" | "value" | "placeholder">

/** What a person sees a field called. A text view's label is often its content. */
const shownNames = ({ type, label, value, placeholder }: Named): ReadonlyArray<string> =>
  type === "TextView" && label === value ? [placeholder] : [label, placeholder]

/** Some empty fields report no placeholder, and give their name as their value. */
export const valueAsName = ({ type, label, value, placeholder }: Named): string =>
  type !== "TextView" && placeholder === "" && (label === "" || label === value) && /^[\p{L} ]{1,24}$/u.test(value) ? value : ""

export const isBullets = (text: string): boolean => /^[•●]+$/.test(text)

const hidesItsText = (field: Named): boolean => field.type === "SecureTextField" || isBullets(field.value)

const isOrdinary = (field: Named): boolean =>
  field.type === "SearchField" || (shownNames(field).some(namesOrdinary) && !shownNames(field).some(namesSecret))

/** Boxes for a code have no names, or ones like "Digit 1". */
const isNameless = ({ type, label, placeholder }: Named): boolean =>
  type === "TextField" && [label, placeholder].every((name) => !/\p{L}/u.test(name) || /(?:^|\s)\d(?:\s|$)/.test(name))

/** Nothing that it is called says what it takes. */
const isVaguelyNamed = ({ type, label, placeholder }: Named, captions: ReadonlyArray<string> = []): boolean =>
  type === "TextField" &&
  [label, placeholder, ...captions].some(isVague) &&
  [label, placeholder, ...captions].every((name) => name === "" || isVague(name))

/** The names that make a field secret, if any. */
const secretNames = (field: Named, captions: ReadonlyArray<string>): ReadonlyArray<string> => {
  const identifier = field.name === field.label ? "" : field.name
  return isOrdinary(field) ? [] : [...shownNames(field), valueAsName(field), identifier, ...captions].filter(namesSecret)
}

/** Whether a field is secret, where that can be told without its page. */
export const isSecretAlone = (field: Named): boolean | undefined => {
  if (hidesItsText(field)) return true
  if (isOrdinary(field)) return false
  const names = secretNames(field, [])
  if (names.length > 0) return names.every(mayBePostal) ? undefined : true
  return field.label === "" || isNameless(field) || isVaguelyNamed(field) ? undefined : false
}

const textsOf = ({ lines }: Screen): ReadonlyArray<string> =>
  lines.flatMap(({ node, texts }) => [node.placeholder, ...texts.map(({ text }) => text)])

const addressFacts = remembering((screen: Screen) => ({ hasAddress: textsOf(screen).some(namesAddress) }))

const meansSecret = (screen: Screen, name: string): boolean => !(mayBePostal(name) && addressFacts(screen).hasAddress)

/** The texts that ask for a secret, such as a title, or the label of a wrapper that hides its input. Rows and buttons ask nothing. */
const promptsOn = remembering((screen: Screen): ReadonlyArray<ScreenNode> =>
  screen.lines.flatMap(({ node, row, texts }) =>
    row?.navigates || !["StaticText", "Other", "NavigationBar", "Cell", "Alert", "Sheet", OCR].includes(node.type)
      ? []
      : texts.flatMap((each) => (namesSecret(each.text) && meansSecret(screen, each.text) ? [each.node] : []))
  )
)

/** How far below its prompt a row of boxes for a code can be. */
const PROMPT_REACH = 240

/** The most that an icon's button is wide, or a box for two lines is high. */
const SMALL = 64

/** Keeps the work linear on an absurd page. */
const MOST_PROMPTS = 8

/** The small "Show password" buttons, each of which names the field at its side. */
const eyesOn = ({ tree }: Screen): ReadonlyArray<ScreenNode> =>
  tree.nodes
    .filter(({ type, label, rect }) => type === "Button" && rect.width <= SMALL && namesSecret(label))
    .slice(0, MOST_PROMPTS)

/** A text view of one or two lines is a chat's, and what lies above it is a message and no caption. */
const isChatBox = ({ type, rect }: ScreenNode): boolean => type === "TextView" && rect.height <= SMALL

/** The fields of a screen that take a password, a PIN or a code. */
export const secretFields = remembering((screen: Screen): ReadonlySet<ScreenNode> => {
  const fields = screen.tree.nodes.filter(isField)
  const inRow = new Map<ScreenNode | undefined, number>()
  for (const row of fields.map((field) => screen.lineOf(field)?.row?.node)) inRow.set(row, (inRow.get(row) ?? 0) + 1)
  const captionsOf = (field: ScreenNode): ReadonlyArray<string> => {
    if (isChatBox(field)) return []
    const { texts = [], caption, row } = screen.lineOf(field) ?? {}
    const beside = inRow.get(row?.node) === 1 ? (row?.texts ?? []) : []
    return [...texts, ...(row === undefined && caption !== undefined ? [caption] : beside)].flatMap(({ node, text }) =>
      node === field || text === field.value ? [] : [text]
    )
  }
  const eyes = fields.length === 0 ? [] : eyesOn(screen)
  const eyesOf = ({ rect }: ScreenNode): ReadonlyArray<string> =>
    eyes.flatMap((eye) => (centre(eye.rect).y > rect.y && centre(eye.rect).y < bottom(rect) ? [eye.label] : []))
  const named = fields.filter(
    (field) =>
      hidesItsText(field) ||
      secretNames(field, [...captionsOf(field), ...(field.label === "" ? eyesOf(field) : [])]).some((name) =>
        meansSecret(screen, name)
      )
  )
  // Beside a field that is named for the secret, one with no name is for the address.
  const isBox = (field: ScreenNode): boolean =>
    named.length === 0 && isNameless(field) && ![valueAsName(field), ...captionsOf(field)].some(namesOrdinary)
  const open = fields.filter((field) => isBox(field) || isVaguelyNamed(field, captionsOf(field)))
  const prompts = open.length === 0 ? [] : [...named, ...promptsOn(screen)].slice(0, MOST_PROMPTS)
  const isPrompted = ({ rect }: ScreenNode): boolean =>
    prompts.some((prompt) => prompt.rect.y <= rect.y && rect.y - bottom(prompt.rect) <= PROMPT_REACH)
  return new Set([...named, ...open.filter(isPrompted)])
})

/** A page with a pad of its own may have no prompt but "Welcome back", and then only "Forgot PIN?" says what the pad is for. */
const helpsWithSecret = ({ lines, layout }: Screen): boolean =>
  layout.keyboard === undefined && lines.some(({ texts }) => texts.some(({ text }) => offersRecovery(text)))

/** Whether a page has a secret field, which may be hidden behind a row of dots, or shows a prompt for one. */
export const asksForSecret = (screen: Screen): boolean =>
  secretFields(screen).size > 0 ||
  helpsWithSecret(screen) ||
  promptsOn(screen).some((node) => screen.layout.place(node).box !== undefined)
