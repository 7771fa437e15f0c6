import { Effect, Fiber, TestClock, TestContext } from "effect"
import { createServer } from "node:http"
import type { AddressInfo } from "node:net"
import { join } from "node:path"
import { text } from "node:stream/consumers"
import { describe, expect, it, onTestFinished } from "vitest"
import { makeScript, type Script } from "../../src/flows/script/script.ts"
import { rig, runCli } from "../support/rig.ts"
import { instantRig, maestroOf } from "./support.ts"

const withScript = <A, E>(use: (script: Script) => Effect.Effect<A, E>) =>
  Effect.scoped(Effect.flatMap(makeScript({ NAME: "x" }, false), use))

const outcomes = (...texts: Array<string>) =>
  Effect.runPromise(
    withScript((script) =>
      Effect.forEach(texts, (each) =>
        Effect.catchAll(script.fill(each), ({ code, message }) => Effect.succeed(`${code}: ${message}`))
      )
    )
  )

describe("a flow's JavaScript", () => {
  it("has Maestro's globals, and nothing of this process", async () => {
    const expected = {
      "${NAME}-${NAME + 1}-${nobody}-\\${NAME}": "x-x1-undefined-${NAME}",
      "${const a = 2; output.f = () => a; maestro.platform} ${const a = 3; output.f() + a}": "ios 5",
      "${json('{\"a\":[1]}').a[0]} ${relativePoint(0.13, 0.5)}": "1 13%,50%",
      "${faker.number().numberBetween(4, 5)}": "4",
      "${[typeof process, typeof require, typeof fetch, typeof std, typeof os, typeof ask]}": Array(6).fill("undefined").join(),
      "${http.get.constructor('return typeof process')()}": "undefined",
      "${http.get('http://127.0.0.1:1/')}": expect.stringMatching(/^postcondition_failed: .*Only `iphone-use run`/),
      "${nobody.name}": expect.stringMatching(/^postcondition_failed: \$\{nobody.name\} threw TypeError/)
    }
    expect(await outcomes(...Object.keys(expected))).toEqual(Object.values(expected))
  })

  it.each(["const all = []; for (;;) all.push(new Uint8Array(2 ** 24))", "(function f() { f() })()"])(
    "is stopped in %s",
    async (code) => {
      expect(await outcomes(`\${${code}}`)).toEqual([expect.stringMatching(/^invalid_flow: .*memory, or its stack/)])
    }
  )

  it("is stopped when it does not end, and called endless", async () => {
    const stopped = withScript((script) =>
      Effect.gen(function* () {
        yield* script.fill("${1}")
        const running = yield* Effect.fork(Effect.flip(script.run("spin.js", "for (;;) try { for (;;); } catch {}")))
        yield* TestClock.adjust("6 seconds")
        return (yield* Fiber.join(running)).message
      })
    )
    expect(await Effect.runPromise(Effect.provide(stopped, TestContext.TestContext))).toMatch(
      /^spin.js ran for more than 5 s.*endless script/
    )
  })

  it("runs in the built command, as the example has it", async () => {
    const { phone, where } = await rig()
    const { code } = await runCli([
      "run",
      join(import.meta.dirname, "../../examples/maestro/notes.yaml"),
      "-e",
      "COUNT=2",
      ...where
    ])
    expect([code, ...Object.values(phone.state.fields)]).toEqual([0, expect.stringMatching(/milk, eggs$/)])
  })

  it("gets http and the MAESTRO_ variables from `run` alone", async () => {
    const server = createServer((request, response) => {
      void text(request).then((body) =>
        response.end(JSON.stringify({ said: `${request.method} ${String(request.headers.key)} ${body}` }))
      )
    })
    await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve))
    onTestFinished(() => void server.close())
    const params = { URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}` }
    const code =
      "console.log(MAESTRO_KEY, HOME)\nconsole.log(json(http.post(URL, { headers: { key: MAESTRO_KEY }, body: BODY }).body).said)"
    const flow = maestroOf(["runScript: { file: s.js, env: { BODY: é } }"])
    const { play } = await instantRig()
    const { outputs } = await play(flow, { "s.js": code }, { params, env: { MAESTRO_KEY: "k", HOME: "/home" } })
    expect(outputs).toEqual([{ step: 0, log: ["k undefined", "POST k é"] }])
    expect((await play(flow, { "s.js": code }, { params })).error.message).toMatch(/s.js:2 threw Error: Only `iphone-use run`/)
  })
})
