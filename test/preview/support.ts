import { Effect, Exit, Scope } from "effect"
import { readdirSync, readFileSync, statSync } from "node:fs"
import { createServer as createHttpServer } from "node:http"
import { createServer, type Server, type Socket } from "node:net"
import { join } from "node:path"
import sharp from "sharp"
import { onTestFinished, vi } from "vitest"
import { openViewer } from "../../src/cli/commands/view.ts"
import { LiveView } from "../../src/owner/live-view.ts"
import { IPhone } from "../../src/tools/iphone.ts"
import { type attach, spawnCli } from "../support/rig.ts"

type Attached = ReturnType<typeof attach>

export const until = <T>(condition: () => T | Promise<T>) => vi.waitUntil(condition, { timeout: 20_000, interval: 25 })

/** Polls as the page does until the state is as wanted, and gives it. */
export const pollUntil = ({ call }: Pick<Attached, "call">, wanted: (state: any) => unknown, input = {}): Promise<any> =>
  until(async () => {
    const state = await call("pua_screen_frame", input)
    return wanted(state) && state
  })

export const keyOf = async ({ runtime }: Attached) =>
  runtime.runPromise((await runtime.runPromise(IPhone)).provide(LiveView.pageKey))

export const APPS_HOST = { extensions: { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } } }

export const startView = async (args: Array<string>) => {
  const { output, child } = spawnCli(["view", "--json", ...args])
  await until(() => output.stdout.includes("\n"))
  return { url: JSON.parse(output.stdout).url as string, child }
}

/** The viewer in this process, with a runtime of its own as `iphone-use view` has. */
export const serveView = async ({ library }: Attached) => {
  const scope = Effect.runSync(Scope.make())
  const stop = () => Effect.runPromise(Scope.close(scope, Exit.void))
  const url = await library().runtime.runPromise(Scope.extend(openViewer("view", 0), scope))
  onTestFinished(stop)
  return { url, stop }
}

/** Every file of a state directory, as one text. */
export const onDisk = (stateDir: string): string =>
  readdirSync(stateDir, { recursive: true, encoding: "utf8" })
    .map((name) => join(stateDir, name))
    .filter((path) => statSync(path).isFile() && !/\.(jpg|png)$/.test(path))
    .map((path) => readFileSync(path, "utf8"))
    .join("\n")

/** The middle of the node with this label, in points. The look is that of a conversation of its own. */
export const middleOf = async ({ library }: Pick<Attached, "library">, label: string) => {
  const { nodes } = await library().call("pua_observe", { format: "nodes" })
  const [x, y, width, height] = nodes.find((node: any) => node.label === label).rect
  return { x: Math.round(x + width / 2), y: Math.round(y + height / 2) }
}

const listen = async (server: Server) => {
  const sockets = new Set<Socket>()
  server.on("connection", (socket) => sockets.add(socket.on("error", () => {}).on("close", () => sockets.delete(socket))))
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve))
  onTestFinished(() => {
    server.close()
    for (const socket of sockets) socket.destroy()
  })
  const { port } = server.address() as any
  return { port: port as number, url: `http://127.0.0.1:${port}`, sockets }
}

export const plain = (width: number, height: number, background = "#36c") =>
  sharp({ create: { width, height, channels: 3, background } })

/** A WebDriverAgent that does not say that it is virtual, and whose screenshots are 30 by 60. */
export const realLookingWda = async () => {
  const png = (await plain(30, 60).png().toBuffer()).toString("base64")
  return listen(
    createHttpServer((request, response) =>
      response.end(JSON.stringify({ value: request.url === "/status" ? { ready: true } : png }))
    )
  )
}

/** Streams one picture over and over, in HTTP chunks that cut through it. */
export const chunkedStream = (jpeg: Buffer) =>
  listen(
    createServer((socket) =>
      socket.once("data", () => {
        socket.write(
          "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nContent-Type: multipart/x-mixed-replace; boundary=b\r\n\r\n"
        )
        const timer = setInterval(() => {
          for (const piece of [Buffer.from("--b\r\n\r\n"), jpeg.subarray(0, 99), jpeg.subarray(99)])
            socket.write(Buffer.concat([Buffer.from(`${piece.length.toString(16)}\r\n`), piece, Buffer.from("\r\n")]))
        }, 30)
        socket.on("close", () => clearInterval(timer))
      })
    )
  )
