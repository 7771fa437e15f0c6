// The OCR worker: a process that answers each sheet with its texts, and ends with the program that started it.
import { setFlagsFromString } from "node:v8"
import type { Reply, Sheet } from "../protocol.ts"
import { makeEngine } from "./engine.ts"
import { loadModels } from "./models.ts"

// Compiling the engine on several threads takes 140 MiB more, and is no faster.
setFlagsFromString("--wasm-num-compilation-tasks=1")

const engine = loadModels(import.meta.dirname).then(makeEngine)
// Each sheet is told of a failure to load.
engine.catch(() => {})

const replyTo = async (sheet: Sheet): Promise<Reply> => {
  try {
    return { texts: await (await engine)(sheet) }
  } catch (error) {
    return { failure: error instanceof Error ? error.message : String(error) }
  }
}

process.on("message", (sheet: Sheet) => void replyTo(sheet).then((reply) => process.send?.(reply)))
process.on("disconnect", () => process.exit())
