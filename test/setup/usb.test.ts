import { Effect, Either, Exit, FastCheck as fc, Fiber, Scope, TestClock, TestContext } from "effect"
import { spawn, spawnSync } from "node:child_process"
import { once } from "node:events"
import * as Http from "node:http"
import * as Net from "node:net"
import { text } from "node:stream/consumers"
import { afterEach, describe, expect, it, onTestFinished, vi } from "vitest"
import { forward } from "../../src/setup/usb/forwarder.ts"
import { connectToDevice, listDevices } from "../../src/setup/usb/usbmux.ts"
import { attach, cleanEnv, scratch, startPhone } from "../support/rig.ts"
import { deviceList, frame, result, serveFrames, startUsbmuxd } from "../support/usbmuxd.ts"
import { freePort } from "./mac.ts"

const UDID = "00008110-000A1B2C3D4E5F60"
const SOAK = Number(process.env.SOAK ?? 1)

afterEach(() => {
  vi.unstubAllEnvs()
  vi.restoreAllMocks()
})

const useDaemon = (address: string) => vi.stubEnv("USBMUXD_SOCKET_ADDRESS", address)
const portOf = (url: string) => Number(new URL(url).port)
const failure = (effect: Effect.Effect<any, any, Scope.Scope>) => Effect.runPromise(Effect.flip(Effect.scoped(effect)))
const readPort = (port: number, udid = UDID) =>
  Effect.scoped(Effect.flatMap(connectToDevice(udid, port), (socket) => Effect.promise(() => text(socket))))

const listening = async (server: Net.Server) => {
  await once(server.listen(0, "127.0.0.1"), "listening")
  onTestFinished(() => void server.close())
  return (server.address() as Net.AddressInfo).port
}
const saying = (words: string) => listening(Net.createServer((socket) => socket.on("error", () => {}).end(words)))

const forwarded = async (target: number, devicePort = 8100) => {
  const daemon = await startUsbmuxd({ devices: [{ udid: UDID, ports: { [devicePort]: target } }] })
  useDaemon(daemon.address)
  const [port, scope, log] = [await freePort(), Effect.runSync(Scope.make()), [] as Array<string>]
  const close = () => Effect.runPromise(Scope.close(scope, Exit.void))
  onTestFinished(close)
  await Effect.runPromise(
    Scope.extend(forward({ udid: UDID, localPort: port, devicePort, log: (line) => log.push(line) }), scope)
  )
  return { ...daemon, port, url: `http://127.0.0.1:${port}`, log, close }
}

/** A forwarder to a server that notes each request and, unless told otherwise, echoes its body. */
const recorded = async (answer: Http.RequestListener = (request, response) => void request.pipe(response)) => {
  const seen: Array<Http.IncomingMessage> = []
  const server = Http.createServer({ requireHostHeader: false }, (request, response) => {
    seen.push(request)
    answer(request, response)
  })
  server.maxHeadersCount = 0
  return { seen, ...(await forwarded(await listening(server))) }
}

const ask = (url: string, { body, ...options }: Http.RequestOptions & { body?: string } = {}) =>
  new Promise<{ status?: number; body: string; reused: boolean }>((resolve, reject) => {
    const request = Http.request(url, { agent: false, ...options }, (response) =>
      text(response).then((body) => resolve({ status: response.statusCode, body, reused: request.reusedSocket }), reject)
    )
    request.on("error", reject).end(body)
  })

/** Sends bytes as they are, and gives whatever came back before the connection closed. */
const sendRaw = (port: number, bytes: string) =>
  new Promise<string>((resolve) => {
    let reply = ""
    const socket = Net.connect(port, "127.0.0.1").on("error", () => {})
    socket.on("data", (chunk) => (reply += chunk)).on("close", () => resolve(reply))
    socket.write(bytes, "latin1")
  })

describe("the usbmux client", () => {
  it.each([undefined, "127.0.0.1"])("lists devices, and prefers the cable to Wi-Fi (daemon on %s)", async (host) => {
    const devices = [
      { udid: "another-phone", ports: { 8100: await saying("another") } },
      { udid: UDID, connection: "Network" as const, ports: { 8100: await saying("wi-fi") } },
      { udid: UDID, ports: { 8100: await saying("cable") } }
    ]
    useDaemon((await startUsbmuxd({ devices, host })).address)
    expect(await Effect.runPromise(listDevices)).toEqual([
      { id: 1, udid: "another-phone", usb: true },
      { id: 2, udid: UDID, usb: false },
      { id: 3, udid: UDID, usb: true }
    ])
    expect(await Effect.runPromise(readPort(8100))).toBe("cable")
    expect(await Effect.runPromise(readPort(8100, UDID.replace("-", "").toLowerCase()))).toBe("cable")
  })

  it("tells a missing phone, a closed port, a missing daemon and a bad address apart", async () => {
    useDaemon((await startUsbmuxd({ devices: [{ udid: UDID, ports: {} }] })).address)
    expect(await failure(connectToDevice("another-phone", 8100))).toMatchObject({ reason: "not_attached" })
    expect(await failure(connectToDevice(UDID, 8100))).toMatchObject({ reason: "refused" })
    useDaemon(`UNIX:${scratch()}/absent`)
    expect(await failure(listDevices)).toMatchObject({ reason: "no_daemon", message: expect.stringContaining("ENOENT") })
    for (const address of ["nonsense", "UNIX:", "127.0.0.1:0", "127.0.0.1:70000"]) {
      useDaemon(address)
      expect((await failure(listDevices)).message).toContain("USBMUXD_SOCKET_ADDRESS must be")
    }
  })

  it("gives up on a daemon that says nothing, and hangs up", async () => {
    const asked: Array<Net.Socket> = []
    useDaemon(await serveFrames((_, socket) => asked.push(socket)))
    const error = await Effect.gen(function* () {
      const fiber = yield* Effect.fork(Effect.flip(listDevices))
      yield* Effect.promise(() => expect.poll(() => asked.length, { timeout: 20_000 }).toBe(1))
      yield* TestClock.adjust("5 seconds")
      return yield* Fiber.join(fiber)
    }).pipe(Effect.provide(TestContext.TestContext), Effect.runPromise)
    expect(error.reason).toBe("timeout")
    await expect.poll(() => asked[0]!.destroyed, { timeout: 20_000 }).toBe(true)
  })

  it("introduces itself as libusbmuxd does, and takes a reply with another tag but not of another kind", async () => {
    const heard: Array<any> = []
    useDaemon(
      await serveFrames((message, socket) => {
        heard.push([message.MessageType, message.kLibUSBMuxVersion])
        const connected = Buffer.concat([result(0, 99), Buffer.from("from the phone")])
        socket.end(message.MessageType === "Connect" ? connected : deviceList([[7, { udid: UDID }]], 0))
      })
    )
    expect(await Effect.runPromise(readPort(8100))).toBe("from the phone")
    expect(heard).toEqual([
      ["ListDevices", 3],
      ["Connect", 3]
    ])
    useDaemon(await serveFrames((_, socket) => socket.end(deviceList([]).fill(1, 8, 9))))
    expect((await failure(listDevices)).message).toContain("something other than the reply")
  })

  it("refuses an oversized reply without waiting for it", async () => {
    useDaemon(await serveFrames((_, socket) => socket.write(frame({}).fill(0xff, 0, 4))))
    expect((await failure(listDevices)).message).toContain("4294967295 bytes")
  })

  const scripted = async () => {
    const script = { pieces: [] as Array<Buffer> }
    const address = await serveFrames(async (message, socket) => {
      if (message.MessageType === "ListDevices") return void socket.write(deviceList([[7, { udid: UDID }]]))
      for (const piece of script.pieces) await new Promise((resolve) => socket.write(piece, () => setImmediate(resolve)))
      socket.end()
    })
    useDaemon(address)
    return script
  }

  it(
    "keeps every byte that follows the reply, however the stream is split",
    async () => {
      const script = await scripted()
      const stream = Buffer.concat([result(0), Buffer.from("from the phone")])
      const viaEvents = Effect.flatMap(connectToDevice(UDID, 8100), (socket) =>
        Effect.async<string>((resume) => {
          let heard = ""
          socket.on("data", (chunk) => (heard += chunk)).on("end", () => resume(Effect.succeed(heard)))
        })
      )
      const property = fc.asyncProperty(fc.array(fc.nat(stream.length), { maxLength: 5 }), async (cuts) => {
        const edges = [0, ...cuts.sort((a, b) => a - b)]
        script.pieces = edges.map((edge, index) => stream.subarray(edge, edges[index + 1]))
        expect(await Effect.runPromise(Effect.scoped(viaEvents))).toBe("from the phone")
      })
      await fc.assert(property, { seed: 1, numRuns: 40 * SOAK })
    },
    60_000 * SOAK
  )

  it(
    "never takes a mutated refusal for a connection, and always fails with its own error",
    async () => {
      for (const level of ["error", "warn"] as const) vi.spyOn(console, level).mockImplementation(() => {})
      const script = await scripted()
      const { length } = result(3)
      const edits = fc.array(fc.tuple(fc.oneof(fc.nat(15), fc.nat(length - 1)), fc.nat(255)), { maxLength: 3 })
      const property = fc.asyncProperty(edits, fc.oneof(fc.constant(length), fc.nat(length)), async (changes, kept) => {
        const reply = result(3)
        for (const [at, byte] of changes) reply[at] = byte
        fc.pre(!/<integer>0/.test(reply.toString()))
        script.pieces = [reply.subarray(0, kept)]
        const outcome = await Effect.runPromise(Effect.either(readPort(8100)))
        expect(Either.isLeft(outcome) && outcome.left.reason).toMatch(/^(protocol|refused|not_attached)$/)
      })
      await fc.assert(property, { seed: 2, numRuns: 50 * SOAK })
    },
    60_000 * SOAK
  )
})

describe("the forwarder", () => {
  it("carries the tools to the phone, through an unplugging and a replugging", async () => {
    const { url, plug, unplug, log } = await forwarded(portOf((await startPhone()).url))
    const { call } = attach(url)
    expect((await call("pua_observe")).outline).toContain("Settings")
    unplug()
    for (const _ of [1, 2]) await expect(ask(`${url}/status`)).rejects.toMatchObject({ code: "ECONNRESET" })
    expect(log).toEqual([`The phone ${UDID} is not attached.`])
    plug()
    expect((await call("pua_observe")).outline).toContain("Settings")
  })

  it("streams MJPEG, and lets go of the phone when the viewer leaves", async () => {
    const viewers: Array<Net.Socket> = []
    const camera = Net.createServer((socket) =>
      socket.once("data", () => {
        viewers.push(socket)
        socket.write("HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=--BoundaryString\r\n\r\nfirst")
      })
    )
    const { url } = await forwarded(await listening(camera), 9100)
    const [stream] = await once(Http.get(url, { agent: false }), "response")
    expect(stream.headers["content-type"]).toContain("boundary=--BoundaryString")
    expect(String(await once(stream, "data"))).toBe("first")
    viewers[0]!.write("second")
    expect(String(await once(stream, "data"))).toBe("second")
    stream.destroy()
    await once(viewers[0]!, "close")
  })

  it("passes a large body both ways with its length, which WebDriverAgent requires", async () => {
    const { url, seen } = await recorded()
    const body = "账单".repeat(500_000)
    expect((await ask(url, { method: "POST", body })).body === body).toBe(true)
    expect(seen[0]!.headers["content-length"]).toBe("3000000")
    expect(seen[0]!.headers["transfer-encoding"]).toBeUndefined()
  })

  it("sends a request once when the phone drops it", async () => {
    const { url, seen } = await recorded((request) => request.socket.destroy())
    await expect(ask(url, { method: "POST", body: "{}" })).rejects.toMatchObject({ code: "ECONNRESET" })
    expect(seen).toHaveLength(1)
  })

  it.each([{ "content-length": 100 }, {}])("leaves a cut reply cut (%o)", async (headers) => {
    const { url } = await recorded((request, response) =>
      response.writeHead(200, headers).write("half", () => request.socket.end())
    )
    await expect(ask(url)).rejects.toMatchObject({ code: "ECONNRESET" })
  })

  it.each(["", "not HTTP", "HTTP/1.1 000 Odd\r\n\r\n"])("resets when the phone answers %j", async (words) => {
    const { url } = await forwarded(await saying(words))
    await expect(ask(url)).rejects.toMatchObject({ code: "ECONNRESET" })
  })

  it.each([
    { origin: "null" },
    { origin: "" },
    { "sec-fetch-site": "none" },
    { host: "pages.example" },
    { host: "127.0.0.1.pages.example:18100" }
  ])("refuses %o, also on a connection that it has served", async (headers) => {
    const { url, seen } = await recorded()
    const agent = new Http.Agent({ keepAlive: true })
    onTestFinished(() => agent.destroy())
    expect(await ask(`${url}/allowed`, { agent })).toMatchObject({ status: 200 })
    expect(await ask(`${url}/refused`, { agent, headers })).toMatchObject({ status: 403, reused: true })
    expect(await ask(`${url}/refused`, { headers })).toMatchObject({ status: 403 })
    expect(seen.map((request) => request.url)).toEqual(["/allowed"])
  })

  it("sees an Origin that follows thousands of other headers", async () => {
    const { port, seen } = await recorded()
    expect(await sendRaw(port, `GET / HTTP/1.0\r\n${"a:b\r\n".repeat(2500)}Origin: null\r\n\r\n`)).toMatch(/^HTTP\/1.1 403/)
    expect(seen).toEqual([])
  })

  it(
    "lets no mutation of a browser's request through with its mark",
    async () => {
      const { port, seen } = await recorded()
      const marks = ["Origin: http://pages.example", "Sec-Fetch-Site: cross-site", "Host: pages.example"]
      const edit = fc.tuple(fc.nat(60), fc.nat(1), fc.constantFrom("", " ", "\t", "\r", "\n", "\r\n", ":", "\0", "ÿ", "O", "x"))
      const mutated = fc.tuple(fc.mixedCase(fc.constantFrom(...marks)), fc.boolean(), fc.array(edit, { maxLength: 2 }))
      const property = fc.asyncProperty(mutated, async ([mark, first, edits]) => {
        let headers = (first ? [mark, "Host: localhost"] : ["Host: localhost", mark]).join("\r\n")
        for (const [at, removed, added] of edits) headers = headers.slice(0, at) + added + headers.slice(at + removed)
        const reply = await sendRaw(port, `GET / HTTP/1.0\r\n${headers}\r\n\r\n`)
        if (edits.length === 0) expect(reply).toMatch(/^HTTP\/1.1 403/)
      })
      await fc.assert(property, { seed: 3, numRuns: 200 * SOAK })
      expect(seen.length).toBeGreaterThan(0)
      for (const { headersDistinct: headers } of seen) {
        expect([headers["origin"], headers["sec-fetch-site"]]).toEqual([undefined, undefined])
        for (const host of headers["host"] ?? []) expect(host).toBe("localhost")
      }
    },
    60_000 * SOAK
  )

  it("says when its port is taken, and frees it on closing even with a request open", async () => {
    const { url, port, seen, close } = await recorded(() => {})
    const again = forward({ udid: UDID, localPort: port, devicePort: 8100, log: () => {} })
    expect(await failure(again)).toMatchObject({ reason: "port_in_use", message: expect.stringContaining("already in use") })
    const open = ask(url).catch((error) => error.code)
    await expect.poll(() => seen.length, { timeout: 20_000 }).toBe(1)
    await close()
    expect(await open).toBe("ECONNRESET")
    await Effect.runPromise(Effect.scoped(again))
  })
})

it("the usbmuxd mock satisfies iproxy, a client written by others", async ({ skip }) => {
  skip(spawnSync("iproxy", ["--version"]).error !== undefined && !process.env.CI, "iproxy (libusbmuxd-tools) is not installed")
  const ports = { 8100: portOf((await startPhone()).url) }
  const { address, plug, unplug } = await startUsbmuxd({ devices: [{ udid: UDID, ports }] })
  const port = await freePort()
  const env = cleanEnv({ USBMUXD_SOCKET_ADDRESS: address })
  const iproxy = spawn("iproxy", ["-s", "127.0.0.1", "-u", UDID, `${port}:8100`], { env, stdio: "ignore" })
  onTestFinished(() => void iproxy.kill("SIGKILL"))
  const ready = () =>
    ask(`http://127.0.0.1:${port}/status`).then(
      ({ body }) => JSON.parse(body).value.ready,
      () => false
    )
  await expect.poll(ready, { timeout: 20_000 }).toBe(true)
  unplug()
  expect(await ready()).toBe(false)
  plug()
  expect(await ready()).toBe(true)
})
