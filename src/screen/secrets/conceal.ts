// Secrets are taken out of a tree as it is read, so that nothing made from it can hold one.
import { escape } from "effect/RegExp"
import { type Screen, toScreen } from "../screen.ts"
import { closest, contentOf, descendants, type ScreenNode, type Tree } from "../tree/node.ts"
import { isBullets, secretFields, valueAsName } from "./fields.ts"
import { namesSecret } from "./wording.ts"

interface Copy extends ScreenNode {
  readonly children: Array<ScreenNode>
  readonly concealed?: true
}

/** Whether the phone has a secret in one of a node's texts, where we have bullets. */
export const isConcealed = (node: ScreenNode): boolean => "concealed" in node

const bullets = (text: string): string => text.replace(/./gsu, "•")

const shownIn = (field: ScreenNode): string => (isBullets(field.value) || namesSecret(valueAsName(field)) ? "" : contentOf(field))

/** Whether a text found anywhere on the page must be this secret. A word or a short number could be there by chance. */
const isDistinctive = (secret: string): boolean => secret.length >= 6 && /[^\p{L}\s]/u.test(secret)

/** Keeps the work linear on an absurd page. Every field's own value is concealed regardless. */
const MAX_ECHOED = 32

const patternOf = (secrets: ReadonlyArray<string>): RegExp | undefined =>
  secrets.length === 0
    ? undefined
    : new RegExp(
        [...new Set(secrets)]
          .toSorted((a, b) => b.length - a.length)
          .slice(0, MAX_ECHOED)
          .map(escape)
          .join("|"),
        "g"
      )

/** The nodes that can repeat a field's value: what is in it, around it or in its row, and the keyboard's suggestions. */
const nodesNear = ({ tree, layout }: Screen, fields: ReadonlyArray<ScreenNode>): ReadonlySet<ScreenNode> => {
  const near = new Set<ScreenNode>()
  const rows = new Set(fields.map((field) => closest(field, ({ type }) => type === "Cell") ?? field))
  for (const row of rows) for (const node of descendants(row)) near.add(node)
  for (const field of fields)
    for (let node: ScreenNode | undefined = field; node !== undefined; node = node.parent) near.add(node)
  for (const node of tree.nodes) if (layout.place(node).layer === layout.keyboard?.layer && node.type !== "Key") near.add(node)
  return near
}

const rewritten = (tree: Tree, textsOf: (node: ScreenNode) => Pick<ScreenNode, "label" | "name" | "value">): Tree => {
  const copies = new Map<ScreenNode | undefined, Copy>()
  for (const node of tree.nodes) {
    const [texts, parent] = [textsOf(node), copies.get(node.parent)]
    const differs = texts.label !== node.label || texts.name !== node.name || texts.value !== node.value
    const copy: Copy = { ...node, ...texts, ...(differs && { concealed: true }), parent, children: [] }
    parent?.children.push(copy)
    copies.set(node, copy)
  }
  return { ...tree, nodes: [...copies.values()], application: copies.get(tree.application) }
}

/** The screen with bullets for what its secret fields show, in them and wherever the page repeats it. */
export const concealSecrets = (screen: Screen): Screen => {
  const showing = new Set([...secretFields(screen)].filter((field) => shownIn(field) !== ""))
  if (showing.size === 0) return screen
  const secrets = [...showing].map(shownIn).filter((secret) => secret.length >= 3)
  const [near, nearby, anywhere] = [nodesNear(screen, [...showing]), patternOf(secrets), patternOf(secrets.filter(isDistinctive))]
  const tree = rewritten(screen.tree, (node) => {
    const pattern = near.has(node) ? nearby : anywhere
    const conceal = (text: string): string => (pattern === undefined ? text : text.replace(pattern, bullets))
    return {
      label: conceal(node.label),
      name: conceal(node.name),
      value: showing.has(node) ? bullets(node.value) : conceal(node.value)
    }
  })
  return toScreen(tree, screen.layout.viewport, screen.app)
}

/** The nodes that a predicate may not match. The phone tests it on the real texts, so its answers would spell a secret out. */
export const withheldFrom = ({ tree }: Screen, predicate: string): ReadonlyArray<ScreenNode> => {
  const testsValue = /(?<!placeholder)value/i.test(predicate)
  return tree.nodes.filter((node) => isConcealed(node) && (testsValue || (node.label + node.name).includes("•")))
}
