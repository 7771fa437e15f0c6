// The texts of a screen by the node that draws them. The outline's lines will not do, since they join neighbours that scroll away.
import { isHidden } from "../cover/layout.ts"
import { gather } from "../outline/gather.ts"
import { drawnTexts, holdsState, isIdentifier, type Item, type Text, wordsOn } from "../outline/items.ts"
import { stateOf } from "../outline/outline.ts"
import { remembering } from "../remembering.ts"
import type { Screen } from "../screen.ts"
import { descendants, type ScreenNode } from "../tree/node.ts"

interface Index {
  readonly own: ReadonlyMap<ScreenNode, ReadonlyArray<Text & { readonly nth: number }>>
  /** For each node, in document order, how many texts it and its descendants draw. */
  readonly counts: ReadonlyArray<number>
}

const textsOf = (item: Item): ReadonlyArray<Text> => {
  const state = holdsState(item.node) ? stateOf(item.node) : ""
  const texts = drawnTexts(item, true).flatMap((text) =>
    isIdentifier(text) ? [text] : wordsOn({ ...item, texts: [text] }, false).map((words) => ({ node: text.node, text: words }))
  )
  // iOS labels a spinner "In progress", which nobody sees.
  return [
    ...texts.filter(({ node }) => node.type !== "ActivityIndicator"),
    ...(state === "" ? [] : [{ node: item.node, text: state }])
  ]
}

const indexOf = remembering(({ tree, layout }: Screen): Index => {
  const own = new Map<ScreenNode, Array<Text & { readonly nth: number }>>()
  const counts = tree.nodes.map(() => 0)
  gather(tree)
    .flatMap(textsOf)
    .forEach((text, nth) => {
      if (isHidden(layout, text.node)) return
      const texts = own.get(text.node) ?? []
      counts[text.node.order] = texts.push({ ...text, nth })
      own.set(text.node, texts)
    })
  for (const { order, parent } of tree.nodes.toReversed())
    if (parent !== undefined) counts[parent.order] = (counts[parent.order] ?? 0) + (counts[order] ?? 0)
  return { own, counts }
})

export const wordCount = (screen: Screen, node: ScreenNode): number => indexOf(screen).counts[node.order] ?? 0

/** Whether any of a node's texts belongs to a child, so that the node could be taken apart. */
export const hasWordsInside = (screen: Screen, node: ScreenNode): boolean =>
  wordCount(screen, node) > (indexOf(screen).own.get(node)?.length ?? 0)

/** Identifiers are for programmers, so they are kept only where nothing else tells a row from the others. */
export const legible = (words: ReadonlyArray<Text>): ReadonlyArray<Text> =>
  words.every(isIdentifier) ? words : words.filter((word) => !isIdentifier(word))

/** The texts and states in a node, in the outline's order. */
export const wordsIn = (screen: Screen, node: ScreenNode): ReadonlyArray<Text> => {
  const { own } = indexOf(screen)
  return legible([node, ...descendants(node)].flatMap((each) => own.get(each) ?? []).toSorted((a, b) => a.nth - b.nth))
}
