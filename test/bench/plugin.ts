// The Python plugin's side: the requests that each of its calls sends, with its sleeps. None of its own computing is charged.
import { Either } from "effect"
import { setTimeout as sleep } from "node:timers/promises"
import { centre, frameOf, contains, intersect } from "../../src/screen/geometry.ts"
import { descendants, type Tree } from "../../src/screen/tree/node.ts"
import { parseSource } from "../../src/screen/tree/parse.ts"
import { literal } from "../../src/screen/match/predicate.ts"

const SETTINGS = {
  waitForIdleTimeout: 0,
  animationCoolOffTimeout: 0,
  snapshotMaxDepth: 50,
  snapshotMaxChildren: 2_147_483_647,
  shouldUseCompactResponses: false,
  elementResponseAttributes: "type,label,rect,enabled,attribute/name,attribute/value"
}
const CHARACTERS_A_SECOND = 30
const CHUNK = 200
const PAGES_A_CALL = 10

export interface Target {
  label: string
  type?: string
}

const ask = async (url: string, body?: object) => {
  const reply = await fetch(url, body && { method: "POST", body: JSON.stringify(body) })
  const { value } = (await reply.json()) as any
  if (!reply.ok) throw new Error(`${url}: ${value.error}: ${value.message}`)
  return value
}

export const treeAt = async (url: string, excluded: string) =>
  Either.getOrThrow(parseSource(await ask(`${url}/source?format=xml&excluded_attributes=${excluded}`)))

/** The plugin in a session that is already set up, with the viewport known. */
export const startPlugin = async (url: string) => {
  const session = `${url}/session/${(await ask(`${url}/session`, { capabilities: { alwaysMatch: {} } })).sessionId}`
  const send = (path: string, body?: object) => ask(session + path, body)
  await send("/appium/settings", { settings: SETTINGS })
  const viewport = frameOf(await send("/window/size"))

  const source = () => treeAt(session, "visible,accessible")
  const observeAfter = () => sleep(500).then(source)
  const drag = () => {
    const { x, y } = centre(viewport)
    const reach = viewport.height * 0.16
    return send("/wda/dragfromtoforduration", { fromX: x, fromY: y + reach, toX: x, toY: y - reach, duration: 0.1 })
  }
  const onScreen = async ({ label, type }: Target) => {
    const value = `label == ${literal(label)}${type === undefined ? "" : ` AND type == 'XCUIElementType${type}'`}`
    const found: Array<any> = await send("/elements", { using: "predicate string", value })
    const element = found.find(({ rect }) => contains(viewport, centre(rect)))
    return element && `/element/${element.ELEMENT}`
  }
  const hittable = async (element: string) => [true, 1, "true", "1"].includes(await send(`${element}/attribute/hittable`))
  // On a page that is still sliding, the real call fails. Here it only looks again, and is charged no further call.
  const click = async (target: Target) => {
    for (let looks = 0; looks < 10; looks++) {
      const element = await onScreen(target)
      if (element !== undefined && (await hittable(element))) return send(`${element}/click`, {}).then(() => element)
    }
    throw new Error(`The plugin cannot tap ${target.label}`)
  }
  const rowsOf = ({ nodes }: Tree) =>
    nodes
      .filter(({ type, rect }) => type === "Cell" && intersect(rect, viewport))
      .map((row) => ({ text: row.label || descendants(row).find(({ label }) => label !== "")?.label, y: row.rect.y }))

  let [calls, inBatch] = [0, false]
  const action =
    <Args extends Array<unknown>, Result>(run: (...args: Args) => Promise<Result>) =>
    async (...args: Args) => {
      if (!inBatch) {
        calls++
        await ask(`${url}/wda/locked`)
      }
      return run(...args)
    }
  return {
    calls: () => calls,
    /** Its batch has no pause between steps, so each step that changes the page has to observe. */
    batch: action(async (steps: () => Promise<void>) => {
      inBatch = true
      await steps().finally(() => (inBatch = false))
    }),
    observe: () => (calls++, source()),
    launchAndObserve: action(async (bundleId: string) => {
      await send("/wda/apps/activate", { bundleId })
      const tree = await observeAfter()
      await send("/window/size")
      return tree
    }),
    tapAndObserve: action((target: Target) => click(target).then(observeAfter)),
    typeAndReadBack: action(async (target: Target, text: string): Promise<string> => {
      const element = await click(target)
      await send(`${element}/clear`, {})
      await send(`${element}/value`, { text: text.slice(0, CHUNK), frequency: CHARACTERS_A_SECOND })
      for (let at = CHUNK; at < text.length; at += CHUNK)
        await send("/wda/keys", { value: [text.slice(at, at + CHUNK)], frequency: CHARACTERS_A_SECOND })
      return send(`${element}/attribute/value`)
    }),
    scrollFind: action(async (target: Target) => {
      const element = (await onScreen(target)) ?? (await drag().then(() => onScreen(target)))
      if (element !== undefined) return hittable(element)
      await ask(`${url}/wda/activeAppInfo`)
      await ask(`${url}/screenshot`)
      return false
    }),
    /** It knows the end by a page that repeats. */
    collectList: action(async () => {
      const pages = [rowsOf(await source())]
      const repeated = () => pages.length > 1 && JSON.stringify(pages.at(-1)) === JSON.stringify(pages.at(-2))
      while (pages.length < PAGES_A_CALL && !repeated()) pages.push(rowsOf(await drag().then(observeAfter)))
      if (repeated()) await ask(`${url}/screenshot`)
      return { texts: pages.flat().map(({ text }) => text), ended: repeated() }
    })
  }
}

export type Plugin = Awaited<ReturnType<typeof startPlugin>>
