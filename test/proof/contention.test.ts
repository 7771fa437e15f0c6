import { spawn, spawnSync } from "node:child_process"
import { mkdirSync } from "node:fs"
import { text } from "node:stream/consumers"
import { setTimeout as sleep } from "node:timers/promises"
import { describe, expect, it, onTestFinished } from "vitest"
import { SOAK } from "../support/property.ts"
import { cleanEnv, LAUNCHER } from "../support/rig.ts"
import { expectWholeFiles, formRig, type FormRig, PRESS } from "./aftermath.ts"
import { isAtRest, isWrite } from "./stage.ts"

it("never lets the calls of eight processes overlap", { timeout: 180_000 * SOAK }, async () => {
  const { mcp, phone, stateDir } = await formRig()
  const servers = await Promise.all(Array.from({ length: 8 }, () => mcp()))
  const open = (url: string) => ({ op: "device", args: { action: "open_url", url } })
  const done: Array<string> = []
  let turnedAway = 0
  await Promise.all(
    servers.map(async ({ call }, server) => {
      for (let nth = 0; nth < 20 * SOAK;) {
        // Two writes in one call, which another call's could come between.
        const url = `https://example.com/${server}/${nth}`
        const { error } = await call("pua_batch", { steps: [open(`${url}/a`), open(`${url}/b`)] })
        if (error === undefined) {
          done.push(url)
          nth++
        } else {
          expect([error.code, error.action_executed]).toEqual(["device_busy", false])
          await sleep((++turnedAway * 37) % 200)
        }
      }
    })
  )
  const links = phone.requests.filter(isWrite).map(({ body }: any) => body.url as string)
  const calls = links.filter((_, at) => at % 2 === 0).map((link) => link.slice(0, -2))
  expect(links).toEqual(calls.flatMap((url) => [`${url}/a`, `${url}/b`]))
  expect(calls.toSorted()).toEqual(done.toSorted())
  expect(phone.requests.filter((request, at) => request.startedAt < (phone.requests[at - 1]?.endedAt ?? 0))).toEqual([])
  expect(phone.requests.filter(({ route }) => route === "POST /session")).toHaveLength(1)
  expect([turnedAway > 0, isAtRest(phone)]).toEqual([true, true])
  expectWholeFiles(stateDir)
})

const canMount = spawnSync("unshare", ["-Urm", "mount", "-t", "tmpfs", "tmpfs", "/mnt"]).status === 0

/** Runs a script with a small file system of its own at `$STATE`. In it, `press` is one call, and prints one line. */
const onSmallDisk = async ({ stateDir, where }: FormRig, script: string) => {
  mkdirSync(stateDir)
  const prelude = `mount -t tmpfs -o size=128k tmpfs "$STATE" || exit; NODE=$1 CLI=$2; shift 2
    tool() { "$NODE" "$CLI" "$@" --url "$URL" --state-dir "$STATE"; }
    press() { tool ${PRESS[0]} '${JSON.stringify(PRESS[1])}'; }
    fill() { cat /dev/zero > "$STATE/filler" 2> /dev/null; }`
  const child = spawn("unshare", ["-Urm", "sh", "-c", `${prelude}\n${script}`, "sh", process.execPath, LAUNCHER], {
    env: cleanEnv({ STATE: stateDir, URL: where[1] }),
    stdio: ["ignore", "pipe", "inherit"]
  })
  onTestFinished(() => void child.kill("SIGKILL"))
  return (await text(child.stdout)).trim().split("\n")
}

const outcomes = (replies: Array<string>) =>
  replies
    .map((reply) => JSON.parse(reply))
    .map(({ error, action_executed }) => (error ? `${error.code} ${error.action_executed}` : `sent ${action_executed}`))

describe("a state directory that cannot be written", () => {
  it.for([
    ["full from the start", 'fill; press; rm "$STATE/filler"; press', 0],
    ["full", 'press; fill; press; rm "$STATE/filler"; press', 1],
    ["read-only", 'press; mount -o remount,bind,ro "$STATE"; press; mount -o remount,bind,rw "$STATE"; press', 1]
  ] as const)("stops a write before it is sent, when it is %s", async ([, script, earlier], { skip }) => {
    if (!canMount && !process.env.CI) skip("This needs `unshare`, and the right to mount a tmpfs in a namespace of its own.")
    const rig = await formRig()
    const replies = await onSmallDisk(rig, `${script}; find "$STATE" -name '*.tmp'`)
    expect(outcomes(replies)).toEqual([...(earlier ? ["sent true"] : []), "state_unavailable false", "sent true"])
    expect(rig.writes()).toHaveLength(earlier + 1)
  })

  it("leaves no half of a line in the audit log", async ({ skip }) => {
    if (!canMount && !process.env.CI) skip("This needs `unshare`, and the right to mount a tmpfs in a namespace of its own.")
    // The log is padded to just short of the end of a page, so that only the start of the next line fits.
    const pad = `printf '%*s{}\\n' $(($(getconf PAGESIZE) - 20)) '' > "$STATE/audit.jsonl"`
    const [refused, , ...log] = await onSmallDisk(
      await formRig(),
      `${pad}; fill; press; rm "$STATE/filler"; press; cat "$STATE/audit.jsonl"`
    )
    expect([outcomes([refused!]), log.map((line) => JSON.parse(line).event)]).toEqual([
      ["state_unavailable false"],
      [undefined, "write"]
    ])
  })
})
