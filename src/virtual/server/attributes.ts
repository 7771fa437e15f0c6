import { isControl, TYPE_PREFIX } from "../../screen/tree/node.ts"
import type { Element } from "../device/scene.ts"
import { escapeXml } from "../xml.ts"
import type { Found, Snapshot } from "./call.ts"
import { Refusal } from "./errors.ts"

type Reader = (found: Found) => string | number | boolean | null

const TRAITS: Record<string, string> = { Button: "Button", StaticText: "StaticText", Image: "Image", Key: "KeyboardKey" }

const side =
  (name: "x" | "y" | "width" | "height"): Reader =>
  ({ element }) =>
    element.rect[name]

const READERS = {
  type: ({ element }) => TYPE_PREFIX + element.view.type,
  value: ({ element }) => element.view.value || null,
  name: ({ element: { view } }) => view.name || view.label || null,
  label: ({ element }) => element.view.label || null,
  enabled: ({ element }) => element.view.enabled ?? true,
  visible: ({ element, scene }) => scene.isVisible(element),
  accessible: ({ element: { view } }) => isControl(view) || view.type === "StaticText",
  "rect.x": side("x"),
  "rect.y": side("y"),
  "rect.width": side("width"),
  "rect.height": side("height"),
  placeholderValue: ({ element }) => element.view.placeholder || null,
  traits: ({ element: { view } }) => [TRAITS[view.type], view.selected && "Selected"].filter(Boolean).join(", "),
  selected: ({ element }) => element.view.selected ?? false,
  hittable: ({ element, scene }) => scene.isHittable(element)
} satisfies Record<string, Reader>

const BY_NAME = new Map<string, Reader>(
  Object.entries(READERS).flatMap(([name, reader]) => [
    [name, reader],
    [`wd${name.charAt(0).toUpperCase()}${name.slice(1)}`, reader]
  ])
)

export const attribute = (name: string): Reader => {
  const reader = BY_NAME.get(name)
  if (reader === undefined) throw new Refusal("unknown error", `The attribute '${name}' is unknown`)
  return reader
}

const IN_SOURCE = "type value name label enabled visible accessible x y width height index placeholderValue traits".split(" ")

/** `excluded` is in lower case. */
export const sourceXml = ({ childrenOf, scene }: Snapshot, excluded: ReadonlySet<string>): string => {
  const columns = IN_SOURCE.filter((name) => !excluded.has(name.toLowerCase())).map((name) => ({
    name,
    reader: BY_NAME.get(name) ?? BY_NAME.get(`rect.${name}`)
  }))
  const lines = ['<?xml version="1.0" encoding="UTF-8"?>']
  const print = (element: Element, index: number, depth: number): void => {
    const [indent, tag] = ["  ".repeat(depth), TYPE_PREFIX + element.view.type]
    let line = `${indent}<${tag}`
    for (const { name, reader } of columns) {
      const value = reader === undefined ? index : reader({ element, scene })
      if (value !== null) line += ` ${name}="${typeof value === "string" ? escapeXml(value) : value}"`
    }
    if (element.view.type === "Application")
      line += ` processId="${processId(scene.screen.bundleId)}" bundleId="${escapeXml(scene.screen.bundleId)}"`
    const children = childrenOf(element, depth)
    lines.push(line + (children.length === 0 ? "/>" : ">"))
    for (const [position, child] of children.entries()) print(child, position, depth + 1)
    if (children.length > 0) lines.push(`${indent}</${tag}>`)
  }
  print(scene.root, 0, 0)
  return `${lines.join("\n")}\n`
}

export const processId = (bundleId: string): number => [...bundleId].reduce((sum, character) => sum + character.charCodeAt(0), 0)
