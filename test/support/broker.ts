// A real nats-server on loopback, for tests and the benchmark.
import { spawn } from "node:child_process"
import { once } from "node:events"
import { existsSync } from "node:fs"
import { delimiter, join } from "node:path"

/** Debian puts it in /usr/sbin, which only root has on its PATH. */
export const NATS_SERVER = [...(process.env.PATH ?? "").split(delimiter), "/usr/sbin"]
  .map((folder) => join(folder, "nats-server"))
  .find((path) => existsSync(path))

const launch = async (port: number, args: Array<string>) => {
  const child = spawn(NATS_SERVER!, ["-a", "127.0.0.1", "-p", `${port}`, ...args], { stdio: ["ignore", "ignore", "pipe"] })
  const exited = once(child, "exit")
  let log = ""
  await new Promise<void>((resolve, reject) => {
    child.stderr.setEncoding("utf8").on("data", (text) => (log += text).includes("Server is ready") && resolve())
    exited.then(() => reject(new Error(`nats-server ended: ${log}`)), reject)
  })
  return { child, exited, port: Number(/client connections on [\d.]+:(\d+)/.exec(log)![1]) }
}

/** `restart` brings it back on the same port, with nothing of what it had in memory. */
export const launchBroker = async (args: Array<string>) => {
  let running = await launch(-1, args)
  const { port } = running
  const kill = async () => {
    running.child.kill("SIGKILL")
    await running.exited
  }
  const restart = async () => void (await kill(), (running = await launch(port, args)))
  return { port, url: `nats://127.0.0.1:${port}`, pid: () => running.child.pid!, kill, restart }
}
