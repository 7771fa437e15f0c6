import { expect, it } from "@effect/vitest"
import { Effect, Logger, Option, Tracer } from "effect"
import { join } from "node:path"
import * as Phone from "../../src/index.ts"
import { layerTest } from "../../src/testing.ts"
import { flowOf, flowRig } from "../flows/support.ts"
import { APPS, rig, runCli } from "../support/rig.ts"

it.effect("gives each tool, step and request a span, inside its caller's", () =>
  Effect.gen(function* () {
    const [usual, spans] = [yield* Effect.tracer, new Array<Tracer.Span>()]
    const tracer = Tracer.make({ context: (run) => run(), span: (...words) => spans[spans.push(usual.span(...words)) - 1]! })
    const steps = [{ op: "press_button", args: { name: "volumeup" } }] as const
    yield* Phone.batch({ steps }).pipe(Effect.withSpan("mine"), Effect.withTracer(tracer))
    const lineage = (span?: Tracer.AnySpan): Array<string> =>
      span?._tag === "Span" ? [...lineage(Option.getOrUndefined(span.parent)), span.name] : []
    expect(spans.map(lineage)).toContainEqual([
      "mine",
      "tool pua_batch",
      "step pua_batch",
      "step pua_press_button",
      "request POST /wda/pressButton"
    ])
  }).pipe(Effect.provide(layerTest()))
)

it.effect("keeps a defect's stack in the log, and out of the result", () => {
  const logged: Array<string> = []
  const screenReader = (own: Phone.ScreenReaderService) => ({ ...own, settled: () => Effect.sync(() => JSON.parse("{")) })
  return Effect.gen(function* () {
    const error = yield* Effect.flip(Phone.observe())
    expect([error._tag, JSON.stringify(error).includes("observability")]).toEqual(["InternalError", false])
    expect(logged).toEqual([expect.stringMatching(/^ERROR SyntaxError[^]*at .*observability[^]*at tool pua_observe/)])
  }).pipe(
    Effect.provide(layerTest({ replace: { screenReader } })),
    Effect.provide(
      Logger.replace(
        Logger.defaultLogger,
        Logger.make(({ logLevel, message }) => logged.push(`${logLevel.label} ${String(message)}`))
      )
    )
  )
})

it("logs requests, decisions and swallowed failures at debug level, with no text that was typed or sought", async () => {
  const { where, phone } = await rig({ app: APPS.chat })
  const text = `it's "Rosebud" 玫瑰`
  const steps = [
    { op: "tap", args: { selector: { label: "家庭群" } } },
    { op: "type_text", args: { selector: { label: "Message" }, text, submit: true, expect: { label: text } } },
    { op: "wait", args: { selector: { predicate: `label CONTAINS "Rosebud" OR label CONTAINS 'Rosebud'` } } },
    { op: "device", args: { action: "open_url", url: "https://example.com/Rosebud" } },
    { op: "type_text", args: { selector: { label: "Address" }, text } }
  ]
  phone.fault("GET /status", "garbage")
  phone.fault(({ route }) => route === "POST /wda/keys" && phone.state.foreground === APPS.safari, "error", {
    message: `Cannot type ${text}`
  })
  const { json, stderr } = await runCli(["--log-level", "debug", "pua_batch", JSON.stringify({ steps }), ...where])
  expect(json.completed_steps).toBe(4)
  expect(stderr).toMatch(/^[\d:.]{12} DEBUG POST \/session\/:id\/actions \d+ ms, \d+ bytes: ok .*pointerDown/m)
  for (const said of ["Could not tell which runner this is", "Wanted touchable: Met", "Step 5 of 5, pua_type_text: Failed"])
    expect(stderr).toContain(said)
  expect(stderr).not.toMatch(/Rosebud|玫瑰|家庭群/)
  expect((await runCli(["pua_observe", ...where])).stderr).toBe("")
  expect(await runCli(["pua_observe", "--log-level=loud", ...where])).toMatchObject({ code: 2, stdout: "" })
})

it("logs no secret of a flow", async () => {
  const { command, store, stateDir, phone } = await flowRig({ app: APPS.signIn })
  const steps = ["type_text: { selector: { label: Email }, text: '${pin}' }", "tap: { selector: { label: Email } }"]
  // The last look at the screen fails, with a message that quotes the secret.
  const failsLast = ({ route }: { route: string }) => route === "GET /source" && phone.touches.length === 2
  phone.fault(failsLast, "error", { message: "The element swordfish is gone", times: 9 })
  store("enter", flowOf(steps, "secrets: { pin: PIN }\n"))
  const { stderr, stdout } = await command([join(stateDir, "flows/enter.yaml"), "--log-level", "debug"], { PIN: "swordfish" })
  expect([stderr.includes("Could not read the screen after a flow"), (stderr + stdout).includes("swordfish")]).toEqual([
    true,
    false
  ])
})

it("logs the opening words and the codes of WebDriverAgent's messages, and nothing that they quote", async () => {
  const { where, phone } = await rig({ app: APPS.settings })
  const message = `The previously found element ""Rosebud" Button" is not present. Error Domain=XCTDaemonErrorDomain Code=8, value: Rosebud`
  phone.fault("GET /source", "error", { message, times: 9 })
  const { stderr } = await runCli(["pua_observe", "--log-level", "debug", ...where])
  expect(stderr).toMatch(/unknown error: The previously found element +… Domain=XCTDaemonErrorDomain Code=8$/m)
  expect(stderr).not.toContain("Rosebud")
})
