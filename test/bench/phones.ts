import { ManagedRuntime } from "effect"
import { mkdirSync, writeFileSync } from "node:fs"
import { join, resolve } from "node:path"
import * as Virtual from "../../src/virtual/virtual-phone.ts"
import { newFolder } from "./callers.ts"
import { sum, timed } from "./figures.ts"

export const virtualPhone = async (options: Virtual.VirtualPhoneOptions = {}) => {
  const runtime = ManagedRuntime.make(Virtual.layer(options))
  const phone = await runtime.runPromise(Virtual.VirtualPhone)
  /** `ownMs` leaves out the time that the virtual phone really took to answer, which no iPhone's modelled time includes. */
  const measure = async <A>(work: () => Promise<A>) => {
    phone.clearLogs()
    const { result, ms } = await timed(work)
    const total = (of: (request: Virtual.LoggedRequest) => number) => sum(phone.requests.map(of))
    const phoneMs = total(({ startedAt, endedAt }) => (endedAt ?? startedAt) - startedAt)
    return {
      result,
      phoneMs,
      ownMs: ms - phoneMs,
      modelledMs: total(({ modelledMs }) => modelledMs),
      requests: phone.requests.length,
      snapshots: total(({ snapshots }) => snapshots)
    }
  }
  return { ...phone, measure, close: () => runtime.dispose() }
}

/** A state directory in which virtual phones have been set up, as `phone0` and onwards. */
export const virtualRack = async (count: number, options: Virtual.VirtualPhoneOptions) => {
  const stateDir = newFolder()
  const phones = await Promise.all(Array.from({ length: count }, () => virtualPhone(options)))
  const names = phones.map(({ url }, at) => {
    mkdirSync(join(stateDir, `devices/phone${at}`), { recursive: true })
    writeFileSync(join(stateDir, `devices/phone${at}/config.json`), JSON.stringify({ local_port: Number(new URL(url).port) }))
    return `phone${at}`
  })
  return { stateDir, phones, names, close: () => Promise.all(phones.map((phone) => phone.close())) }
}

/** A page: an app, and the rows to open from its first page. */
export interface Place {
  app: string
  path?: Array<string>
}

/** The labels that the jobs go by. `shows` is a text that only the opened page has. A job without an entry is skipped. */
export interface Scene {
  navigate?: Place & { row: string; switch: string; back: string }
  list?: Place & { rows: number; farRow: string; shows: string }
  type?: Place & { field: string }
  heavy?: Place & { row: string; shows: string }
}

const SETTINGS = "com.apple.Preferences"
const FEED = "com.example.feed"

export const VIRTUAL_SCENE: Scene = {
  navigate: { app: SETTINGS, row: "Battery", switch: "Low Power Mode", back: "Settings" },
  list: { app: SETTINGS, path: ["Apps"], rows: 60, farRow: "Weather", shows: "Allow Notifications" },
  type: { app: "com.apple.mobilenotes", field: "Note" },
  heavy: { app: FEED, row: "Post 3", shows: "You are reading post 3." }
}

const STANDIN_SCENE: Scene = {
  navigate: { app: SETTINGS, row: "Battery", switch: "Enabled", back: "Settings" },
  list: { app: SETTINGS, rows: 60, farRow: "Item 57", shows: "Enabled" },
  type: { app: SETTINGS, path: ["General"], field: "Name" },
  heavy: VIRTUAL_SCENE.heavy!
}

/** A WebDriverAgent that the jobs run on, and the way that it is timed. */
export interface Stage {
  url: string
  scene: Scene
  timing: "modelled" | "wall clock"
  seconds: (work: () => Promise<unknown>) => Promise<number>
  close: () => Promise<unknown>
}

/** At a phone's pace, since our own pauses overlap with the phone's time and could not be added to it. */
export const virtualStage = async (): Promise<Stage> => {
  const { url, close } = await virtualPhone({ latency: 1, quirks: ["busyAfterDrag", "wobble"] })
  return { ...(await stageAt(url, VIRTUAL_SCENE)), timing: "modelled", close }
}

export const stageAt = async (url: string, scene: Scene): Promise<Stage> => ({
  url,
  scene,
  timing: "wall clock",
  seconds: async (work) => (await timed(work)).ms / 1000,
  close: async () => {}
})

/** The second imitation of WebDriverAgent, at its modelled pace, with slides and flings, and with a feed of 2,000 nodes added. */
export const standinStage = async (folder: string): Promise<Stage> => {
  const { application, node, startWda } = await import(resolve(join(folder, "wda.mjs")))
  const text = (label: string, y: number) => node("StaticText", { label, rect: [64, y, 250, 22] })
  const page = (title: string, content: unknown) =>
    application("Feed", FEED, [node("NavigationBar", { name: title, rect: [0, 59, 393, 44] }, [text(title, 70)]), content])
  const posts = Array.from({ length: 399 }, (_, at) => 103 + at * 60).map((y, at) =>
    node("Cell", { rect: [0, y, 393, 60], goto: "post" }, [
      node("Image", { rect: [16, y + 14, 32, 32] }),
      text(`Post ${at + 1}`, y + 6),
      text(`Topic ${at % 7}`, y + 32),
      node("Other", { rect: [64, y + 59, 329, 1] })
    ])
  )
  const screens = {
    feed: page("Feed", node("Table", { rect: [0, 0, 393, 852] }, posts)),
    post: page("Post", text(STANDIN_SCENE.heavy!.shows, 140))
  }
  const wda = await startWda({
    screens,
    start: "home",
    latency: true,
    animate: true,
    momentum: true,
    quirks: ["busyAfterDrag", "wobble"],
    costs: { settle: 500 }
  })
  return { ...(await stageAt(wda.url, STANDIN_SCENE)), timing: "modelled", close: () => wda.close() }
}
