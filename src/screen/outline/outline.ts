import { AlertText } from "../../core/shapes.ts"
import { isOnScreen, type Layout, modalOver } from "../cover/layout.ts"
import { intersect } from "../geometry.ts"
import { nearestLines, type Selector } from "../match/match.ts"
import { alertButtonKey, type Screen } from "../screen.ts"
import { startOf, unicodeEscape } from "../text.ts"
import {
  closest,
  contentOf,
  descendants,
  isControl,
  isField,
  isModal,
  isSelected,
  isSwitch,
  isTouchable,
  type ScreenNode
} from "../tree/node.ts"
import { capped } from "./cap.ts"
import { drawnTexts, holdsState, isIdentifier, roleOf, wordsOn } from "./items.ts"
import { isGlyphs, isTick, valueAdds } from "./legible.ts"
import { pointOn } from "./node-view.ts"
import { type Line, shortRef } from "./refs.ts"
import { type Side, type Sight, sightOf } from "./sight.ts"

const MAX_TEXT = 2000

// Line breaks of every kind, and the marks that this format gives a meaning to.
const NEEDS_QUOTES = /[\p{Cc}\u2028\u2029]|^["\s]|\s$|(^|\s)([|=@[]|hint=|id=)/u

/** Screen text comes from strangers. Text that could pass for a new line, a value or a state is put in JSON quotes. */
export const unmistakable = (text: string): string =>
  NEEDS_QUOTES.test(text) ? JSON.stringify(text).replace(/[\x7f-\x9f\u2028\u2029]/g, unicodeEscape) : text

const quote = (text: string): string => {
  const kept = startOf(text, MAX_TEXT)
  const safe = unmistakable(kept)
  return kept === text ? safe : `${safe} [${text.length - kept.length} more characters]`
}

const SWITCH_STATES = new Map(Object.entries({ "1": "on", "0": "off", true: "on", false: "off" }))

/** A switch reads `on` or `off`, and a password is never more than its length. */
export const stateOf = (node: ScreenNode): string => {
  if (isSwitch(node)) return SWITCH_STATES.get(node.value) ?? node.value
  if (node.type === "SecureTextField")
    return node.placeholder === "" && !/^[•●]*$/.test(node.value) ? "•" : contentOf(node).replace(/./gsu, "•")
  return isField(node) ? contentOf(node) : node.value
}

const hasTick = (layout: Layout, node: ScreenNode): boolean =>
  (node.type === "Cell" || node.type === "Button") &&
  descendants(node).some((each) => isTick(each) && intersect(layout.place(each).box, node.rect) !== undefined)

const flagsOf = (layout: Layout, node: ScreenNode, sight: Sight): ReadonlyArray<string> =>
  [
    isField(node) && stateOf(node) === "" && "empty",
    (isSelected(node) || hasTick(layout, node)) && "selected",
    !node.enabled && "disabled",
    isModal(node) && "covers the page",
    sight !== "shown" && sight,
    sight === "shown" && !isOnScreen(layout, node) && "edge",
    layout.place(node).standing === "doubtful" && "may be hidden"
  ].filter((flag) => flag !== false)

const render = (layout: Layout, line: Line, sight: Sight): string => {
  const { node } = line
  const inSight = sight === "shown" || sight === "covered"
  const texts = wordsOn(line, inSight)
  const state = stateOf(node)
  const hasValue =
    state !== "" &&
    (holdsState(node) ||
      (node.type !== "Cell" && valueAdds(node, [...texts, node.label]) && !(isSelected(node) && state === "1")))
  const onlyGlyphs = texts.length > 0 && texts.every(isGlyphs)
  const id = line.texts.find(isIdentifier)?.text ?? (onlyGlyphs && node.name !== node.label ? node.name : "")
  const hasWords = drawnTexts(line, inSight).some(
    (text) => text.node.type !== "Image" && !isIdentifier(text) && !isGlyphs(text.text)
  )
  const nameless = inSight && (isTouchable(node) || onlyGlyphs) && !hasWords
  const point = nameless ? pointOn({ layout }, node) : undefined
  const isTitle =
    !isControl(node) &&
    node.type !== "Image" &&
    layout.place(node).layer > 0 &&
    closest(node, (each) => each.type === "NavigationBar") !== undefined
  const flags = flagsOf(layout, node, sight)
  return [
    line.ref,
    isTitle ? "title" : roleOf(node),
    texts.map(quote).join(" | "),
    id === "" ? "" : `id=${quote(id)}`,
    hasValue ? `=${quote(state)}` : "",
    isField(node) && state === "" && node.placeholder !== "" ? `hint=${quote(node.placeholder)}` : "",
    point === undefined ? "" : `@${point.x},${point.y}`,
    flags.length > 0 ? `[${flags.join(", ")}]` : ""
  ]
    .filter((part) => part !== "")
    .join(" ")
}

const alertLines = (alert: AlertText): ReadonlyArray<string> => [
  `${shortRef(alertButtonKey(alert, ""))} alert ${alert.text.split("\n").map(quote).join(" | ")} [system, covers the page]`,
  ...alert.buttons.map((button) => `${shortRef(alertButtonKey(alert, button))} button ${quote(button)}`)
]

export interface Outline {
  /** Each begins with its ref and a space. */
  readonly lines: ReadonlyArray<string>
  /** The lines of the screen that were printed. */
  readonly shown: ReadonlyArray<Line>
  /** How many lines there were before the cap. */
  readonly total: number
  /** What is left out, in a few words. Empty when nothing is. */
  readonly note: string
}

export interface OutlineOptions {
  readonly maxLines: number
  readonly includeHidden: boolean
}

const SIDES: ReadonlyArray<Side> = ["above", "below", "left", "right"]

/** The screen as a model reads it: one line for each thing that a person would see or press, an alert first. */
export const outline = (screen: Screen, { maxLines, includeHidden }: OutlineOptions): Outline => {
  const { layout, systemAlert } = screen
  const sighted = screen.lines.map((line) => ({ line, sight: sightOf(layout, line) }))
  const wanted = sighted.filter(({ sight }) => includeHidden || sight === "shown" || sight === "covered")
  const behind = ({ line }: { readonly line: Line }): number => Number(modalOver(layout, line.node) !== undefined)
  const ordered = layout.modals.length === 0 ? wanted : wanted.toSorted((a, b) => behind(a) - behind(b))
  const kept = capped(layout, ordered, maxLines)
  // What lies beyond an edge outside any list cannot be scrolled to. A list can have more rows than its tree has.
  const inLists = includeHidden ? [] : sighted.filter(({ line }) => layout.place(line.node).scroller)
  const beyond = SIDES.map((side) => ({ side, count: inLists.filter(({ sight }) => sight === side).length }))
  const alert = systemAlert === undefined ? [] : alertLines(systemAlert)
  return {
    lines: [...alert, ...kept.map(({ line, sight }) => render(layout, line, sight))],
    shown: kept.map(({ line }) => line),
    total: alert.length + ordered.length,
    note: [
      ...(layout.keyboard === undefined ? [] : ["keyboard up"]),
      ...beyond.filter(({ count }) => count > 0).map(({ side, count }) => `at least ${count} more ${side}`),
      ...(kept.length < ordered.length ? [`${ordered.length - kept.length} cut by max_nodes`] : [])
    ].join(", ")
  }
}

export const describeLine = (screen: Screen, line: Line): string => render(screen.layout, line, sightOf(screen.layout, line))

/** How many lines are suggested in place of a target that is missing. */
export const SUGGESTIONS = 3

/** The lines that read most like what a selector asked for, as the outline has them. */
export const describeNearest = (screen: Screen, selector: Selector): ReadonlyArray<string> =>
  nearestLines(screen, selector, SUGGESTIONS).map((line) => describeLine(screen, line))
