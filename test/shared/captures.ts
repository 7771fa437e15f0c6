import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { heldTouch } from "../../src/owner/holds/held.ts"
import { lines, rig } from "../support/rig.ts"
import { el, screenOf } from "../support/source.ts"
import { standinModule, startStandin } from "./start.ts"

const CONTROLS = new Set(["Button", "Cell", "Icon", "Link", "Switch", "TextField", "SecureTextField", "SearchField"])
const MISSES = ["offscreen_target", "occluded_target", "ambiguous_target", "no_such_element"]

const inside = (outer: any, point: any) =>
  point.x >= outer.x && point.x < outer.x + outer.width && point.y >= outer.y && point.y < outer.y + outer.height
const centre = ({ rect }: any) => ({ x: rect.x + rect.width / 2, y: rect.y + rect.height / 2 })
const same = (summary: any, node: any) =>
  summary.type === node.type &&
  summary.rect.x === node.rect.x &&
  summary.rect.y === node.rect.y &&
  summary.rect.width === node.rect.width

export const captureChecks = (shared: string) => {
  const folder = join(shared, "data/screens")
  const captures = readdirSync(folder).filter((name) => /\.(xml|json)$/.test(name) && !name.startsWith("unreadable"))

  /** The stand-in judges each touch by its own hit testing. A tap can change the page, so each call gets it anew. */
  const open = async (name: string) => {
    const { flatten, lineage } = await standinModule(shared, "tree.mjs")
    const text = readFileSync(join(folder, name), "utf8")
    const [width, height] = text.includes('width="375"') ? [375, 667] : [414, 736]
    const source = name.startsWith("fragment") ? el("Application", "Fragment", [0, 0, width, height], text) : text
    const started = await startStandin(shared, { screens: { page: { source, scale: 1 } } })
    const root = started.wda.find((node: any) => node.type === "Application")
    const nodes: Array<any> = flatten(root)
    const afresh = (tool: string, selector: object) => {
      started.wda.show({ source, scale: 1 })
      started.wda.clearLogs()
      return started.library().call(tool, { selector })
    }
    const tap = async (selector: object) => {
      const result = await afresh("pua_tap", selector)
      return { code: result.error?.code, taps: started.wda.taps }
    }
    return { ...started, root, nodes, lineage, afresh, tap }
  }

  const isKey = (lineage: any, node: any) => lineage(node).some((each: any) => each.type === "Keyboard")
  const isShown = (root: any, node: any) =>
    node.visible !== false && node.rect.width > 0 && node.rect.height > 0 && inside(root.rect, centre(node))

  // The lock screen marks every one of its texts invisible.
  it.each(captures.filter((name) => !name.startsWith("lock")))(
    "%s loses no visible text, on the stand-in or the virtual phone",
    async (name) => {
      const { call, root, nodes, lineage } = await open(name)
      const virtual = await rig({ source: readFileSync(join(folder, name), "utf8") })
      const spoken = nodes.filter(
        (node) => isShown(root, node) && !isKey(lineage, node) && node.label !== "chevron" && !/scroll bar/.test(node.label ?? "")
      )
      const isIconInControl = (node: any) =>
        node.type === "Image" && lineage(node).some((each: any) => each.type === "Button" && each.label)
      const texts = spoken.flatMap((node) =>
        node.type === "Application" || isIconInControl(node) || (node.type === "Other" && node.children.length > 0)
          ? []
          : [node.label, node.type === "Switch" || node.type === "Cell" ? "" : node.value]
      )
      const wanted = texts.filter((text) => text?.trim()).flatMap((text) => String(text).split("\n"))
      expect(wanted.length).toBeGreaterThan(0)
      for (const observation of [await call("pua_observe"), await virtual.call("pua_observe")]) {
        expect(wanted.filter((text) => !observation.outline.includes(text.trim()))).toEqual([])
        expect(lines(observation).filter((line) => !/^[a-z][a-z\d]{3} \S/.test(line))).toEqual([])
      }
    }
  )

  // The sheet's author cut it out with coordinates that put its rows nowhere near it.
  it.each(captures.filter((name) => !name.includes("sheet-photo")))(
    "%s has its visible controls tapped by label and by ref",
    async (name) => {
      const { afresh, root, nodes, lineage, tap } = await open(name)
      const controls = nodes.filter(
        (node) => CONTROLS.has(node.type) && node.enabled && node.label?.trim() && isShown(root, node) && !isKey(lineage, node)
      )
      const reachable = controls.filter((node) =>
        lineage(node).every((each: any) => each.type !== "ScrollView" || inside(each.rect, centre(node)))
      )
      for (const control of reachable) {
        const namesakes = nodes.filter((node) => node.label === control.label && node.type === control.type)
        const exact = { label: control.label, type: control.type, index: namesakes.indexOf(control) }
        const { ref } = (await afresh("pua_find", exact)).elements[0]
        const alone = nodes.every(
          (node) => node.label !== control.label || lineage(node).includes(control) || lineage(control).includes(node)
        )
        for (const selector of [alone ? { label: control.label } : exact, { ref }]) {
          const { code, taps } = await tap(selector)
          const landed = taps.map((each: any) => each.path.some((summary: any) => same(summary, control)))
          expect({ selector, code, landed }).toEqual({ selector, code: undefined, landed: [true] })
        }
      }
    }
  )

  it.each(captures)("%s has nothing tapped in place of a node that it marks invisible", async (name) => {
    const { nodes, tap, wda, call } = await open(name)
    // The picture that comes with each refusal is tested elsewhere, and takes most of the time.
    wda.fault("/screenshot", "error", { times: Infinity })
    const hidden = nodes.filter((node) => node.visible === false && (node.label || node.name))
    for (const node of hidden) {
      const field = node.label ? "label" : "name"
      const namesakes = nodes.filter(
        (each) => each.type === node.type && (field === "label" ? each.label : each.name || each.label) === node[field]
      )
      const selector = { [field]: node[field], type: node.type, index: namesakes.indexOf(node) }
      const { code, taps } = await tap(selector)
      expect({ selector, refused: MISSES.includes(code), taps }).toEqual({ selector, refused: true, taps: [] })
    }
    expect((await call("pua_observe")).unreadable).toBeUndefined()
  })

  it("refuses Developer, whose text lies over another row", async () => {
    expect(await (await open("settings-root.xml")).tap({ label: "Developer" })).toEqual({ code: "offscreen_target", taps: [] })
  })

  it("reports the failed snapshot as unreadable, and proves nothing by it", async () => {
    const { call } = await startStandin(shared, { screens: { page: join(folder, "unreadable-any-nodes.xml") } })
    const virtual = await rig({ source: readFileSync(join(folder, "unreadable-any-nodes.xml"), "utf8") })
    for (const ask of [call, virtual.call]) {
      expect(await ask("pua_observe")).toMatchObject({ unreadable: true, warnings: [expect.stringContaining("screenshot")] })
      expect((await ask("pua_wait", { selector: { label: "Anything" }, gone: true, timeout_seconds: 0 })).error.code).toBe(
        "postcondition_failed"
      )
    }
  })

  it("holds no control of any capture", async () => {
    for (const name of captures) {
      const { url } = (await open(name)).wda
      const screen = screenOf(((await (await fetch(`${url}/source`)).json()) as any).value)
      const held = screen.lines.filter(({ node }) => heldTouch(screen, { at: centre(node) }, {}, node) !== undefined)
      expect([name, screen.lines.length > 0, held.map(({ node }) => node.label)]).toEqual([name, true, []])
    }
  })
}
