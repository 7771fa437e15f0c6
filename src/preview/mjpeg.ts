import * as Effect from "effect/Effect"
import { request } from "node:http"
import { connect, type Socket } from "node:net"
import { InvalidConfiguration } from "../core/errors.ts"
import { logged } from "../core/log.ts"
import { checkUrl, Settings } from "../core/settings.ts"
import { type PhoneStatus, RunnerBackend, type StreamAddress } from "../setup/backends/backend.ts"
import { connectToDevice } from "../setup/usb/usbmux.ts"
import { sameService } from "../store/config-file.ts"
import { Endpoint } from "../wda/endpoint.ts"
import { jpegCutter } from "./jpeg-cutter.ts"

const SILENCE_MILLIS = 3000

const local = (url: string): StreamAddress => {
  const { hostname, port } = new URL(url)
  return { host: hostname.replace(/[[\]]/g, ""), port: Number(port || 80) }
}

/** Where the stream of the phone is. A setting that may be about another phone is passed over. */
export const findStream = Effect.fnUntraced(function* (status: PhoneStatus) {
  const url = yield* Endpoint.url
  const { device, env } = yield* Settings
  const phone = yield* RunnerBackend.phoneInUse(status)
  if (!phone.announcesStream && env.WDA_MJPEG_URL && device === undefined && sameService(url, env.WDA_URL || url)) {
    const refusal = new InvalidConfiguration("WDA_MJPEG_URL must be http on loopback, with a port and nothing after it.")
    return local(yield* Effect.mapError(checkUrl(env.WDA_MJPEG_URL), () => refusal))
  }
  return phone.stream(url)
})

const readJpegs = (socket: Socket, onJpeg: (jpeg: Buffer) => void): Effect.Effect<void> =>
  Effect.async((resume) => {
    const cut = jpegCutter()
    const asked = request({ createConnection: () => socket })
    const silence = setTimeout(() => asked.destroy(), SILENCE_MILLIS)
    asked.on("close", () => {
      clearTimeout(silence)
      resume(Effect.void)
    })
    // Whatever the fault, `close` follows it.
    asked.on("error", () => {})
    // A socket from usbmux arrives paused.
    asked.on("socket", () => socket.resume())
    asked.on("response", (response) =>
      response.on("data", (chunk: Buffer) => {
        const newest = cut(chunk).at(-1)
        if (newest === undefined) return
        silence.refresh()
        onJpeg(newest)
      })
    )
    asked.end()
    return Effect.sync(() => asked.destroy())
  })

/** Hands on the stream's pictures, and ends when it cannot be reached, breaks or falls silent. */
export const readStream = (address: StreamAddress, onJpeg: (jpeg: Buffer) => void): Effect.Effect<void, never, Settings> =>
  Effect.gen(function* () {
    const socket = "udid" in address ? yield* connectToDevice(address.udid, address.port) : connect(address)
    yield* readJpegs(socket, onJpeg)
  }).pipe(Effect.scoped, logged("read the screen's stream"))
