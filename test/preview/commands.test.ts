import { spawn, spawnSync } from "node:child_process"
import { once } from "node:events"
import { request } from "node:http"
import { connect } from "node:net"
import { describe, expect, it, onTestFinished } from "vitest"
import { APPS, cleanEnv, LAUNCHER, rig, runCli, spawnCli } from "../support/rig.ts"
import { keyOf, pollUntil, startView, until } from "./support.ts"

const post = async (url: string, tool: string, input: object = {}): Promise<any> =>
  (await fetch(url.replace("/?", `/${tool}?`), { method: "POST", body: JSON.stringify(input) })).json()

describe("view", () => {
  it("serves a virtual phone to its own page alone, and drops a viewer that asks without reading", async () => {
    const { url } = await startView(["--virtual"])
    const { host, port, search, origin } = new URL(url)
    const status = (path: string, headers = {}, body?: string) =>
      new Promise((resolve) =>
        request(origin + path, { method: body === undefined ? "GET" : "POST", headers, agent: false }, (reply) =>
          resolve(reply.resume().statusCode)
        ).end(body)
      )
    const frames = `/pua_screen_frame${search}`
    expect({
      page: await status(`/${search}`),
      poll: await status(frames, { origin }, "{}"),
      noToken: await status("/"),
      wrongToken: await status(`/pua_screen_frame?token=${"0".repeat(32)}`, {}, "{}"),
      otherHost: await status(`/${search}`, { host: `example.test:${port}` }),
      otherOrigin: await status(frames, { origin: "http://example.test" }, "{}"),
      otherTool: await status(`/pua_observe${search}`, {}, "{}"),
      notJson: await status(frames, {}, "{"),
      tooLong: await status(frames, {}, " ".repeat(5000))
    }).toEqual({
      page: 200,
      poll: 200,
      noToken: 403,
      wrongToken: 403,
      otherHost: 403,
      otherOrigin: 403,
      otherTool: 404,
      notJson: 400,
      tooLong: 413
    })

    const { device, frame } = await pollUntil({ call: (tool) => post(url, tool) }, (state) => state.frame)
    expect(device.model).toBe("Virtual iPhone")
    const stalled = connect(Number(port), "127.0.0.1").on("error", () => {})
    stalled.write(`POST ${frames} HTTP/1.1\r\nHost: ${host}\r\nContent-Length: 2\r\n\r\n{}`.repeat(200))
    await new Promise((resolve) => stalled.resume().on("close", resolve))
    expect(stalled.bytesRead).toBeLessThan(2 * frame.data.length)
    expect((await post(url, "pua_screen_frame")).frame.seq).toBe(frame.seq)

    const taken = await runCli(["view", "--virtual", "--port", port])
    expect([taken.code, taken.stdout]).toEqual([1, ""])
    expect(taken.stderr).toContain(`cannot listen on port ${port}`)
  })
})

describe("demo --view", () => {
  it("waits out a pause, says that a viewer who uses the phone has interrupted it, and ends well", async () => {
    const { output, done } = spawnCli(["demo", "--view"], { input: "" })
    const [url] = (await until(() => /http:\S+(?=\n)/.exec(output.stdout)))!
    const key = /data-key="(\w+)"/.exec(await (await fetch(url)).text())![1]
    const act = (action: string) => post(url, "pua_screen_action", { action, key })
    await act("pause")
    await pollUntil({ call: (tool) => post(url, tool, { key }) }, ({ note }) => note?.startsWith("You interrupted"))
    await act("home")
    await act("resume")
    const { code, stdout } = await done
    expect(stdout).toContain("You interrupted the demo, so the agent has stopped.")
    expect([code, stdout.includes("✗"), stdout.includes("→ pua_")]).toEqual([0, false, false])
  })
})

describe("approve", () => {
  const LABEL = "Pay \u001b[2J\u202eon"

  const held = async () => {
    const at = await rig({ app: APPS.ledger, ledgerRows: 5 })
    await at.call("pua_screen")
    const hold = (id: string, label: string) => ({
      id,
      app: APPS.ledger,
      label,
      control: id,
      approved: false,
      expires_at: Date.now() + 60_000
    })
    at.writeState("holds.json", [hold("odd", LABEL)])
    const pay = () => at.call("pua_tap", { selector: { label: "Pay" } })
    expect((await pay()).error.code).toBe("approval_required")
    await at.call("pua_screen_action", { action: "pause", key: await keyOf(at) })
    return { ...at, pay }
  }

  it("takes no answer from a pipe, and only lists with --json", async () => {
    const { where } = await held()
    const piped = await runCli(["approve", ...where], { input: "yes\nyes\nyes\n" })
    expect([piped.code, piped.stderr]).toEqual([1, expect.stringContaining("in a terminal")])
    const { json } = await runCli(["approve", "--json", ...where], { input: "yes\n" })
    expect(json).toMatchObject({ holds: [{ label: LABEL }, { label: "Pay", app: APPS.ledger }], paused_by: "person" })
  })

  // util-linux's `script` gives a command a terminal. The one that macOS has cannot be fed from a pipe.
  it.skipIf(!process.env.CI && spawnSync("script", ["--version"]).status !== 0)("takes typed answers at a terminal", async () => {
    const { where, pay, phone } = await held()
    const command = [process.execPath, LAUNCHER, "approve", ...where].map((word) => `'${word}'`).join(" ")
    const terminal = spawn("script", ["-qec", command, "/dev/null"], { env: cleanEnv() })
    onTestFinished(() => void terminal.kill())
    const closed = once(terminal, "close")
    let shown = ""
    terminal.stdout.setEncoding("utf8").on("data", (text) => (shown += text))
    for (const [nth, answer] of ["yes", "no", " Yes"].entries()) {
      await until(() => shown.split("Type yes").length > nth + 1)
      terminal.stdin.write(`${answer}\r`)
    }
    expect(await closed).toEqual([0, null])
    expect(shown).toMatch(
      /Resumed\.[^]*"Pay \\u001b\[2J\\u202eon"[^]*Refused\.[^]*"Pay" in "Ledger" \(com.example.ledger\)[^]*"Balance due 42.00"[^]*Approved/
    )
    expect((await pay()).error).toBeUndefined()
    expect(phone.state.payments).toBe(1)
  })
})
