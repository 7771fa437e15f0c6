// The services of an iPhone that go-ios reaches through usbmuxd. Each is a server on 127.0.0.1, to be put in a `MockDevice`'s ports.
import { createServer, type Socket } from "node:net"
import { build, parse, parseBinary } from "plist"
import { onTestFinished } from "vitest"

const LOCKDOWN_PORT = 62_078

/** A connection, read in pieces of known sizes. A read never ends once the caller has gone. */
const conversationOn = (socket: Socket) => {
  let received = Buffer.alloc(0)
  let wake = () => {}
  socket.on("data", (chunk) => {
    received = Buffer.concat([received, chunk])
    wake()
  })
  const take = async (count: number) => {
    while (received.length < count) await new Promise<void>((resolve) => (wake = resolve))
    const bytes = received.subarray(0, count)
    received = received.subarray(count)
    return bytes
  }
  const hear = async (): Promise<any> => parse((await take((await take(4)).readUInt32BE())).toString())
  const say = (message: any) => {
    const [length, body] = [Buffer.alloc(4), Buffer.from(build(message))]
    length.writeUInt32BE(body.length)
    socket.write(Buffer.concat([length, body]))
  }
  return { socket, take, hear, say }
}
type Service = (conversation: ReturnType<typeof conversationOn>) => Promise<unknown>

const words = (...numbers: Array<number>) => Buffer.from(BigUint64Array.from(numbers.map(BigInt)).buffer)
const AFC = { status: 1, data: 2, list: 3, stat: 10, open: 13, opened: 14, read: 15, noSuchFile: 8 }

/** Apple's file protocol, as far as listing and reading go. `files` has each text by its path. */
const fileService =
  (files: Record<string, string>): Service =>
  async ({ socket, take }) => {
    let unread = Buffer.alloc(0)
    while (true) {
      const head = await take(40)
      const [length, number, operation] = [8, 24, 32].map((at) => Number(head.readBigUInt64LE(at)))
      const body = await take(length! - 40)
      const reply = (kind: number, header: Buffer, data: Buffer = Buffer.alloc(0)) => {
        const sizes = words(40 + header.length + data.length, 40 + header.length, number!, kind)
        socket.write(Buffer.concat([head.subarray(0, 8), sizes, header, data]))
      }
      const texts = (...all: Array<string>) => reply(AFC.data, words(), Buffer.from(all.map((text) => `${text}\0`).join("")))
      const path = String(body.subarray(operation === AFC.open ? 8 : 0)).replace(/^\.?\/|^\.$|\0$/g, "")
      const folder = path === "" ? "" : `${path}/`
      const inside = Object.keys(files).flatMap((name) =>
        name.startsWith(folder) ? name.slice(folder.length).split("/", 1) : []
      )
      if (operation === AFC.list) texts(".", "..", ...new Set(inside))
      else if (operation === AFC.stat)
        texts("st_ifmt", path in files ? "S_IFREG" : "S_IFDIR", "st_size", `${files[path]?.length ?? 0}`)
      else if (operation === AFC.open) {
        unread = Buffer.from(files[path] ?? "")
        reply(...((path in files ? [AFC.opened, words(1)] : [AFC.status, words(AFC.noSuchFile)]) as [number, Buffer]))
      } else if (operation === AFC.read) {
        const count = Number(body.readBigUInt64LE(8))
        reply(AFC.data, words(), unread.subarray(0, count))
        unread = unread.subarray(count)
      } else reply(AFC.status, words(0))
    }
  }

export const startLockdown = async (version: string) => {
  const state = {
    values: {
      DeviceName: "Rack 1",
      ProductType: "iPhone15,4",
      ProductVersion: version,
      UniqueChipID: 1,
      DeveloperModeStatus: true
    } as any,
    apps: [] as Array<{ CFBundleIdentifier: string; [key: string]: string }>,
    crashes: {} as Record<string, string>,
    mounted: true,
    /** The error with which an installation or a mount is refused, or "hang up" to end one without a word. */
    refusal: undefined as string | undefined,
    /** What was done to the phone. */
    changes: [] as Array<string>
  }

  const services: Record<string, Service> = {
    "com.apple.mobile.installation_proxy": async ({ hear, say }) => {
      while (true) {
        const { Command, ApplicationIdentifier: id, ClientOptions } = await hear()
        if (Command === "Uninstall") {
          state.changes.push(`uninstall ${id}`)
          state.apps = state.apps.filter((app) => app.CFBundleIdentifier !== id)
        } else {
          const type = ClientOptions?.ApplicationType
          const apps = state.apps.filter(({ ApplicationType = "User" }) => !type || ["Any", ApplicationType].includes(type))
          say({ Status: "BrowsingApplications", CurrentIndex: 0, CurrentAmount: apps.length, CurrentList: apps })
        }
        say({ Status: "Complete" })
      }
    },
    // An app arrives as the entries of a zip file, none of them compressed.
    "com.apple.streaming_zip_conduit": async ({ socket, take, hear, say }) => {
      await hear()
      let info: any
      while ((await take(4)).readUInt32LE() === 0x04034b50) {
        const head = await take(26)
        const name = String(await take(head.readUInt16LE(22)))
        await take(head.readUInt16LE(24))
        const content = await take(head.readUInt32LE(14))
        if (/^(Payload\/)?([^/]+\.app\/)?Info\.plist$/.test(name)) info = parseBinary(content)
      }
      if (state.refusal === "hang up") return socket.end()
      if (state.refusal)
        return say({ InstallProgressDict: { Error: "ApplicationVerificationFailed", ErrorDescription: state.refusal } })
      state.changes.push(`install ${info.CFBundleIdentifier}`)
      state.apps.push(info)
      return say({ Status: "DataComplete" })
    },
    "com.apple.mobile.mobile_image_mounter": async ({ take, hear, say }) => {
      while (true) {
        const { Command, ImageSize } = await hear()
        if (Command === "LookupImage") say({ ImageSignature: state.mounted ? [Buffer.from("signed")] : [] })
        else if (Command === "ReceiveBytes" && state.refusal) say({ Error: state.refusal })
        else if (Command === "ReceiveBytes") {
          say({ Status: "ReceiveBytesAck" })
          state.changes.push(`mount ${String(await take(ImageSize))}`)
          say({ Status: "Complete" })
        } else {
          state.mounted ||= Command === "MountImage"
          say({ Status: "Complete" })
        }
      }
    },
    "com.apple.crashreportmover": async ({ socket }) => socket.write("ping"),
    "com.apple.crashreportcopymobile": (conversation) => fileService(state.crashes)(conversation),
    // Only the tunnel's handshake. Nothing answers the IPv6 packets that follow it.
    "com.apple.internal.devicecompute.CoreDeviceProxy": async ({ socket, take }) => {
      const head = await take(10)
      await take(head.readUInt16BE(8))
      const clientParameters = { address: "fd00::2", netmask: "ffff:ffff:ffff:ffff::", mtu: 1280 }
      const body = JSON.stringify({ clientParameters, serverAddress: "fd00::1", serverRSDPort: 50_000 })
      socket.write(Buffer.concat([head.subarray(0, 8), Buffer.from([0, body.length]), Buffer.from(body)]))
    }
  }

  const lockdown: Service = async ({ hear, say }) => {
    while (true) {
      const { Request, Key, Service } = await hear()
      const nth = Object.keys(services).indexOf(Service)
      const Value = Key === undefined ? state.values : state.values[Key]
      const replies: Record<string, object> = {
        StartSession: { SessionID: "SESSION", EnableSessionSSL: false },
        GetValue: Value === undefined ? { Error: "MissingValue" } : { Value },
        StartService: nth < 0 ? { Error: "InvalidService" } : { Service, Port: 50_001 + nth }
      }
      say({ Request, ...replies[Request] })
    }
  }

  const listen = async (service: Service) => {
    const server = createServer((socket) => void service(conversationOn(socket.on("error", () => {}))))
    await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve))
    onTestFinished(() => void server.close())
    return (server.address() as any).port as number
  }
  const ports: Record<number, number> = { [LOCKDOWN_PORT]: await listen(lockdown) }
  for (const [nth, service] of Object.values(services).entries()) ports[50_001 + nth] = await listen(service)
  return { state, ports }
}
