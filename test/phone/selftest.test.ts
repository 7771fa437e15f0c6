import { Effect } from "effect"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { IPhone } from "../../src/tools/iphone.ts"
import { planSelfTest } from "../../src/selftest/selftest.ts"
import { EVERYDAY_QUIRKS } from "../../src/virtual/virtual-phone.ts"
import { APPS, rig, runCli, scratch } from "../support/rig.ts"

type Rig = Awaited<ReturnType<typeof rig>>

const selfTest = ({ runtime }: Rig) =>
  runtime.runPromise(
    Effect.flatMap(IPhone, ({ run }) => run(planSelfTest(() => Effect.void))).pipe(Effect.map(({ result }) => result))
  )
const failed = ({ checks }: any) => checks.filter(({ ok }: any) => !ok).map(({ name }: any) => name)

const quirk = (name: any) => (phone: Rig["phone"]) => phone.state.quirks.push(name)
const failing =
  (route: string | RegExp, error = "unknown error") =>
  (phone: Rig["phone"]) =>
    phone.fault((request) => (typeof route === "string" ? request.route === route : route.test(request.path)), "error", {
      error,
      times: Infinity
    })

/** Opens an app and a row, turns a switch on, goes back and Home, types, and exports a list. */
const doJobs = async ({ phone, library }: Rig) => {
  const { call } = library()
  const steps = [
    ["launch_app", { bundle_id: APPS.settings }],
    ["tap", { selector: { label: "Battery" } }],
    ["set_value", { selector: { label: "Low Power Mode" }, value: "on" }],
    ["tap", { selector: { name: "BackButton" } }],
    ["press_button", { name: "home" }],
    ["launch_app", { bundle_id: APPS.notes }],
    ["type_text", { selector: { type: "TextView" }, text: "ok", verify: true }],
    ["launch_app", { bundle_id: APPS.ledger }]
  ]
  expect((await call("pua_batch", { steps: steps.map(([op, args]) => ({ op, args })) })).error).toBeUndefined()
  expect(await call("pua_collect_list", { max_pages: 60 })).toMatchObject({ complete: true, row_count: 31 })
  expect(phone.state.switches["Low Power Mode"]).toBe(true)
}

const start = () =>
  rig({
    ledgerRows: Array.from({ length: 30 }, (_, at) => ({ payee: `Payee ${at}`, date: "1 Jan", amount: "-1" })),
    quirks: [...EVERYDAY_QUIRKS]
  })

/** The line that fails, what breaks it, and whether the jobs find the way out with no self-test before them. */
const BROKEN: Array<[string, string, (phone: Rig["phone"]) => unknown, boolean]> = [
  ["predicates", "a compound predicate is refused", quirk("compoundPredicatesRefused"), true],
  ["display_size", "/wda/screen fails", failing("GET /wda/screen"), true],
  ["app_list", "the list lacks the app", quirk("appListLacksApp"), true],
  ["app_list", "the list fails", failing("GET /wda/apps/list"), true],
  ["active_app", "an overlay is active", quirk("overlayApp"), true],
  ["glide", "a glide flings", quirk("glideFlings"), true],
  ["launch", "the route is unknown", failing("POST /wda/apps/launchUnattached", "unknown command"), true],
  ["exact_drag", "the exact drag is refused", failing("POST /wda/dragfromtoforduration", "unsupported operation"), true],
  ["screenshots", "screenshots fail", failing("GET /screenshot"), true],
  ["actions", "/actions fails", failing("POST /actions"), false],
  ["shallow_gestures", "a shallow touch is lost", quirk("shallowGesturesIgnored"), false],
  ["launch", "an unattached launch is lost", quirk("unattachedLaunchIgnored"), false],
  ["home", "the Home route is lost", quirk("homescreenIgnored"), false]
]

describe("the self-test", () => {
  it("passes on the virtual phone through the CLI, leaves it as it was, and writes a report with nothing private in it", async () => {
    const { phone, where, stateDir } = await rig({ app: APPS.chat })
    const owned = () =>
      structuredClone([
        phone.state.foreground,
        phone.state.switches,
        phone.state.sliders,
        phone.state.choices,
        phone.state.keyboard
      ])
    const [before, report] = [owned(), join(scratch(), "report.json")]
    const { code, json } = await runCli(["selftest", "--json", "--report", report, ...where])
    expect([code, json.ok, json.fallbacks, json.skipped.map(({ name }: any) => name)]).toEqual([0, true, [], ["closed_ports"]])
    for (const check of json.checks)
      expect(check).toEqual({ name: expect.any(String), ok: true, ms: expect.any(Number), detail: expect.any(String) })
    expect([owned(), phone.state.fields["settings-search"]]).toEqual([before, ""])
    const text = readFileSync(report, "utf8")
    expect(JSON.parse(text)).toMatchObject({ versions: phone.state.versions, checks: json.checks })
    for (const secret of [APPS.chat, stateDir, phone.url, phone.state.sessionId!, "General", "Battery"])
      expect(text).not.toContain(secret)
  })

  it("leaves Settings scrolled where it was, and opens nothing from a page of choices", async () => {
    const made = await rig({ app: APPS.settings })
    const { outline } = await made.call("pua_observe")
    await selfTest(made)
    expect((await made.call("pua_observe")).outline).toBe(outline)
    await made.call("pua_tap", { selector: { label: "General" } })
    made.phone.clearLogs()
    expect(failed(await selfTest(made))).toEqual([])
    expect([made.phone.state.page, made.phone.touches.filter(({ kind }) => kind !== "drag")]).toEqual(["General", []])
  })

  it.each(BROKEN)("fails %s when %s, and the jobs then succeed", async (line, _why, breakIt) => {
    const made = await start()
    breakIt(made.phone)
    expect(failed(await selfTest(made))).toEqual([line])
    await doJobs(made)
  })

  it("fails hit_test when that fails, and a tap then offers a point and a picture", async () => {
    const made = await rig()
    failing(/hittable$/)(made.phone)
    expect(failed(await selfTest(made))).toEqual(["hit_test", "tap", "typing"])
    made.phone.clearLogs()
    const { error } = await made.call("pua_tap", { selector: { label: "Clock" } })
    expect([error.code, error.observation.image.path, made.writes()]).toEqual(["unconfirmed_target", expect.any(String), []])
    await made.call("pua_tap", error.tap_point)
    expect(made.phone.state.foreground).toBe(APPS.clock)
  })

  it("fails typing when keys are dropped, and still empties the field", async () => {
    const made = await rig({ quirks: ["droppedKeys"] })
    expect([failed(await selfTest(made)), made.phone.state.fields["settings-search"]]).toEqual([["typing"], ""])
  })

  it("fails closed_ports when the runner answers at the phone's own address", async () => {
    const made = await rig()
    await made.call("pua_ready")
    const port = Number(new URL(made.phone.url).port)
    made.writeState("config.json", { local_port: port, device_port: port, mjpeg_device_port: port })
    made.phone.state.ip = "127.0.0.1"
    expect(failed(await selfTest(made))).toEqual(["closed_ports"])
  })

  it("stops at a phone that is locked, whatever WebDriverAgent says", async () => {
    const made = await rig({ locked: true, quirks: ["lockFlagStuck"] })
    const result = await selfTest(made)
    expect([failed(result), result.error?.code, made.writes()]).toEqual([["unlocked"], "phone_locked", []])
  })
})

describe("with no self-test", () => {
  it.each(BROKEN.filter(([, , , atOnce]) => atOnce))("the jobs go round %s when %s", async (_line, _why, breakIt) => {
    const made = await start()
    breakIt(made.phone)
    await doJobs(made)
  })

  it.each(BROKEN.filter(([, , , atOnce]) => !atOnce))(
    "the way round %s is taken once it has been seen that %s",
    async (_line, _why, breakIt) => {
      const made = await start()
      breakIt(made.phone)
      // No write is sent again by itself, so it takes a caller who looks and then tries again.
      for (let tries = 0; tries < 4 && made.phone.state.page !== "General"; tries++) {
        await made.call("pua_launch_app", { bundle_id: APPS.settings })
        await made.call("pua_tap", { selector: { label: "General" }, observe: "tree" })
        await made.call("pua_observe")
      }
      await made.call("pua_gesture", { kind: "back" })
      await made.call("pua_press_button", { name: "home" })
      await doJobs(made)
    }
  )

  it("a way out is kept over a restart, and the usual way is tried afresh on another iOS", async () => {
    const { call, phone, writes } = await rig({ app: APPS.clock })
    const fault = phone.fault("GET /wda/screen", "error", { times: Infinity })
    const tap = async () => (await call("pua_tap", { x: 5, y: 700 }), phone.restart(), writes().at(-1)?.route)
    const routes = [await tap(), (fault.clear(), await tap())]
    phone.state.versions.ios = "27.1"
    expect([...routes, await tap()]).toEqual(["POST /wda/tap", "POST /wda/tap", "POST /actions"])
  })
})
