import { existsSync, readFileSync } from "node:fs"
import { cpus, loadavg } from "node:os"
import { join } from "node:path"
import { parseArgs } from "node:util"
import { listingSize, observationSizes } from "./bytes.ts"
import { ROOT } from "./callers.ts"
import { checking } from "./checking.ts"
import { type Findings, fixed, table } from "./figures.ts"
import { fleetCalls, fleetSuite } from "./fleet.ts"
import { overHttp } from "./http.ts"
import { jobSizes } from "./job-bytes.ts"
import { readingCost, readingRate } from "./ocr.ts"
import { stageAt, standinStage, VIRTUAL_SCENE, virtualStage } from "./phones.ts"
import { memory, startUp } from "./processes.ts"
import { race } from "./race.ts"
import { growth, shapes } from "./scaling.ts"
import { severalPhones } from "./several-phones.ts"
import { everyTool, longWork } from "./tools.ts"

const USAGE = `Usage: npm run bench -- [options]

  --only PARTS      Any of jobs, bytes, results, listing, start, growth, check, memory, http, fleet (the default is all of those), tools, long, phones, fleet-suite, shapes, ocr, reading; or all
  --shared DIR      The stand-in, which judges job time, and the captured screens. Default: ../shared
  --url URL         Run the jobs on this WebDriverAgent, by the wall clock. They quit and launch apps, tap and type
  --scene FILE      The labels that the jobs use there, as JSON. Default: the virtual phone's
  --standin DIR     Run the jobs on the WebDriverAgent stand-in in this folder. Default: standin in --shared
  --virtual         Run the jobs on the virtual phone, as is done where there is no stand-in
  --screens DIR     Page sources to measure bytes on. Default: those in --shared
  --mobile-mcp DIR  Where mobile-mcp is installed (npm install --prefix DIR @mobilenext/mobile-mcp@1.0.4)`

const refuse = (problem: string): never => {
  console.error(`${problem}\n\n${USAGE}`)
  process.exit(2)
}

const readOptions = () => {
  const text = { type: "string" } as const
  try {
    return parseArgs({
      options: {
        only: text,
        url: text,
        scene: text,
        standin: text,
        shared: text,
        screens: text,
        "mobile-mcp": text,
        virtual: { type: "boolean" },
        help: { type: "boolean" }
      }
    }).values
  } catch (error) {
    return refuse((error as Error).message)
  }
}

const { only, url, scene, standin, shared, screens, "mobile-mcp": prefix, virtual, help } = readOptions()
if (help) {
  console.log(USAGE)
  process.exit(0)
}
for (const path of [scene, standin, shared, screens]) if (path !== undefined && !existsSync(path)) refuse(`There is no ${path}.`)

const mobileMcp = [prefix ?? ROOT]
  .map((folder) => join(folder, "node_modules/@mobilenext/mobile-mcp/lib/index.js"))
  .find(existsSync)
if (prefix !== undefined && mobileMcp === undefined) refuse(`mobile-mcp is not installed in ${prefix}.`)

const onScreenshots = async (measure: (folder: string) => Promise<Findings>): Promise<Findings> => {
  const folder = shared ?? join(ROOT, "../shared")
  if (existsSync(folder)) return measure(folder)
  console.error(`Skipped: there is no ${folder}. Name it with --shared.`)
  return {}
}

const PARTS: Record<string, () => Promise<Findings>> = {
  jobs: () => {
    if (url !== undefined)
      return race(() => stageAt(url.replace(/\/$/, ""), scene ? JSON.parse(readFileSync(scene, "utf8")) : VIRTUAL_SCENE), false)
    const folder = standin ?? join(shared ?? join(ROOT, "../shared"), "standin")
    if (!virtual && existsSync(folder)) return race(() => standinStage(folder), true)
    console.error("The jobs run on the virtual phone. The target for their time is set for the stand-in.")
    return race(virtualStage, true)
  },
  bytes: async () => {
    if (screens !== undefined) return observationSizes([screens])
    return onScreenshots((folder) => observationSizes(["screens", "more-screens"].map((name) => join(folder, "data", name))))
  },
  results: jobSizes,
  listing: () => listingSize(mobileMcp),
  start: () => startUp(mobileMcp),
  growth,
  check: checking,
  memory: () => memory(mobileMcp),
  http: overHttp,
  fleet: fleetCalls,
  tools: everyTool,
  long: longWork,
  phones: severalPhones,
  "fleet-suite": fleetSuite,
  shapes,
  ocr: () => onScreenshots(readingCost),
  reading: () => onScreenshots(readingRate)
}

const names = Object.keys(PARTS)
const chosen = only === "all" ? names : (only?.split(",") ?? names.slice(0, names.indexOf("tools")))
for (const name of chosen) if (!names.includes(name)) refuse(`There is no part called ${name}.`)

const machine = `${cpus().length} cores of ${cpus()[0]?.model}, ${process.platform} ${process.arch}, Node ${process.versions.node}`
console.log(`Measured on ${machine}, with a load average of ${fixed(loadavg()[0]!, 1)} at the start.`)

const findings: Array<Findings> = []
for (const name of chosen) {
  console.error(`Measuring ${name}…`)
  findings.push(await PARTS[name]!())
}

const rows = findings.flatMap((each) => each.rows ?? [])
const cells = rows.map((row) => [row.measure, row.product, row.baseline, row.ratio, row.target, row.met ? "met" : "MISSED"])
if (rows.length > 0) console.log(`\n${table(["Measure", "iphone-use", "Baseline", "Ratio", "Target", "Verdict"], cells)}`)
for (const { title, text } of findings.flatMap((each) => each.tables ?? [])) console.log(`\n${title}:\n\n${text}`)
process.exitCode = rows.every((row) => row.met) ? 0 : 1
