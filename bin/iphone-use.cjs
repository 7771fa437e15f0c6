#!/usr/bin/env node
"use strict"
// Runs the bundle from V8's code cache, which saves most of the time that it would spend compiling.
const fs = require("node:fs")
const path = require("node:path")
const vm = require("node:vm")

const [word = ""] = process.argv.slice(2)
const bundle = path.join(__dirname, "..", "dist", "cli.cjs")
if (!fs.existsSync(bundle)) {
  console.error("iphone-use has not been built. In its folder, run: npm ci")
  process.exit(2)
}

const source = fs.readFileSync(bundle, "latin1")

// V8 takes a cache for any source of the same length, so the name has the build's hash, which ends the bundle.
// The server has a cache of its own, since its share of a common one would slow every other command.
const name = `${source.trimEnd().slice(-16)}-${process.version}-${process.arch}-${word === "mcp" ? "mcp" : "cli"}`

const attempt = (action) => {
  try {
    return action()
  } catch {
    // Without a cache, the program only starts more slowly.
    return undefined
  }
}

/** A cache is code. Beside the bundle, only someone who could rewrite the bundle can write it; elsewhere, only this user. */
const cacheFolder = () => {
  const dist = path.dirname(bundle)
  if (attempt(() => (fs.accessSync(dist, fs.constants.W_OK), true))) return path.join(dist, "cache")
  const own = path.join(process.env.XDG_CACHE_HOME || path.join(require("node:os").homedir(), ".cache"), "iphone-use")
  fs.mkdirSync(own, { recursive: true, mode: 0o700 })
  const { uid, mode } = fs.statSync(own)
  return uid === process.getuid() && (mode & 0o077) === 0 ? own : undefined
}

// A cache holds only the functions that had run when it was made, so its first line lists the commands that it has seen.
const folder = attempt(cacheFolder)
const saved = folder && attempt(() => fs.readFileSync(path.join(folder, name)))
const lineEnd = saved?.indexOf("\n")
const script = new vm.Script(source, { filename: bundle, cachedData: saved?.subarray(lineEnd + 1) })
const seen = script.cachedDataRejected === false ? saved.toString("latin1", 0, lineEnd).split(" ") : []

const save = () => {
  const scratch = path.join(folder, `${name}.${process.pid}`)
  // A command that failed has not run what it usually does.
  const commands = process.exitCode ? seen : [...seen, word]
  fs.mkdirSync(folder, { recursive: true, mode: 0o755 })
  fs.writeFileSync(scratch, Buffer.concat([Buffer.from(`${commands.join(" ")}\n`), script.createCachedData()]))
  fs.renameSync(scratch, path.join(folder, name))
}

if (folder !== undefined && /^\w+$/.test(word) && !seen.includes(word)) {
  const saveIfOfUse = () => (seen.length === 0 || !process.exitCode) && attempt(save)
  process.once("exit", saveIfOfUse)
  // Hosts often kill a server rather than let it exit.
  if (word === "mcp") setTimeout(saveIfOfUse, 1000).unref()
}

const loaded = { exports: {} }
script.runInThisContext()(loaded, require, bundle, path.dirname(bundle))
loaded.exports.main(process.argv.slice(2))
