// Captured screenshots, served by the stand-in with their trees taken away, and read through the library.
import { ManagedRuntime } from "effect"
import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { existsSync, readFileSync } from "node:fs"
import { basename, join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { pathToFileURL } from "node:url"
import sharp, { type Sharp } from "sharp"
import { makeTextReader } from "../../src/ocr/text-reader.ts"
import { layerWith } from "../../src/runtime/iphone.ts"
import { contains, padded } from "../../src/screen/geometry.ts"
import { readsAs, readsWith } from "../../src/screen/picture/text.ts"
import { reply } from "../support/reply.ts"
import { el, screenOf } from "../support/source.ts"
import { newFolder } from "./callers.ts"
import { type Findings, fixed, median, type Row, sum, table, timed } from "./figures.ts"
import { DRAWN_CONTROLS, PICTURE_TEXTS } from "./picture-texts.ts"

const IDLE_MILLIS = 5000

/** The stand-in serves a PNG file. */
const saved = async (picture: Sharp) => {
  const path = join(newFolder(), "screen.png")
  await picture.toFile(path)
  return path
}

const load = (shared: string) =>
  Promise.all(
    Object.entries(PICTURE_TEXTS).map(async ([name, texts]) => {
      const path = join(shared, "data", name)
      const { tree } = screenOf(readFileSync(path.replace(/\.\w+$/, ".xml"), "utf8"))
      const { width, height } = tree.application!.rect
      const source = el("Application", { label: "Picture", bundleId: "com.example.picture" }, [0, 0, width, height])
      const image = await saved(sharp(path))
      return { name: basename(name), texts: texts.split("|").filter(Boolean), tree, screen: { source, image } }
    })
  )

const stage = async (shared: string) => {
  const pages = await load(shared)
  const { startWda } = await import(pathToFileURL(join(shared, "standin/wda.mjs")).href)
  const wda = await startWda({ screens: { page: pages[0]!.screen } })
  const replace = { textReader: () => makeTextReader({ idleMillis: IDLE_MILLIS }) }
  // Nothing moves, so the pauses for a still screen are skipped.
  const runtime = ManagedRuntime.make(layerWith({ url: wda.url, stateDir: newFolder(), env: {}, replace }, () => {}))
  const call = (name: string, input: object = {}): Promise<any> => runtime.runPromise(reply(name, input))
  return { pages, wda, call, close: () => runtime.dispose().then(() => wda.close()) }
}

const row = (measure: string, product: string, target: string, met: boolean, baseline = ""): Row => ({
  measure,
  product,
  baseline,
  ratio: "",
  target,
  met
})

/** How many texts are read, and where a tap on each by its label lands. */
export const readingRate = async (shared: string): Promise<Findings> => {
  const { pages, wda, call, close } = await stage(shared)
  const results = []
  for (const { name, texts, tree, screen } of pages) {
    wda.show(screen)
    const { nodes } = await call("pua_observe", { format: "nodes" })
    const read: Array<string> = nodes.map((node: any) => node.label)
    for (const [at, label] of texts.entries()) {
      // What shows through the status bar is not among the texts, and counts for the index.
      const above = nodes.filter((node: any) => node.rect[1] < 20 && readsAs(node.label, label)).length
      const index = above + texts.slice(0, at).filter((text) => text === label).length
      const isRead = read.filter((text) => readsAs(text, label)).length > index
      // A contact's initials are part of a photo, which the tree calls something else.
      const isCalled = (text: string) => !/^[A-Z]{2}$/.test(label) && readsWith(text, label)
      const own = tree.nodes.filter((node) => node.rect.height < 200 && [node.label, node.value, node.placeholder].some(isCalled))
      const controls = label in DRAWN_CONTROLS ? [DRAWN_CONTROLS[label]!] : own.map((node) => padded(node.rect, 0.5))
      wda.clearLogs()
      const tapped = isRead && controls.length > 0 ? await call("pua_tap", { selector: { label, index } }) : undefined
      const [tap] = wda.taps
      const outcome = tapped?.error?.code ?? (tap && (controls.some((box) => contains(box, tap)) ? "inside" : "OUTSIDE"))
      results.push({ name, label, isRead, isExact: read.includes(label), outcome })
    }
  }
  await close()
  const count = (test: (result: (typeof results)[number]) => unknown) => results.filter(test).length
  const [read, inside, outside] = [
    count((each) => each.isRead),
    count((each) => each.outcome === "inside"),
    count((each) => each.outcome === "OUTSIDE")
  ]
  const notable = results.filter(({ isRead, outcome = "inside" }) => !isRead || outcome !== "inside")
  return {
    rows: [
      row(
        "Texts read from pictures",
        `${read} of ${results.length}`,
        "95%",
        read >= results.length * 0.95,
        `${count((each) => each.isExact)} letter for letter`
      ),
      row("Taps by label inside their control", `${inside} of ${inside + outside}`, "all", outside === 0)
    ],
    tables: [
      {
        title: "Texts that were missed, and taps that were refused or went astray",
        text: table(
          ["Screenshot", "Text", "Outcome"],
          notable.map(({ name, label, outcome }) => [name, label, outcome ?? "missed"])
        )
      }
    ]
  }
}

const workerPid = () =>
  execFileSync("ps", ["-eo", "pid,ppid,args"], { encoding: "utf8" })
    .split("\n")
    .map((line) => line.trim().split(/\s+/))
    .find(([, parent, ...words]) => Number(parent) === process.pid && words.at(-1)?.endsWith("ocr/worker.js"))?.[0]

/** This process's and the worker's, which only Linux tells finely enough. */
const cpuMillis = (pid: string | undefined) => {
  const ticks = pid === undefined ? [] : readFileSync(`/proc/${pid}/stat`, "utf8").split(" ").slice(13, 15).map(Number)
  return sum(ticks) * 10 + sum(Object.values(process.cpuUsage())) / 1000
}

/** The time of a whole `pua_observe`, and the worker's memory. */
export const readingCost = async (shared: string): Promise<Findings> => {
  assert(existsSync("/proc/self/stat"), "This part needs Linux.")
  const { pages, wda, call, close } = await stage(shared)
  const observe = async (screen: object) => {
    wda.show(screen)
    const pid = workerPid()
    const before = cpuMillis(pid)
    const { result, ms } = await timed(() => call("pua_observe"))
    const cpu = cpuMillis(pid ?? workerPid()) - before
    assert.equal(result.evidence, "picture")
    return { ms, cpu }
  }
  const [first, ...rest] = pages.filter(({ texts }) => texts.length > 0)
  const cold = [await observe(first!.screen)]
  const fresh = []
  for (const { screen } of rest) fresh.push(await observe(screen))
  const { source, image } = first!.screen
  const variants = async (change: (nth: number) => Sharp) => {
    const taken = []
    await observe(first!.screen)
    for (const nth of [1, 2, 3, 4, 5]) taken.push(await observe({ source, image: await saved(change(nth)) }))
    return taken
  }
  const unchanged = await variants(() => sharp(image).png())
  const recoded = await variants((nth) => sharp(image).png({ compressionLevel: nth }))
  const word = await sharp(image).extract({ left: 40, top: 800, width: 480, height: 100 }).toBuffer()
  const oneLine = await variants((nth) => sharp(image).composite([{ input: word, left: 100 + 30 * nth, top: 1400 }]))
  const peak = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${workerPid()}/status`, "utf8"))![1]) / 1024
  await sleep(IDLE_MILLIS + 500)
  const ended = workerPid() === undefined
  await close()
  const timing = (measure: string, taken: Array<{ ms: number; cpu: number }>, most?: number) => {
    const [ms, cpu] = [median(taken.map((each) => each.ms)), median(taken.map((each) => each.cpu))]
    const slowest = taken.length > 1 ? `, slowest ${fixed(Math.max(...taken.map((each) => each.ms)))} ms` : ""
    return row(
      measure,
      `${fixed(ms)} ms${slowest}`,
      most ? `at most ${fixed(most)} ms` : "",
      ms <= (most ?? Infinity),
      `CPU ${fixed(cpu)} ms`
    )
  }
  return {
    rows: [
      timing("OCR, the first screen", cold),
      timing("OCR, a new screen", fresh, 1500),
      timing("OCR, one line has changed", oneLine),
      timing("OCR, the same screenshot", unchanged, 100),
      timing("OCR, the same pixels in other bytes", recoded, 100),
      row(
        "The OCR worker's peak memory",
        `${fixed(peak)} MiB, ${ended ? "given back" : "KEPT"}`,
        "at most 600 MiB",
        peak <= 600 && ended
      )
    ]
  }
}
