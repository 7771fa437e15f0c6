import { describe, expect, it } from "vitest"
import { CALLS, samplePage } from "../bench/calls.ts"
import { APPS, refOf, rig } from "../support/rig.ts"

type Rig = Awaited<ReturnType<typeof rig>>

/** Requests, and snapshots of the whole app. */
const cost = async ({ phone }: Rig, call: () => Promise<any>) => {
  phone.clearLogs()
  expect((await call()).error).toBeUndefined()
  return `${phone.requests.length}/${phone.requests.reduce((sum, request) => sum + request.snapshots, 0)}`
}

/** In a new process that finds no session, in a new one that finds a session, and in one that has just observed. */
const COSTS: Record<string, [first: string, cold: string, warm: string]> = {
  ready: ["8/3", "5/1", "4/1"],
  observe: ["5/1", "3/1", "2/1"],
  "observe, picture": ["6/1", "5/1", "2/0"],
  find: ["4/1", "2/1", "1/1"],
  wait: ["4/1", "2/1", "1/1"],
  tap: ["15/5", "12/3", "9/2"],
  "tap, point": ["10/4", "7/2", "4/2"],
  "tap, diff": ["15/6", "12/4", "10/3"],
  swipe: ["10/8", "7/6", "4/6"],
  gesture: ["15/6", "12/4", "9/3"],
  set_value: ["14/5", "11/3", "9/2"],
  type_text: ["16/6", "15/4", "13/3"],
  scroll_find: ["13/2", "11/2", "10/2"],
  collect_list: ["12/9", "9/7", "8/7"],
  batch: ["26/8", "21/6", "19/5"],
  launch_app: ["6/0", "4/0", "3/0"],
  press_button: ["5/0", "3/0", "2/0"],
  screenshot: ["5/0", "3/0", "2/0"],
  alert: ["4/2", "2/2", "1/2"],
  device: ["5/0", "3/0", "2/0"]
}

describe("what each call asks of the phone", () => {
  it("is pinned for every call that the benchmark times", () => expect(Object.keys(COSTS)).toEqual(Object.keys(CALLS)))

  it.each(Object.entries(COSTS))("%s", async (name, expected) => {
    const at = await rig({ transitionMs: 0 })
    const measure = async (turn: number, call: Rig["call"], observed: boolean) => {
      at.phone.show(samplePage(300))
      if (observed) await at.call("pua_observe")
      return cost(at, () => call(...CALLS[name]!(turn)))
    }
    expect([
      await measure(0, at.call, false),
      await measure(1, at.library().call, true),
      await measure(2, at.call, true)
    ]).toEqual(expected)
  })
})

describe("a target on a heavy page", () => {
  const onFeed = async () => {
    const at = await rig({ app: APPS.feed })
    const page = await at.call("pua_observe")
    at.phone.clearLogs()
    const finds = () => at.phone.requests.filter(({ route }) => route === "POST /elements")
    return { ...at, finds, tap: () => at.call("pua_tap", { selector: { ref: refOf(page, "Post 3") } }) }
  }

  it("is confirmed without a snapshot of the far rows, and the limit is put back", async () => {
    const { phone, finds, tap } = await onFeed()
    await tap()
    expect(phone.touches).toMatchObject([{ rowTexts: expect.arrayContaining(["Post 3"]) }])
    expect(finds().map(({ modelledMs }) => modelledMs < 500)).toEqual([true])
    expect(phone.state.settings).toMatchObject({ snapshotMaxChildren: 2_147_483_647, snapshotMaxDepth: 50 })
  })

  it("is looked for in the whole tree if the limit hides it", async () => {
    const { phone, finds, tap } = await onFeed()
    phone.onRequest(({ route }) => {
      if (route === "POST /elements" && finds().length === 1) phone.state.settings.snapshotMaxChildren = 1
    })
    await tap()
    expect(finds().map(({ modelledMs }) => modelledMs < 500)).toEqual([true, false])
    expect(phone.touches).toHaveLength(1)
  })

  it.each([true, false])("is not touched under an alert that came up since the read (system: %s)", async (system) => {
    const { phone, tap } = await onFeed()
    phone.showAlert({ title: "New posts", buttons: ["OK"], system })
    expect((await tap()).error).toMatchObject({ action_executed: false })
    expect(phone.touches).toEqual([])
  })
})
