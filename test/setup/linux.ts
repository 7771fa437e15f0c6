// A Linux computer with a phone on its cable. `ios` is the real program, apart from the two commands in `IOS`.
import { Effect, ManagedRuntime } from "effect"
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { onTestFinished, type TestContext } from "vitest"
import { layer } from "../../src/runtime/iphone.ts"
import type { Replacements } from "../../src/runtime/phone.ts"
import { startLockdown } from "../support/lockdown.ts"
import { realProgram } from "../support/programs.ts"
import { reply } from "../support/reply.ts"
import { runCli, scratch, startPhone } from "../support/rig.ts"
import { startUsbmuxd } from "../support/usbmuxd.ts"
import { freePort, UDID } from "./mac.ts"

export const OURS = "dev.iphone-use.team-team123456.runner"

export const runnerApp = (id: string) => ({
  CFBundleIdentifier: `${id}.xctrunner`,
  CFBundleExecutable: "WebDriverAgentRunner-Runner"
})

// The mock has no XCTest, and a test must download nothing. A file named `real-runwda` lets the real program try all the same.
// It takes a quarter of a second to start, so what it says of the phones themselves is asked once in a test.
const IOS = `
  echo "$* port=$GO_IOS_AGENT_PORT" >> "$here/calls"
  [ "$1" = runwda ] && [ ! -f "$here/real-runwda" ] && exec "${process.execPath}" "$here/runwda.cjs" "$@"
  if [ "$1 $2" = "image auto" ]; then
    image="\${3#--basedir=}/DeveloperDiskImage.dmg"
    mkdir -p "\${3#--basedir=}" && printf downloaded > "$image" && printf signed > "$image.signature"
    exec "$real" image mount "--path=$image" "$4"
  fi
  if [ "$1" = list ] || [ "$1" = lockdown ]; then
    answer="$here/answer $(echo "$* $USBMUXD_SOCKET_ADDRESS" | cksum)"
    [ -s "$answer" ] || "$real" "$@" > "$answer" || exit
    exec cat "$answer"
  fi
  exec "$real" "$@"`

// It plays the runner where the mock usbmuxd looks for it, and prints the runner's output as \`--log-output=-\` does.
const RUNWDA = `
const fs = require("fs"), net = require("net")
const { listen, phone, host = process.argv.find((word) => word.startsWith("--env=USE_IP="))?.slice(13) } = require("./runner.json")
fs.appendFileSync(__dirname + "/pids", process.pid + "\\n")
net.createServer((caller) => {
  const onward = net.connect(phone, "127.0.0.1").on("error", () => caller.destroy())
  caller.on("error", () => onward.destroy()).pipe(onward).pipe(caller)
}).listen(listen, "127.0.0.1", () => {
  console.log("Found the element 'Dear diary'")
  console.error(JSON.stringify({ level: "INFO", msg: "Found the element 'Dear diary'" }))
  console.log("ServerURLHere->http://" + host + ":8100<-ServerURLHere")
})
`

export const startLinux = async (context: TestContext, version: string) => {
  if (process.platform === "darwin") context.skip()
  const real = realProgram(context, "ios")
  const [bin, stateDir] = [scratch(), join(scratch(), "état=privé")]
  const put = (name: string, content: string) => writeFileSync(join(bin, name), content, { mode: 0o755 })
  const linesOf = (name: string) => (existsSync(join(bin, name)) ? readFileSync(join(bin, name), "utf8").trim().split("\n") : [])
  const [phone, { state, ports }] = [await startPhone({ transitionMs: 0 }), await startLockdown(version)]
  const [port, listen] = [await freePort(), await freePort()]
  const setRunner = (more = {}) => put("runner.json", JSON.stringify({ listen, phone: Number(new URL(phone.url).port), ...more }))
  put("ios", `#!/bin/sh\nhere="${bin}" real="${real}"\n${IOS}\n`)
  put("runwda.cjs", RUNWDA)
  setRunner()
  state.apps.push(runnerApp(OURS))
  const usbmuxd = await startUsbmuxd({ devices: [{ udid: UDID, ports: { ...ports, 8100: listen } }] })
  const env = { PATH: `${bin}:${process.env.PATH}`, HOME: bin, USBMUXD_SOCKET_ADDRESS: usbmuxd.address }

  // The virtual phone's `/status` is ignored, or it would manage its own apps.
  const replace: Replacements = { runnerBackend: (own) => ({ ...own, phoneInUse: () => own.phoneInUse() }) }
  const runtime = ManagedRuntime.make(layer({ stateDir, env, replace }))
  const call = async (name: string, input: any = {}): Promise<any> =>
    JSON.parse(await runtime.runPromise(Effect.map(reply(name, input), (document) => JSON.stringify(document))))
  const setup = (action: string, rest: object = {}) => call("pua_setup", { action, ...rest })
  onTestFinished(async () => {
    await setup("stop")
    await runtime.dispose()
  })
  mkdirSync(stateDir)
  const writeState = (name: string, content: object) => writeFileSync(join(stateDir, name), JSON.stringify(content))
  return {
    bin,
    stateDir,
    env,
    port,
    ports,
    phone,
    state,
    usbmuxd,
    call,
    setup,
    put,
    linesOf,
    setRunner,
    /** Writes the configuration that `setup` would, and so spares its calls of go-ios. */
    configure: (more = {}) => writeState("config.json", { udid: UDID, go_ios: true, bundle_id: OURS, local_port: port, ...more }),
    start: async () => (await setup("start", { wait_seconds: 30 })).job,
    cli: (...words: Array<string>) => runCli([...words, "--state-dir", stateDir], { env })
  }
}
