import { execFileSync, spawn } from "node:child_process"
import { chmodSync, cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it, onTestFinished } from "vitest"
import { LAUNCHER, scratch } from "../support/rig.ts"

const NOBODY = 65_534

/** A copy of the built program that has no code cache yet. */
const install = () => {
  const root = scratch()
  cpSync(LAUNCHER, join(root, "bin/iphone-use.cjs"))
  cpSync(join(LAUNCHER, "../../dist/cli.cjs"), join(root, "dist/cli.cjs"))
  symlinkSync(join(LAUNCHER, "../../node_modules"), join(root, "node_modules"))
  const [launcher, home] = [join(root, "bin/iphone-use.cjs"), join(root, "home")]
  mkdirSync(home)
  const help = (options = {}) =>
    execFileSync(process.execPath, [launcher, "help"], { env: { HOME: home }, encoding: "utf8", ...options })
  return { root, launcher, home, help, cache: join(root, "dist/cache") }
}

const caches = (folder: string) => readdirSync(folder).filter((name) => /-(cli|mcp)$/.test(name))

describe("the launcher's code cache", () => {
  it("is left by a server that never exits by itself", async () => {
    const { launcher, home, cache } = install()
    const server = spawn(process.execPath, [launcher, "mcp"], { env: { HOME: home } })
    onTestFinished(() => void server.kill("SIGKILL"))
    await expect.poll(() => caches(cache)).toHaveLength(1)
  })

  it("is made again if it was cut short", () => {
    const { help, cache } = install()
    const usage = help()
    const file = join(cache, caches(cache)[0]!)
    const whole = readFileSync(file)
    writeFileSync(file, whole.subarray(0, 5000))
    expect(help()).toBe(usage)
    expect(readFileSync(file).length).toBeGreaterThan(whole.length / 2)
  })

  it("goes to a private folder of the user's if the installation cannot be written to, and to none that others can reach", () => {
    const { root, home, help } = install()
    const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY, cwd: root } : {}
    const [own, open] = [join(home, ".cache/iphone-use"), join(home, "open/iphone-use")]
    mkdirSync(open, { recursive: true })
    for (const folder of [root, home, open]) chmodSync(folder, 0o777)
    chmodSync(join(root, "dist"), 0o555)
    try {
      help(user)
      expect(help({ ...user, env: { XDG_CACHE_HOME: join(home, "open") } })).toContain("Usage")
    } finally {
      chmodSync(join(root, "dist"), 0o755)
    }
    expect([caches(own).length, caches(open).length]).toEqual([1, 0])
  })
})
