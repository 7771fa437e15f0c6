// A client of usbmuxd, the system service that carries TCP connections to a phone over its cable.
import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Net from "node:net"

export class UsbmuxError extends Data.TaggedError("UsbmuxError")<{
  /** `refused` means that the phone is there and nothing listens on that port of it. */
  readonly reason: "no_daemon" | "not_attached" | "refused" | "timeout" | "protocol"
  readonly message: string
}> {}

export interface UsbDevice {
  /** usbmuxd's own number, which changes whenever the phone is plugged in again. */
  readonly id: number
  readonly udid: string
  readonly usb: boolean
}

const SYSTEM_SOCKET = "/var/run/usbmuxd"
const HEADER_BYTES = 16
const MAX_FRAME_BYTES = 1024 * 1024
const TIMEOUT_SECONDS = 5
const PLIST_VERSION = 1
const PLIST_MESSAGE = 8
const TAG = 1
const TAG_OFFSET = 12
/** `kLibUSBMuxVersion` is what libusbmuxd sends, and so what usbmuxd is known to accept. */
const CLIENT = { ProgName: "iphone-use", ClientVersionString: "iphone-use", kLibUSBMuxVersion: 3 }
const RESULT = { ok: 0, badDevice: 2, refused: 3 }

const DeviceList = Schema.Struct({
  DeviceList: Schema.Array(
    Schema.Struct({
      DeviceID: Schema.Int,
      Properties: Schema.Struct({ SerialNumber: Schema.optional(Schema.String), ConnectionType: Schema.optional(Schema.String) })
    })
  )
})
const Result = Schema.Struct({ MessageType: Schema.Literal("Result"), Number: Schema.Int })

const protocolError = (problem: string): UsbmuxError => new UsbmuxError({ reason: "protocol", message: `usbmuxd ${problem}.` })

/** Reads `USBMUXD_SOCKET_ADDRESS` in libusbmuxd's forms: `UNIX:/path`, `host:port` or `[ipv6]:port`, and as go-ios's `unix:///path`. */
const daemonAddress = Effect.suspend((): Effect.Effect<Net.NetConnectOpts, UsbmuxError> => {
  const address = process.env["USBMUXD_SOCKET_ADDRESS"] || `UNIX:${SYSTEM_SOCKET}`
  const path = /^(?:UNIX:|unix:\/\/)(.+)/.exec(address)?.[1]
  if (path !== undefined) return Effect.succeed({ path })
  const [, bracketed, plain, digits] = /^(?:\[(.+)\]|(.+)):(\d+)$/.exec(address) ?? []
  const [host, port] = [bracketed ?? plain, Number(digits)]
  if (host !== undefined && port >= 1 && port <= 65_535) return Effect.succeed({ host, port, noDelay: true })
  const message = `USBMUXD_SOCKET_ADDRESS must be UNIX:/path or host:port, not ${JSON.stringify(address)}.`
  return new UsbmuxError({ reason: "no_daemon", message })
})

const open = Effect.gen(function* () {
  const address = yield* daemonAddress
  const socket = yield* Effect.acquireRelease(
    Effect.sync(() => Net.connect(address)),
    (opened) => Effect.sync(() => opened.destroy())
  )
  return yield* Effect.async<Net.Socket, UsbmuxError>((resume) => {
    socket.once("connect", () => resume(Effect.succeed(socket)))
    // This listener stays, so that an error between two readers cannot crash the process.
    socket.on("error", ({ message }) =>
      resume(new UsbmuxError({ reason: "no_daemon", message: `usbmuxd cannot be reached (${message}).` }))
    )
  })
})

/** Takes no more than it was asked for: what follows a reply to Connect already comes from the phone. */
const readExactly = (socket: Net.Socket, bytes: number): Effect.Effect<Buffer, UsbmuxError> =>
  Effect.async((resume) => {
    const detach = (): void => void socket.off("readable", attempt).off("close", attempt)
    const attempt = (): void => {
      const chunk: Buffer | null = socket.read(bytes)
      if (chunk === null && !socket.destroyed) return
      detach()
      resume(chunk?.length === bytes ? Effect.succeed(chunk) : protocolError("hung up before it had answered"))
    }
    socket.on("readable", attempt).on("close", attempt)
    attempt()
    return Effect.sync(detach)
  })

/** One request and its reply, on a connection of their own. Each is a plist behind a little-endian header. */
const exchange = Effect.fnUntraced(
  function* <A>(request: Record<string, string | number>, reply: Schema.Schema<A>) {
    const plist = yield* Effect.promise(() => import("plist"))
    const socket = yield* open
    const body = Buffer.from(plist.build({ ...request, ...CLIENT }))
    const header = Buffer.alloc(HEADER_BYTES)
    for (const [index, word] of [HEADER_BYTES + body.length, PLIST_VERSION, PLIST_MESSAGE, TAG].entries()) {
      header.writeUInt32LE(word, index * 4)
    }
    socket.write(Buffer.concat([header, body]))

    const head = yield* readExactly(socket, HEADER_BYTES)
    const length = head.readUInt32LE(0)
    if (length <= HEADER_BYTES || length > MAX_FRAME_BYTES) return yield* protocolError(`announced a reply of ${length} bytes`)
    // The tag may differ: with one request to a connection, there is nothing else that this could be the reply to.
    if (!head.subarray(4, TAG_OFFSET).equals(header.subarray(4, TAG_OFFSET))) {
      return yield* protocolError("sent something other than the reply")
    }
    const text = (yield* readExactly(socket, length - HEADER_BYTES)).toString()
    const answer = yield* Effect.try(() => plist.parse(text)).pipe(
      Effect.flatMap(Schema.decodeUnknown(reply)),
      Effect.mapError(() => protocolError(`sent an unreadable reply to ${request["MessageType"]}`))
    )
    return { socket, answer }
  },
  Effect.timeoutFail({
    duration: `${TIMEOUT_SECONDS} seconds`,
    onTimeout: () => new UsbmuxError({ reason: "timeout", message: `usbmuxd did not answer in ${TIMEOUT_SECONDS} s.` })
  })
)

/** A phone that is both plugged in and paired over Wi-Fi is listed twice. */
export const listDevices: Effect.Effect<ReadonlyArray<UsbDevice>, UsbmuxError> = Effect.scoped(
  Effect.map(exchange({ MessageType: "ListDevices" }, DeviceList), ({ answer }) =>
    answer.DeviceList.flatMap(({ DeviceID: id, Properties: { SerialNumber: udid, ConnectionType: type } }) =>
      udid === undefined ? [] : [{ id, udid, usb: type === "USB" }]
    )
  )
)

// Some versions of usbmuxd leave out the hyphen that Xcode shows.
const canonical = (udid: string): string => udid.replaceAll("-", "").toLowerCase()

/** A connection to a TCP port of the phone, which closes with the scope. Attach readers to it as to any new socket. */
export const connectToDevice = Effect.fnUntraced(function* (udid: string, port: number) {
  const notAttached = new UsbmuxError({ reason: "not_attached", message: `The phone ${udid} is not attached.` })
  const entries = (yield* listDevices).filter((entry) => canonical(entry.udid) === canonical(udid))
  const device = entries.find((entry) => entry.usb) ?? entries[0]
  if (device === undefined) return yield* notAttached
  const networkOrder = ((port & 0xff) << 8) | (port >> 8)
  const { socket, answer } = yield* exchange({ MessageType: "Connect", DeviceID: device.id, PortNumber: networkOrder }, Result)
  if (answer.Number === RESULT.ok) return socket
  if (answer.Number === RESULT.badDevice) return yield* notAttached
  if (answer.Number !== RESULT.refused) return yield* protocolError(`refused the connection with result ${answer.Number}`)
  return yield* new UsbmuxError({ reason: "refused", message: `Nothing answers on port ${port} of the phone.` })
})
