// Adds a picture's texts to a read, as nodes of their own type, so that all that works on a tree works on them.
import type { Layout, Placement } from "../cover/layout.ts"
import { bottom, centre, contains, frameOf, intersect, outwards, padded, type Rect, shareIn } from "../geometry.ts"
import type { Item } from "../outline/items.ts"
import { identify } from "../outline/refs.ts"
import { drawnLines, type Screen, withLines } from "../screen.ts"
import { isConcealed } from "../secrets/conceal.ts"
import { concealedTexts } from "../secrets/in-picture.ts"
import { isField, type ScreenNode } from "../tree/node.ts"
import { asRecognised, OCR, type PictureText } from "./text.ts"

/** Top to bottom, and left to right among texts that stand at one height. */
export const inReadingOrder = (texts: ReadonlyArray<PictureText>): ReadonlyArray<PictureText> => {
  const rows: Array<Array<PictureText>> = []
  for (const text of texts.toSorted((a, b) => centre(a.rect).y - centre(b.rect).y)) {
    const row = rows.at(-1)
    const first = row?.[0]?.rect
    if (first !== undefined && (centre(text.rect).y < bottom(first) || text.rect.y < centre(first).y)) row?.push(text)
    else rows.push([text])
  }
  return rows.flatMap((row) => row.toSorted((a, b) => a.rect.x - b.rect.x))
}

const CLOCK = /^\d{1,2}:\d\d ?([AP]M)?\S?$/
/** The clock is the leftmost thing in a tall status bar, and in the middle of a low one. */
const isClock = ({ width, height }: Rect, { text, rect }: PictureText): boolean =>
  CLOCK.test(text) && (height > 20 ? centre(rect).x < width / 3 : Math.abs(centre(rect).x - width / 2) < 10)

/** A status bar takes the touches in its place. A game hides it, and then its own texts there are kept. */
const belowStatusBar = ({ statusBand }: Layout, texts: ReadonlyArray<PictureText>): ReadonlyArray<PictureText> => {
  const isIn = ({ rect }: PictureText): boolean => contains(statusBand, centre(rect))
  return texts.some((text) => isIn(text) && isClock(statusBand, text)) ? texts.filter((text) => !isIn(text)) : texts
}

/** Texts this short are found inside others by chance. */
const SHORT = 4
/** The share of a text's pairs of letters that another has to have, to be the same text with a letter misread. */
const ALIKE = 0.7

const says = (known: string, text: string): boolean => {
  const [whole, part] = [asRecognised(known), asRecognised(text)]
  if (part.length < SHORT && /^\w+$/.test(part)) return known.split(/[^\p{L}\p{N}]+/u).some((word) => asRecognised(word) === part)
  const pairs = Array.from({ length: part.length - 1 }, (_, at) => part.slice(at, at + 2))
  return (
    whole.includes(part) || (pairs.length >= SHORT && pairs.filter((pair) => whole.includes(pair)).length >= pairs.length * ALIKE)
  )
}

/** Tests whether the tree has a text already, or has to be trusted with that place: a field or a key could show a secret. */
const toldBy = (screen: Screen): ((text: PictureText) => boolean) => {
  const { tree, layout } = screen
  const boxes = (nodes: ReadonlyArray<ScreenNode>): ReadonlyArray<Rect> => nodes.flatMap((node) => layout.place(node).box ?? [])
  const barred = [
    ...boxes(tree.nodes.filter((node) => isField(node) || node.type === "StatusBar" || (isConcealed(node) && !node.children[0]))),
    ...(layout.keyboard ? [layout.keyboard.box] : [])
  ]
  const lines = drawnLines(screen).map(({ members, texts }) => ({
    places: boxes(members),
    known: [...texts.map(({ text }) => text), ...members.map(({ value }) => value)].join(" ")
  }))
  return ({ text, rect }) =>
    barred.some((box) => shareIn(rect, box) > 0.5) ||
    // A lone character on something that the tree has is its icon.
    lines.some(
      ({ places, known }) => places.some((box) => intersect(padded(box, 2), rect)) && (text.length === 1 || says(known, text))
    )
}

const BARE = { label: "", name: "", value: "", placeholder: "", enabled: true, selected: false, visible: undefined } as const

const nodesFor = ({ tree, layout }: Screen, texts: ReadonlyArray<PictureText>): ScreenNode => {
  const [frame, order, children] = [frameOf(layout.viewport), tree.nodes.length, new Array<ScreenNode>()]
  const group: ScreenNode = { ...BARE, type: "Other", order, depth: 0, rect: frame, reported: frame, parent: undefined, children }
  const concealed = concealedTexts(texts)
  texts.forEach((text, at) => {
    const [rect, bullets] = [outwards(text.rect), concealed.get(text)]
    const own = { type: OCR, label: bullets ?? text.text, order: order + 1 + at, depth: 1, rect, reported: rect }
    children.push({ ...BARE, ...own, ...(bullets !== undefined && { concealed: true }), parent: group, children: [] })
  })
  return group
}

/** Above every cover, since a picture shows only what is on top. */
const TOP_LAYER = 100

/** A read, with those of a picture's texts that its tree lacks. They come after the tree's lines. */
export const withPictureTexts = (screen: Screen, all: ReadonlyArray<PictureText>): Screen => {
  const isTold = toldBy(screen)
  const texts = inReadingOrder(belowStatusBar(screen.layout, all).filter((text) => !isTold(text)))
  const group = nodesFor(screen, texts)
  const modal = screen.layout.modals.at(-1)
  const place = (node: ScreenNode): Placement => {
    if (node.order < group.order) return screen.layout.place(node)
    // The page that shows around an alert takes no touches.
    const layer = modal === undefined || contains(modal.rect, centre(node.rect)) ? TOP_LAYER : 0
    return { box: intersect(node.rect, group.rect), layer, scroller: undefined, standing: undefined }
  }
  const layout = { ...screen.layout, place }
  const items = group.children.map((node): Item => ({
    node,
    texts: [{ node, text: node.label }],
    row: undefined,
    members: [node]
  }))
  const lines = identify([...screen.lines, ...items], layout, screen.app)
  const sources = new Map(group.children.flatMap((node, at) => (texts[at] === undefined ? [] : [[node, texts[at]] as const])))
  return {
    ...screen,
    tree: { ...screen.tree, nodes: [...screen.tree.nodes, group, ...group.children] },
    layout,
    ...withLines(lines),
    asRead: screen.asRead ?? screen,
    picture: { without: screen, texts: sources }
  }
}
