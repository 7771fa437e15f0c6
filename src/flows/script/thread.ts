// The two programs of the sandbox. They are texts, because a thread and an interpreter each need source of their own.

/**
 * Runs inside QuickJS, and gives the function that evaluates one piece of a flow. All that a script has of the outside is
 * `ask`, which takes and gives JSON.
 */
const PRELUDE = `(ask) => {
  const { parse, stringify } = JSON
  const host = (what, ...args) => {
    const { value, thrown } = parse(ask(stringify({ what, args })))
    if (thrown !== undefined) throw new Error(thrown)
    return value
  }
  const shown = (value) => (typeof value === "object" && value !== null && !(value instanceof Error) ? stringify(value) : String(value))
  const named = (get) => new Proxy({}, { get: (_, name) => (typeof name === "string" ? get(name) : undefined) })
  const percent = (share) => Math.ceil(share * 100) + "%"
  const method = (method) => (url, options) => host("http", url, { ...options, method })
  const maestro = { platform: "ios" }
  let [log, bound] = [[], []]
  const say = (...values) => void (log.length < 100 && log.push(values.map(shown).join(" ").slice(0, 2000)))
  Object.assign(globalThis, {
    maestro,
    output: {},
    json: (text) => parse(text),
    relativePoint: (x, y) => percent(x) + "," + percent(y),
    console: { log: say, info: say, warn: say, error: say, debug: say },
    http: {
      get: method("GET"), post: method("POST"), put: method("PUT"), delete: method("DELETE"),
      request: (url, options) => host("http", url, { ...options })
    },
    faker: named((topic) => () => named((kind) => (...args) => host("faker", topic, kind, args)))
  })
  // A name that was never declared is undefined, and no error.
  Object.setPrototypeOf(globalThis, new Proxy(Object.getPrototypeOf(globalThis), { has: () => true }))
  // What a script declares is its own, so that it can run twice.
  const evaluate = new Function("return eval(arguments[0])")
  return (request) => {
    const { code, variables, copied, wanted } = parse(request)
    for (const name of bound) delete globalThis[name]
    Object.assign(globalThis, variables)
    bound = Object.keys(variables)
    maestro.copiedText = copied
    log = []
    try {
      const value = evaluate(code)
      return stringify({ value: wanted ? String(value).slice(0, 100000) : "", log })
    } catch (thrown) {
      if (thrown === null || thrown instanceof InternalError) return stringify({ exhausted: String(thrown ?? "out of memory") })
      const line = /<input>:(\\d+)/.exec(thrown?.stack ?? "")?.[1]
      return stringify({ thrown: String(thrown).slice(0, 2000), line, log })
    }
  }
}`

/** Runs in a worker thread, which can be ended whatever the interpreter is doing, and can block while its host is asked. */
export const THREAD = `
const { parentPort, receiveMessageOnPort, workerData } = require("node:worker_threads")
const { core, variant, pages, signal } = workerData
const { newQuickJSWASMModuleFromVariant, newVariant } = require(core)
const wasmMemory = new WebAssembly.Memory({ initial: 256, maximum: pages })
newQuickJSWASMModuleFromVariant(newVariant(require(variant).default, { wasmMemory })).then((quickJs) => {
  const context = quickJs.newContext()
  context.runtime.setMaxStackSize(256 * 1024)
  const ask = context.newFunction("ask", (question) => {
    Atomics.store(signal, 0, 0)
    parentPort.postMessage(context.getString(question))
    Atomics.wait(signal, 0, 0)
    return context.newString(receiveMessageOnPort(parentPort).message)
  })
  const prelude = context.unwrapResult(context.evalCode(${JSON.stringify(PRELUDE)}, "sandbox"))
  const run = context.unwrapResult(context.callFunction(prelude, context.undefined, ask))
  parentPort.on("message", (request) => {
    const reply = context.newString(request).consume((text) => context.unwrapResult(context.callFunction(run, context.undefined, text)))
    parentPort.postMessage(reply.consume(context.getString))
  })
  parentPort.postMessage("{}")
})`
