import { Either } from "effect"
import { outline } from "../../src/screen/outline/outline.ts"
import { parseSource } from "../../src/screen/tree/parse.ts"
import { type Screen, toScreen } from "../../src/screen/screen.ts"

type Box = [x: number, y: number, width: number, height: number]
type Attributes = Record<string, string | boolean | undefined>

const escape = (text: string) => text.replace(/[&<>"\n\r\t]/g, (character) => `&#${character.charCodeAt(0)};`)

/** One element of a page source. A string for `attributes` is its label. */
export const el = (type: string, attributes: string | Attributes, [x, y, width, height]: Box, ...children: Array<string>) => {
  const given = typeof attributes === "string" ? { label: attributes || undefined } : attributes
  const all = { name: given.label, ...given, x, y, width, height }
  const written = Object.entries(all).flatMap(([name, value]) =>
    value === undefined ? [] : [`${name}="${escape(String(value))}"`]
  )
  return `<XCUIElementType${type} ${written.join(" ")}>${children.join("")}</XCUIElementType${type}>`
}

export const FULL: Box = [0, 0, 393, 852]

export const app = (...children: Array<string>) =>
  el("Application", { label: "Sample", bundleId: "com.example.sample" }, FULL, el("Window", "", FULL, ...children))

export const navigationBar = (title: string, ...children: Array<string>) =>
  el("NavigationBar", { name: title }, [0, 59, 393, 44], ...children, el("StaticText", title, [140, 70, 113, 22]))

export const cell = (y: number, ...texts: Array<string>) =>
  el("Cell", "", [0, y, 393, 50], ...texts.map((text, at) => el("StaticText", text, [16 + 120 * at, y + 14, 110, 22])))

export const table = (...rows: Array<string>) => el("Table", "", FULL, ...rows)

export const screenOf = (source: string): Screen =>
  toScreen(Either.getOrThrow(parseSource(source)), { width: 393, height: 852 }, "com.example.sample")

export const outlineOf = (source: string) => outline(screenOf(source), { maxLines: 200, includeHidden: false })

/** The outline without its refs. */
export const said = (source: string) => outlineOf(source).lines.map((line) => line.slice(line.indexOf(" ") + 1))

export const refIn = (source: string, text: string) =>
  outlineOf(source)
    .lines.find((line) => line.includes(` ${text}`))!
    .split(" ")[0]!
