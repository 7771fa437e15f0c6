import * as Either from "effect/Either"
import { SaxesParser } from "saxes"
import { NO_AREA } from "../geometry.ts"
import { type ScreenNode, type Tree, TYPE_PREFIX } from "./node.ts"

/** WebDriverAgent itself stops near depth 62, and needs minutes for 50,000 nodes. */
const SOURCE_LIMITS = { nodes: 50_000, depth: 200 } as const

export interface SourceFault {
  readonly reason: "malformed" | "too_large"
  readonly message: string
}

interface OpenNode extends ScreenNode {
  readonly children: Array<ScreenNode>
}

class PastLimit extends Error {}

/** An infinite frame can also come as the largest integer or float. No list is this many points long. */
const FARTHEST = 100_000_000

const toNode = (tag: string, attributes: Record<string, string>, order: number, parent: ScreenNode | undefined): OpenNode => {
  const given = {
    x: Number(attributes.x),
    y: Number(attributes.y),
    width: Number(attributes.width),
    height: Number(attributes.height)
  }
  const rect = Math.abs(given.x) + Math.abs(given.y) + Math.abs(given.width) + Math.abs(given.height) < FARTHEST ? given : NO_AREA
  return {
    order,
    depth: parent === undefined ? 0 : parent.depth + 1,
    type: tag.slice(TYPE_PREFIX.length),
    label: attributes.label ?? "",
    name: attributes.name ?? "",
    value: attributes.value ?? "",
    placeholder: attributes.placeholderValue ?? "",
    enabled: attributes.enabled !== "false",
    selected: attributes.traits?.includes("Selected") ?? false,
    visible: attributes.visible === undefined ? undefined : attributes.visible !== "false",
    rect,
    reported: rect,
    parent,
    children: []
  }
}

const readTree = (xml: string): Tree => {
  const nodes: Array<ScreenNode> = []
  const open: Array<OpenNode> = []
  let application: ScreenNode | undefined
  let bundleId: string | undefined
  let nesting = 0
  const parser = new SaxesParser({ position: false, xmlns: false })
  parser.on("opentag", ({ name, attributes }) => {
    if (++nesting > SOURCE_LIMITS.depth) throw new PastLimit(`it is more than ${SOURCE_LIMITS.depth} levels deep`)
    if (!name.startsWith(TYPE_PREFIX)) return
    if (nodes.length === SOURCE_LIMITS.nodes) throw new PastLimit(`it has more than ${SOURCE_LIMITS.nodes} nodes`)
    const parent = open.at(-1)
    const node = toNode(name, attributes, nodes.length, parent)
    parent?.children.push(node)
    nodes.push(node)
    open.push(node)
    if (application === undefined && node.type === "Application") {
      application = node
      bundleId = attributes.bundleId
    }
  })
  parser.on("closetag", ({ name }) => {
    nesting--
    if (name.startsWith(TYPE_PREFIX)) open.pop()
  })
  parser.write(xml).close()
  return { nodes, application, bundleId }
}

/** Reads WebDriverAgent's XML page source. A source that was cut short is refused, never half read. */
export const parseSource = (xml: string): Either.Either<Tree, SourceFault> =>
  Either.try({
    try: () => readTree(xml),
    catch: (cause): SourceFault => ({
      reason: cause instanceof PastLimit ? "too_large" : "malformed",
      message: cause instanceof Error ? cause.message : String(cause)
    })
  })
