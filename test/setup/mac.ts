// A Mac with a phone on its cable. Only Apple's programs, and the network behind `git fetch`, are replaced.
import { execFileSync, spawn } from "node:child_process"
import { X509Certificate } from "node:crypto"
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { createServer } from "node:net"
import { dirname, join } from "node:path"
import { Effect, ManagedRuntime } from "effect"
import { build } from "plist"
import { expect, onTestFinished } from "vitest"
import { layer } from "../../src/runtime/iphone.ts"
import { reply } from "../support/reply.ts"
import { LOOPBACK_EDITS, WDA_COMMIT, WEB_SERVER_FILE } from "../../src/setup/jobs/source.ts"
import { LAUNCHER, runCli, scratch, startPhone } from "../support/rig.ts"
import { startUsbmuxd } from "../support/usbmuxd.ts"

export const UDID = "00008120-000B00000000000A"
export const SECOND_UDID = "00008130-000B00000000000B"
export const SIMULATOR = "BBBBBBBB-0000-4000-8000-00000000000C"
export const TEAM = "TEAM123456"
export const PERSONAL_CODE = "CODE654321"
export const SIGNING = { udid: UDID, team_id: TEAM, bundle_id: "com.example.runner" }

export const WEB_SERVER = LOOPBACK_EDITS.map(({ before }) => `- (void)method\n{\n  ${before}\n  [self start];\n}\n`).join("")

export const listedPhone = (udid: string, name: string, { connection = {}, state = {} } = {}) => ({
  identifier: `CCCCCCCC-0000-4000-8000-${udid.slice(-12)}`,
  connectionProperties: { pairingState: "paired", transportType: "wired", tunnelState: "connected", ...connection },
  deviceProperties: { name, developerModeStatus: "enabled", osVersionNumber: "18.4", ...state },
  hardwareProperties: { udid, deviceType: "iPhone", marketingName: "iPhone 15", reality: "physical" }
})

const REAL_GIT = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim()

// It listens where the mock usbmuxd looks for the phone's port (a simulator's, on the Mac itself), and only while it lives.
const RUNNER = `
const fs = require("fs"), net = require("net"), here = __dirname + "/"
const setting = (name) => process.argv.find((word) => word.startsWith(name + "="))?.slice(name.length + 1)
const { listen = Number(setting("USE_PORT")), phone } = JSON.parse(fs.readFileSync(here + setting("id") + ".json"))
fs.writeFileSync(here + "runner.env", JSON.stringify(process.env))
fs.appendFileSync(here + "runner.pids", process.pid + "\\n")
if (fs.existsSync(here + "stubborn")) process.on("SIGTERM", () => {})
const server = net.createServer((caller) => {
  const onward = net.connect(phone, "127.0.0.1").on("error", () => caller.destroy())
  caller.on("error", () => onward.destroy()).pipe(onward).pipe(caller)
})
const host = setting("USE_IP")
server.listen(listen, "127.0.0.1", () => console.log("ServerURLHere->http://" + (host ?? "192.0.2.7") + ":8100<-ServerURLHere"))
`

const PROGRAMS = {
  xcodebuild: `
    [ "$1" = -version ] && { printf 'Xcode 16.3\\nBuild version 16E140\\n'; exit; }
    for last; do :; done
    echo "$*" >> "$here/xcodebuild.calls"
    [ -f "$here/$last.sh" ] && . "$here/$last.sh"
    [ "$last" = test-without-building ] && exec "${process.execPath}" "$here/runner.cjs" "$@"
    while [ "$1" != -derivedDataPath ]; do shift; done
    app="$2/Build/Products/Debug-iphoneos/WebDriverAgentRunner-Runner.app"
    mkdir -p "$app" && cp "$here/profile" "$app/embedded.mobileprovision"
    echo 'Provisioning Profile: "iOS Team Provisioning Profile"'; echo '** TEST BUILD SUCCEEDED **'`,
  "xcode-select": "echo /Applications/Xcode.app/Contents/Developer",
  xcrun: `
    for last; do :; done
    echo "$1 $2" >> "$here/xcrun.calls"
    [ -f "$here/$1.sh" ] && . "$here/$1.sh"
    if [ "$1" = devicectl ]; then cp "$here/devicectl.json" "$last"; else cat "$here/$1.json"; fi`,
  security: `if [ "$1" = cms ]; then cat "$4"; else cat "$here/$1"; fi`,
  defaults: `cat "$here/xcode.plist"`,
  git: `
    case "$*" in
      *"rev-parse HEAD") "${REAL_GIT}" "$@" > /dev/null && echo ${WDA_COMMIT} ;;
      fetch*) [ -f "$here/fetch.sh" ] && . "$here/fetch.sh"; exec "${REAL_GIT}" fetch --depth 1 "file://$here/upstream" ;;
      *) exec "${REAL_GIT}" "$@" ;;
    esac`
}

export const listening = async (port = 0) => {
  const server = createServer((socket) => socket.destroy())
  await new Promise<void>((resolve) => server.listen(port, "127.0.0.1", resolve))
  onTestFinished(() => void server.close())
  return { server, port: (server.address() as any).port as number }
}

export const freePort = async () => {
  const { server, port } = await listening()
  await new Promise((resolve) => server.close(resolve))
  return port
}

export const isAlive = (pid: number) =>
  execFileSync("ps", ["-A", "-o", "pid=", "-o", "stat="], { encoding: "utf8" })
    .split("\n")
    .some((line) => new RegExp(`^\\s*${pid}\\s+[^Z\\s]`).test(line))

export const eventually = <T>(read: () => T) => expect.poll(read, { timeout: 30_000, interval: 100 })

/** Runs the command on a terminal of its own, and types one line for it. */
export const atTerminal = (mac: { stateDir: string; env: NodeJS.ProcessEnv }, words: Array<string>, typed: string) => {
  const command = [process.execPath, LAUNCHER, ...words, "--state-dir", mac.stateDir]
  const quoted = command.map((word) => `'${word}'`).join(" ")
  const child = spawn("script", ["-qec", quoted, "/dev/null"], { env: mac.env })
  onTestFinished(() => void child.kill())
  let screen = ""
  child.stdout.setEncoding("utf8").on("data", (text) => (screen += text))
  child.stdin.write(`${typed}\n`)
  return new Promise<string>((resolve) => child.on("close", () => resolve(screen)))
}

export const startMac = async () => {
  // Hooks run last to first, and the workers have to be stopped while their records are still there.
  const home = scratch()
  const bin = join(home, "bin")
  const stateDir = join(home, "état privé")
  const put = (name: string, content: unknown, mode = 0o644) => {
    mkdirSync(dirname(join(bin, name)), { recursive: true })
    writeFileSync(join(bin, name), typeof content === "string" ? content : JSON.stringify(content), { mode })
  }
  const remove = (name: string) => rmSync(join(bin, name))
  const linesOf = (name: string) => (existsSync(join(bin, name)) ? readFileSync(join(bin, name), "utf8").trim().split("\n") : [])
  const program = (name: string, body: string) => put(name, `#!/bin/sh\nhere="${bin}"\n${body}\n`, 0o755)
  const setPhones = (...devices: Array<object>) => put("devicectl.json", { result: { devices } })
  const setProfile = (days: number) => put("profile", build({ ExpirationDate: new Date(Date.now() + days * 86_400_000) }))

  const addIdentity = (team: string, suffix = "") => {
    const name = `Apple Development: owner@example.com (${PERSONAL_CODE})`
    const subject = ["-subj", `/CN=${name}/OU=${team}/O=Book Club ${team.slice(-1)}`, "-keyout", join(bin, "key")]
    const request = ["req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", ...subject]
    const pem = execFileSync("openssl", request, { encoding: "utf8", stdio: "pipe" })
    const line = `  1) ${new X509Certificate(pem).fingerprint.replaceAll(":", "")} "${name}"${suffix}`
    put("find-identity", [...linesOf("find-identity"), line].join("\n"))
    put("find-certificate", [...linesOf("find-certificate"), pem].join("\n"))
  }

  for (const [name, body] of Object.entries(PROGRAMS)) program(name, body)
  put("runner.cjs", RUNNER)
  put("upstream/WebDriverAgent.xcodeproj/project.pbxproj", "{}")
  put(`upstream/${WEB_SERVER_FILE}`, WEB_SERVER)
  const commitUpstream = () =>
    execFileSync("sh", ["-c", "git init -q && git add -A && git -c user.name=t -c user.email=t@example.com commit -qm pin"], {
      cwd: join(bin, "upstream"),
      env: { PATH: process.env.PATH, HOME: home }
    })
  commitUpstream()
  put("simctl.json", {
    devices: {
      "com.apple.CoreSimulator.SimRuntime.iOS-18-4": [{ udid: SIMULATOR, name: "iPhone 16", state: "Booted", isAvailable: true }]
    }
  })
  setPhones(listedPhone(UDID, "Support’s iPhone"))
  setProfile(7)
  addIdentity(TEAM)

  const usbmuxd = await startUsbmuxd({ devices: [] })
  const addDevice = async (udid: string) => {
    const phone = await startPhone({ transitionMs: 0 })
    const listen = udid === SIMULATOR ? undefined : await freePort()
    put(`${udid}.json`, { listen, phone: Number(new URL(phone.url).port) })
    if (listen !== undefined) usbmuxd.plug({ udid, ports: { 8100: listen } })
    return phone
  }
  const phone = await addDevice(UDID)
  const port = await freePort()
  const env = { PATH: `${bin}:${process.env.PATH}`, HOME: home, USBMUXD_SOCKET_ADDRESS: usbmuxd.address, API_SECRET: "hush" }

  const caller = (device?: string) => {
    const runtime = ManagedRuntime.make(layer({ stateDir, device, env }))
    const call = async (name: string, input: any = {}): Promise<any> =>
      JSON.parse(await runtime.runPromise(Effect.map(reply(name, input), (document) => JSON.stringify(document))))
    const setup = (action: string, rest: object = {}) => call("pua_setup", { action, ...rest })
    const finish = async (action: string) => {
      const { job_id } = await setup(action)
      return (await setup("status", { job_id, wait_seconds: 30 })).jobs[0]
    }
    onTestFinished(async () => {
      await setup("stop")
      await runtime.dispose()
    })
    return { runtime, call, setup, finish }
  }
  const main = caller()
  const configure = (more: object = {}) =>
    main.setup("configure", { ...SIGNING, local_port: port, source_dir: join(bin, "upstream"), ...more })
  const built = async () => {
    await configure()
    expect(await main.finish("build")).toMatchObject({ state: "succeeded" })
  }
  const started = async () => {
    await built()
    const result = await main.setup("start", { wait_seconds: 30 })
    expect(result).toMatchObject({ wait_reason: "service_ready" })
    return result.job
  }
  return {
    ...main,
    bin,
    stateDir,
    env,
    port,
    phone,
    usbmuxd,
    put,
    remove,
    program,
    linesOf,
    setPhones,
    setProfile,
    addIdentity,
    addDevice,
    commitUpstream,
    caller,
    configure,
    built,
    started,
    runnerPids: () => linesOf("runner.pids").map(Number),
    cli: (...words: Array<string>) => runCli([...words, "--state-dir", stateDir], { env }),
    readState: (name: string) => JSON.parse(readFileSync(join(stateDir, name), "utf8")),
    writeState: (name: string, content: unknown) => {
      mkdirSync(dirname(join(stateDir, name)), { recursive: true })
      writeFileSync(join(stateDir, name), typeof content === "string" ? content : JSON.stringify(content))
    }
  }
}
