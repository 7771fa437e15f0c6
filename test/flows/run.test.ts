import { Effect } from "effect"
import { readdirSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { pathToFileURL } from "node:url"
import { SaxesParser } from "saxes"
import { describe, expect, it } from "vitest"
import { runFlow } from "../../src/index.ts"
import { buttonRow, row } from "../../src/virtual/builders.ts"
import { launchBrowser } from "../support/browser.ts"
import { APPS, runCli, scratch, spawnCli } from "../support/rig.ts"
import { filesUnder, flowOf, flowRig, textOf } from "./support.ts"

const EXAMPLES = join(import.meta.dirname, "../../examples/flows")
const HOME = flowOf(["press_button: { name: home }"])

/** Throws unless the file is well-formed XML. */
const elementsOf = (path: string) => {
  const elements: Array<Record<string, string>> = []
  const parser = new SaxesParser()
  parser.on("opentag", ({ name, attributes }) => void elements.push({ tag: name, ...(attributes as object) }))
  parser.write(textOf(path)).close()
  return elements
}

const reportFiles = () => {
  const [junit, report] = ["out/junit.xml", "out/report.html"].map((name) => join(scratch(), name)) as [string, string]
  return { junit, report, flags: ["--junit", junit, "--report", report] }
}

describe("iphone-use run", () => {
  it("runs the three examples on the virtual phone", async () => {
    const files = readdirSync(EXAMPLES).map((name) => join(EXAMPLES, name))
    const params = ["--param", "message=a=b, 007", "--param=hour=08"]
    const { code, json } = await runCli(["run", ...files, "--virtual", "--json", ...params], {
      env: { TEST_PASSWORD: "example" }
    })
    expect([code, json.flows.map(({ verdict }: any) => verdict)]).toEqual([0, ["passed", "passed", "passed"]])
    expect(textOf(json.flows[0].outputs[0].path)).toContain('"a=b, 007"')
    expect(json.flows[1].observation.outline).toMatch(/switch 08:45 =on/)
  })

  it("checks every flow before it runs any", async () => {
    const { store, command, phone } = await flowRig()
    const { junit, flags } = reportFiles()
    const good = store("good", HOME)
    store("bad", flowOf(["swipe: { direction: north }"]))
    const { code, stderr } = await command(["good", "bad", ...flags])
    expect([code, stderr]).toEqual([2, expect.stringMatching(/bad\.yaml:3: steps\[0\]\.swipe\.direction must be one of/)])
    expect(elementsOf(junit)).toContainEqual(expect.objectContaining({ tag: "error", type: "invalid_flow" }))
    const slips = await Promise.all([command([good, good, "--param", "nobody=1"]), command([good, "--report", good])])
    expect([slips.map((slip) => slip.code), textOf(good), phone.requests]).toEqual([[2, 2], HOME, []])
  })

  it("takes only the failure's picture without a report, and exits 1 for a wrong screen and 2 for a locked phone", async () => {
    const { store, command, phone, routes } = await flowRig()
    const { junit } = reportFiles()
    const wrong = store("wrong", flowOf(["tap: { selector: { label: Setings } }\n    timeout: 0"]))
    store("home", HOME)
    const failed = await command([wrong, "home", "--junit", junit])
    expect([failed.code, failed.stdout]).toEqual([
      1,
      expect.stringMatching(/✗ {2}0 {2}tap "Setings"[^]*✓ {2}0 [^]*1 passed, 1 failed/)
    ])
    expect(failed.stderr).toMatch(/wrong\.yaml:3: step 0[^]*Nearest:\n {2}icon Settings/)
    expect(elementsOf(junit)[1]).toMatchObject({ tests: "2", failures: "1", errors: "0" })
    expect(routes().filter((route) => route === "GET /screenshot")).toHaveLength(1)
    phone.setLocked(true)
    expect((await command([wrong, "home", "--junit", junit])).code).toBe(2)
    expect(elementsOf(junit).filter(({ tag }) => ["failure", "error", "skipped"].includes(tag!))).toMatchObject([
      { tag: "error", type: "phone_locked" },
      { tag: "skipped" }
    ])
  })

  it("writes its reports when it is interrupted", async () => {
    const { store, where } = await flowRig()
    const { junit, flags } = reportFiles()
    const path = store(
      "slow",
      flowOf(["press_button: { name: home }", "wait: { selector: { label: Never }, timeout_seconds: 20 }"])
    )
    const { child, output, done } = spawnCli(["run", path, ...flags, ...where])
    await expect.poll(() => output.stdout, { timeout: 30_000 }).toContain("✓")
    child.kill("SIGINT")
    expect((await done).code).toBe(130)
    expect(elementsOf(junit)).toContainEqual(expect.objectContaining({ tag: "error", type: "interrupted" }))
  })

  it("types secrets that then appear nowhere, and that no other way in may type", async () => {
    const { store, command, phone, stateDir, run, runtime } = await flowRig({ app: APPS.signIn, env: { USER: "u", PASS: "p" } })
    const env = { USER: "qa-7731@example.com", PASS: 'corr"ect horse' }
    const steps = [
      "assert: { selector: { label: Sign In } }",
      'type_text: { selector: { label: Password }, text: "${pass}" }',
      "tap: { selector: { label: Email } }",
      'type_text: { text: "${user}", submit: true }',
      "tap: { selector: { label_contains: Signed in } }",
      "collect_list: { save_as: csv, row_type: StaticText }",
      "assert: { selector: { label_contains: Signed in }, value: Signed in }\n    timeout: 0"
    ]
    store("login", flowOf(steps, "secrets: { user: USER, pass: PASS }\n"))
    expect((await run("login")).error.message).toMatch(/secrets\.user is a secret, and only `iphone-use run`/)
    expect(await runtime.runPromise(Effect.flip(runFlow("login", { env } as any)))).toMatchObject({ _tag: "InvalidFlow" })
    expect((await command(["login"], { USER: "u" })).stderr).toMatch(/secrets\.pass names an environment variable that is empty/)
    expect(phone.requests).toEqual([])

    const { junit, report, flags } = reportFiles()
    const { code, stdout, stderr } = await command(["login", ...flags], env)
    expect([code, phone.state.fields]).toEqual([1, { email: env.USER, password: env.PASS }])
    expect(stderr).toContain("Signed in as [secret]")
    const again = await command(["login", "--from-step", "6", "--json", "--report", `${report}2`], env)
    expect(again.json.flows[0].error.value).toBe("Signed in as [secret]")
    const written = [junit, report, `${report}2`, ...filesUnder(stateDir)].map(textOf)
    expect([stdout, stderr, again.stdout, ...written].join().replace(/base64,[^"]*/g, "")).not.toMatch(/7731|horse/)
    expect([report, `${report}2`].map((path) => textOf(path).split("<img").length - 1)).toEqual([1, 0])
    expect(filesUnder(stateDir).filter((path) => /\.(png|jpg)$/.test(path))).toEqual([])
  })

  it("writes private reports that show markup on the screen as text", async (context) => {
    const browser = await launchBrowser(context)
    const { command, phone } = await flowRig()
    const { junit, report, flags } = reportFiles()
    const MARKUP = '</li><img src=x onerror="document.title=1"><script>document.title=2</script>]]>&amp;'
    phone.show({
      title: "Inbox",
      rows: [buttonRow("Other"), row("<b>Open</b>", { opens: { title: "Mail", rows: [row(MARKUP)] } })]
    })
    const path = join(scratch(), "<i>&.yaml")
    const steps = [
      "tap: { selector: { label: <b>Open</b> } }",
      'tap: { selector: { label: "<script>\\e\\uffff" } }\n    timeout: 0',
      "swipe:"
    ]
    writeFileSync(path, `\ufeff${flowOf(steps).replaceAll("\n", "\r\n")}`)
    expect((await command([path, ...flags])).code).toBe(1)
    expect([junit, report].map((file) => statSync(file).mode & 0o777)).toEqual([0o600, 0o600])
    expect(elementsOf(junit).slice(2, 4)).toMatchObject([{ name: "<i>&" }, { tag: "failure", type: "no_such_element" }])

    const page = await browser.newPage()
    const fetched: Array<string> = []
    page.on("request", (request) => fetched.push(request.url()))
    await page.goto(pathToFileURL(report).href)
    expect([await page.title(), await page.locator("script, b, i, [onerror]").count()]).toEqual(["Flows: 1 failed", 0])
    expect(fetched.filter((url) => !url.startsWith("data:"))).toEqual([pathToFileURL(report).href])
    const [first, failed] = [page.locator(".step").first(), page.locator(".step.stopped")]
    await page.locator(".lead").click()
    expect([await first.isVisible(), await page.locator(":target .reason").textContent()]).toEqual([
      false,
      "Nothing matches the selector."
    ])
    expect(await failed.textContent()).not.toContain("No change on the screen")
    await page.getByText("1 step passed").click()
    expect(await first.locator(".new").allTextContents()).toContainEqual(expect.stringContaining(MARKUP))
    expect(await first.locator("time").textContent()).toMatch(/^\d+\.\d s$/)
    expect(await page.locator("img").evaluateAll((images) => images.map((image: any) => image.naturalWidth > 0))).toEqual([
      true,
      true,
      true,
      true
    ])
    const [picture, mark] = [(await first.locator("img").first().boundingBox())!, (await first.locator("circle").boundingBox())!]
    expect(((mark.x + mark.width / 2 - picture.x) / picture.width) * 393).toBeCloseTo(phone.touches[0]!.x, -1)
    expect(((mark.y + mark.height / 2 - picture.y) / picture.height) * 852).toBeCloseTo(phone.touches[0]!.y, -1)
    const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor")
    const light = await background()
    await page.emulateMedia({ colorScheme: "dark" })
    await page.setViewportSize({ width: 360, height: 700 })
    expect([light === (await background()), await page.evaluate("document.documentElement.scrollWidth")]).toEqual([false, 360])
  })
})
