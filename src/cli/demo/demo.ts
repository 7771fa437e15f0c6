import { Client } from "@modelcontextprotocol/sdk/client/index.js"
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js"
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js"
import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import { messageOf } from "../../core/failure.ts"
import { launcherPath, VERSION } from "../../core/package.ts"
import { layerTest, VirtualPhone } from "../../testing.ts"
import { IPhone } from "../../tools/iphone.ts"
import { flagOption } from "../options.ts"
import { subcommand } from "../subcommand.ts"
import { exitWith, print } from "../terminal.ts"
import { type Ask, type Check, demoJob } from "./job.ts"
import { inviteViewer } from "./view.ts"

class DemoFailed extends Data.TaggedError("DemoFailed")<{ readonly message: string }> {}

const attempt = <A>(action: (signal: AbortSignal) => Promise<A>): Effect.Effect<A, DemoFailed> =>
  Effect.tryPromise({
    try: action,
    catch: (cause) => new DemoFailed({ message: `The demo could not go on: ${messageOf(cause)}` })
  })

/** Starts the server as a host would: another process, spoken to over stdio. */
const connect = Effect.fnUntraced(function* (url: string, stateDir: string) {
  const client = new Client({ name: "iphone-use demo", version: VERSION })
  const args = [launcherPath(), "mcp", "--url", url, "--state-dir", stateDir]
  yield* Effect.addFinalizer(() => Effect.promise(() => client.close()))
  yield* attempt(() => client.connect(new StdioClientTransport({ command: process.execPath, args })))
  return client
})

/** A model gets an outline's line breaks as `\n`. Here they are real, to be read. */
const forReading = (reply: string): string => reply.replace(/("(?:outline|diff)":")/g, "$1\\n").replace(/(?<!\\)\\n/g, "\n      ")

const askThrough =
  (client: Client): Ask<DemoFailed> =>
  (name, input) =>
    Effect.gen(function* () {
      yield* print(`\n→ ${name} ${JSON.stringify(input)}`)
      const { content } = yield* attempt((signal) =>
        client.request({ method: "tools/call", params: { name, arguments: input } }, CallToolResultSchema, { signal })
      )
      const reply = content.map((block) => (block.type === "text" ? block.text : `\n  [${block.type}]`)).join("")
      yield* print(`← ${forReading(reply)}`)
      return reply
    })

const INTRO = "An MCP client is about to use a virtual iPhone. → is a tool call, and ← is what a model would get back."

const report = Effect.fnUntraced(function* (checks: ReadonlyArray<Check>) {
  yield* print(`\nOn the phone itself:\n${checks.map(([claim, holds]) => `  ${holds ? "✓" : "✗"} ${claim}`).join("\n")}`)
  if (checks.some(([, holds]) => !holds)) yield* exitWith(1)
})

const demo = (view: boolean) =>
  Effect.gen(function* () {
    const phone = yield* VirtualPhone
    const ask = askThrough(yield* connect(phone.url, (yield* IPhone).config.stateDir))
    const viewer = view ? yield* inviteViewer : undefined
    yield* print(INTRO)
    if (viewer === undefined) return yield* Effect.flatMap(demoJob(ask, phone), report)
    yield* demoJob(viewer.paced(ask), phone).pipe(
      Effect.zipLeft(viewer.requireUntouched),
      Effect.flatMap(report),
      Effect.zipRight(viewer.leavePay(ask)),
      Effect.catchTag("Interrupted", () => viewer.interrupted)
    )
  }).pipe(Effect.scoped)

const ABOUT = "Shows an MCP client doing a job on a virtual phone. It needs no iPhone, and keeps nothing."

export default subcommand(
  "demo",
  ABOUT,
  { view: flagOption("view", "Watch it in a browser, and answer the held Pay yourself.") },
  ({ view }) => Effect.provide(demo(view), layerTest(view ? { ledgerRows: 40, latency: 0.2 } : {}))
)
