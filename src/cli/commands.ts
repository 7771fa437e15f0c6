import type { Subcommand } from "./subcommand.ts"

interface Entry {
  /** Without one, the command is not for people, and is not listed. */
  readonly summary?: string
  /** Only the command that runs is loaded, so that none pays for another's start-up. */
  readonly load: () => Promise<{ readonly default: Subcommand }>
}

/** The commands other than tool calls. */
export const COMMANDS: Readonly<Record<string, Entry>> = {
  "--worker": { load: () => import("./commands/worker.ts") },
  approve: { summary: "Answer a held touch, or lift a pause", load: () => import("./commands/approve.ts") },
  demo: { summary: "Watch an MCP client do a job on the virtual phone", load: () => import("./demo/demo.ts") },
  doctor: { summary: "Say what is missing, and what works without it", load: () => import("./commands/doctor.ts") },
  install: { summary: "Register the server and its skills with an agent", load: () => import("./commands/install.ts") },
  mcp: { summary: "Serve the tools over MCP on stdio", load: () => import("./commands/mcp.ts") },
  run: { summary: "Replay flows, with reports for people and CI", load: () => import("./commands/run.ts") },
  selftest: { summary: "Try our assumptions on a phone, and store what it needs", load: () => import("./commands/selftest.ts") },
  serve: { summary: "Serve this computer's phones over HTTP", load: () => import("./commands/serve.ts") },
  setup: { summary: "Take a plugged-in iPhone or a simulator to READY", load: () => import("./commands/setup.ts") },
  view: { summary: "Watch and control the phone in a browser", load: () => import("./commands/view.ts") },
  virtual: { summary: "Serve the virtual phone, and print its URL", load: () => import("./commands/virtual.ts") }
}
