#!/usr/bin/env node
"use strict"
// Runs a bundle from V8's code cache, which saves most of the time that it would spend compiling.
const fs = require("node:fs")
const path = require("node:path")
const vm = require("node:vm")

const words = process.argv.slice(2)
const [word = ""] = words
const dist = path.join(__dirname, "..", "dist")
const isBuilt = (name) => fs.existsSync(path.join(dist, `${name}.cjs`))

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
  if (attempt(() => (fs.accessSync(dist, fs.constants.W_OK), true))) return path.join(dist, "cache")
  const own = path.join(process.env.XDG_CACHE_HOME || path.join(require("node:os").homedir(), ".cache"), "iphone-use")
  fs.mkdirSync(own, { recursive: true, mode: 0o700 })
  const { uid, mode } = fs.statSync(own)
  return uid === process.getuid() && (mode & 0o077) === 0 ? own : undefined
}

/** Runs the command in one bundle, and says whether that took it. */
const runIn = (name) => {
  const bundle = path.join(dist, `${name}.cjs`)
  const source = fs.readFileSync(bundle, "latin1")
  const folder = attempt(cacheFolder)
  // V8 takes a cache for any source of the same length, so the name has the build's hash, which ends the bundle.
  const cache = folder && path.join(folder, `${source.trimEnd().slice(-16)}-${process.version}-${process.arch}-${name}`)

  // A cache holds only the functions that had run when it was made, so its first line lists the commands that it has seen.
  const saved = cache && attempt(() => fs.readFileSync(cache))
  const lineEnd = saved?.indexOf("\n")
  const script = new vm.Script(source, { filename: bundle, cachedData: saved?.subarray(lineEnd + 1) })
  const seen = script.cachedDataRejected === false ? saved.toString("latin1", 0, lineEnd).split(" ") : []

  const loaded = { exports: {} }
  script.runInThisContext()(loaded, require, bundle, dist)
  if (loaded.exports.main(words) === false) return false

  const save = () => {
    const scratch = `${cache}.${process.pid}`
    // A command that failed has not run what it usually does.
    const commands = process.exitCode ? seen : [...seen, word]
    fs.mkdirSync(folder, { recursive: true, mode: 0o755 })
    fs.writeFileSync(scratch, Buffer.concat([Buffer.from(`${commands.join(" ")}\n`), script.createCachedData()]))
    fs.renameSync(scratch, cache)
  }
  const saveIfOfUse = () => (seen.length === 0 || !process.exitCode) && attempt(save)
  if (cache !== undefined && /^\w+$/.test(word) && !seen.includes(word)) {
    process.once("exit", saveIfOfUse)
    // Hosts often kill a server rather than let it exit.
    if (word === "mcp" || word === "serve") setTimeout(saveIfOfUse, 1000).unref()
  }
  return true
}

if (!isBuilt("cli")) {
  console.error("iphone-use has not been built. In its folder, run: npm ci")
  process.exit(2)
}

// A tool call and the MCP server each have a smaller bundle for their plain form, which leaves any other to the whole one.
const quick = word === "mcp" ? "mcp" : word.startsWith("pua_") ? "call" : undefined
const looksPlain = words.every((each) => !each.startsWith("--") || /^--(url|state-dir|device)\b/.test(each))
if (!(quick !== undefined && looksPlain && isBuilt(quick) && runIn(quick))) runIn("cli")
