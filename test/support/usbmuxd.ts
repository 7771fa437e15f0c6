import { connect, createServer, type Socket } from "node:net"
import { join } from "node:path"
import { build, parse } from "plist"
import { onTestFinished } from "vitest"
import { scratch } from "./rig.ts"

export interface MockDevice {
  udid: string
  /** A port of the phone, and the port on 127.0.0.1 that plays it. Read at each connection, so it may be filled in later. */
  ports: Record<number, number>
  connection?: "USB" | "Network"
  /** Whether nobody has tapped Trust on it, so that usbmuxd has no pairing record. */
  untrusted?: boolean
}

const PAIR_RECORD = Buffer.from(build({ HostID: "HOST", SystemBUID: "SYSTEM" }))

export const frame = (message: any, tag = 1) => {
  const body = Buffer.from(build(message))
  const header = Buffer.alloc(16)
  ;[16 + body.length, 1, 8, tag].forEach((word, index) => header.writeUInt32LE(word, index * 4))
  return Buffer.concat([header, body])
}

export const result = (number: number, tag = 1) => frame({ MessageType: "Result", Number: number }, tag)

export const deviceList = (devices: Array<[number, Omit<MockDevice, "ports">]>, tag = 1) =>
  frame(
    {
      DeviceList: devices.map(([id, { udid, connection = "USB" }]) => ({
        DeviceID: id,
        MessageType: "Attached",
        Properties: { ConnectionType: connection, DeviceID: id, LocationID: id, ProductID: 0x12a8, SerialNumber: udid }
      }))
    },
    tag
  )

/** Hands each message to `answer`, up to a connection's Connect. Gives the value for `USBMUXD_SOCKET_ADDRESS`. */
export const serveFrames = async (answer: (message: any, socket: Socket, tag: number) => void, host?: string) => {
  const sockets = new Set<Socket>()
  const server = createServer((socket) => {
    sockets.add(socket.on("error", () => {}).on("close", () => sockets.delete(socket)))
    let received = Buffer.alloc(0)
    socket.on("data", function collect(chunk) {
      received = Buffer.concat([received, chunk])
      if (received.length < 16 || received.length < received.readUInt32LE(0)) return
      const [message, tag]: [any, number] = [parse(received.subarray(16).toString()), received.readUInt32LE(12)]
      received = Buffer.alloc(0)
      if (message.MessageType === "Connect") socket.off("data", collect)
      answer(message, socket, tag)
    })
  })
  const path = join(scratch(), "usbmuxd")
  await new Promise<void>((resolve) => server.listen(host === undefined ? { path } : { host, port: 0 }, resolve))
  onTestFinished(() => {
    server.close()
    for (const socket of sockets) socket.destroy()
  })
  return host === undefined ? `UNIX:${path}` : `${host}:${(server.address() as any).port}`
}

/** A usbmuxd whose phones are local TCP ports. Put `address` in `USBMUXD_SOCKET_ADDRESS`. */
export const startUsbmuxd = async ({ devices, host }: { devices: Array<MockDevice>; host?: string }) => {
  const attached = new Map<number, MockDevice & { tunnels: Set<Socket> }>()
  let lastId = 0

  /** Attaches a new device, or again one given at the start. Either way it gets a new id, as a real one does. */
  const plug = (device: MockDevice | string = devices[0]!) => {
    const entry = typeof device === "string" ? devices.find(({ udid }) => udid === device)! : device
    attached.set(++lastId, { ...entry, tunnels: new Set() })
  }

  /** Detaches a device and cuts its connections. */
  const unplug = (udid = devices[0]!.udid) => {
    for (const [id, device] of attached) {
      if (device.udid !== udid) continue
      attached.delete(id)
      for (const tunnel of device.tunnels) tunnel.destroy()
    }
  }

  const address = await serveFrames((message, socket, tag) => {
    if (message.MessageType === "ListDevices") return void socket.write(deviceList([...attached], tag))
    if (message.MessageType === "ReadPairRecord") {
      const paired = [...attached.values()].some(({ udid, untrusted }) => udid === message.PairRecordID && !untrusted)
      return void socket.write(paired ? frame({ PairRecordData: PAIR_RECORD }, tag) : result(2, tag))
    }
    if (message.MessageType !== "Connect") return void socket.end(result(1, tag))
    const device = attached.get(message.DeviceID)
    if (device === undefined) return void socket.end(result(2, tag))
    const asSent = Buffer.alloc(2)
    asSent.writeUInt16LE(message.PortNumber)
    const port = device.ports[asSent.readUInt16BE()]
    if (port === undefined) return void socket.end(result(3, tag))

    const phone = connect({ port, host: "127.0.0.1", noDelay: true })
    let connected = false
    phone.on("error", () => (connected ? socket.end() : socket.end(result(3, tag))))
    phone.on("connect", () => {
      connected = true
      socket.write(result(0, tag))
      socket.pipe(phone).pipe(socket)
    })
    device.tunnels.add(socket)
    socket.on("close", () => {
      device.tunnels.delete(socket)
      phone.destroy()
    })
  }, host)

  for (const device of devices) plug(device)
  return { address, plug, unplug }
}
