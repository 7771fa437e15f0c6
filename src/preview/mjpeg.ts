import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { request } from "node:http"
import { connect, type Socket } from "node:net"
import { checkUrl, Settings } from "../core/settings.ts"
import { InvalidConfiguration } from "../core/errors.ts"
import { connectToDevice } from "../setup/usb/usbmux.ts"
import type { Store } from "../store/store.ts"
import { Port, sameService } from "../store/config-file.ts"
import { configuredPhone } from "./device.ts"
import { jpegCutter } from "./jpeg-cutter.ts"

export type StreamAddress = { readonly port: number } & ({ readonly host: string } | { readonly udid: string })

const DEVICE_PORT = 9100
const SILENCE_MILLIS = 3000

const local = (url: string): StreamAddress => {
  const { hostname, port } = new URL(url)
  return { host: hostname.replace(/[[\]]/g, ""), port: Number(port || 80) }
}

/** Where the stream of the phone at `url` is. A setting that may be about another phone is passed over. */
export const findStream = (
  url: string,
  status: { readonly virtual?: unknown; readonly mjpeg_port?: unknown }
): Effect.Effect<StreamAddress | undefined, InvalidConfiguration, Settings | Store> =>
  Effect.gen(function* () {
    const { device, env } = yield* Settings
    if (status.virtual === true)
      return Schema.is(Port)(status.mjpeg_port) ? { ...local(url), port: status.mjpeg_port } : undefined
    if (env.WDA_MJPEG_URL && device === undefined && sameService(url, env.WDA_URL || url)) {
      const refusal = new InvalidConfiguration("WDA_MJPEG_URL must be http on loopback, with a port and nothing after it.")
      return local(yield* Effect.mapError(checkUrl(env.WDA_MJPEG_URL), () => refusal))
    }
    const { udid, simulator, mjpeg_device_port: port } = (yield* configuredPhone) ?? {}
    // Simulators share the Mac's ports, so the default one may be another simulator's.
    if (simulator === true) return port === undefined ? undefined : { host: "127.0.0.1", port }
    return udid === undefined ? undefined : { udid, port: port ?? DEVICE_PORT }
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
  }).pipe(Effect.scoped, Effect.ignore)
