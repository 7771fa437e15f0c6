import { expect, it } from "@effect/vitest"
import { Effect, Fiber, Logger, LogLevel, Tracer } from "effect"
import { existsSync, readFileSync, realpathSync } from "node:fs"
import { join } from "node:path"
import { onTestFinished, vi } from "vitest"
import { Processes } from "../../src/core/processes.ts"
import { servicesFor } from "../support/services.ts"
import { scratch } from "../support/rig.ts"
import { eventually, isAlive } from "./mac.ts"

const live = <E>(name: string, test: () => Effect.Effect<unknown, E, Processes>) =>
  it.live(name, () => Effect.provide(test(), servicesFor({ env: { PATH: process.env.PATH, GIVEN: "1", SECRET: "hush" } })))

const script = (text: string, directory = "/", env = {}) => ({ command: ["sh", "-c", text] as const, directory, env })
const groupOf = (pid: number | string) => Effect.map(Processes.run(["ps", "-o", "pgid=", "-p", String(pid)]), Number)

/** Waits for a script to write its pid, and sees to it that the process ends with the test. */
const pidIn = (path: string) =>
  Effect.promise(async () => {
    await eventually(() => existsSync(path) && readFileSync(path, "utf8")).toMatch(/\n/)
    const pid = Number(readFileSync(path, "utf8"))
    onTestFinished(() => {
      if (isAlive(pid)) process.kill(pid, "SIGKILL")
    })
    return pid
  })
const ended = (pid: number) => Effect.promise(() => eventually(() => isAlive(pid)).toBe(false))

live("runs a program with no shell, with its input and exactly the environment of the settings", () =>
  Effect.gen(function* () {
    vi.stubEnv("ONLY_IN_THIS_PROCESS", "1")
    onTestFinished(() => void vi.unstubAllEnvs())
    expect(yield* Processes.run(["echo", "$GIVEN; *"])).toBe("$GIVEN; *\n")
    expect(yield* Processes.run(["cat"], 10, Buffer.from("账单"))).toBe("账单")
    expect(yield* Processes.run(["true"], 10, Buffer.alloc(1_000_000))).toBe("")
    expect((yield* Processes.run(["env"])).match(/^\w+/gm)?.toSorted()).toEqual(["GIVEN", "PATH", "SECRET"])
  })
)

live("says how a program failed, without its secrets", () =>
  Effect.gen(function* () {
    const failure = (text: string) => Effect.flip(Processes.run(script(text).command))
    expect(yield* failure("echo token=$SECRET >&2; exit 3")).toMatchObject({
      exit: 3,
      message: "sh failed (3): token=[redacted]"
    })
    expect(yield* failure("kill $$")).toMatchObject({ reason: "exit", exit: "SIGTERM", silent: true })
    const absent = { command: ["no-such-program"] as const, directory: "/", env: {} }
    const processes = yield* Processes
    const starts = [processes.run(absent.command), processes.follow<never>(absent, () => undefined), processes.detach(absent)]
    for (const start of starts) {
      expect(yield* Effect.flip(Effect.asVoid(start))).toMatchObject({
        reason: "missing",
        message: "no-such-program is not installed."
      })
    }
  })
)

live("kills a program at its deadline or on interruption, even one that ignores SIGTERM", () =>
  Effect.gen(function* () {
    const stubborn = (path: string) => script(`trap '' TERM; echo $$ > '${path}'; exec sleep 60`).command
    const [late, unwanted] = [join(scratch(), "pid"), join(scratch(), "pid")]
    expect(yield* Effect.flip(Processes.run(stubborn(late), 1))).toMatchObject({ reason: "timeout" })
    yield* ended(yield* pidIn(late))
    const fiber = yield* Effect.fork(Processes.run(stubborn(unwanted), 60))
    const pid = yield* pidIn(unwanted)
    yield* Fiber.interrupt(fiber)
    yield* ended(pid)
  })
)

live("follows both outputs of a program, which stays in this process's group", () =>
  Effect.gen(function* () {
    const [directory, lines] = [realpathSync(scratch()), [] as Array<string>]
    const text = 'pwd; echo "$GIVEN $ADDED ${SECRET-withheld}" >&2; echo group $(ps -o pgid= -p $$); exit 65'
    const program = script(text, directory, { ADDED: "2", SECRET: undefined })
    const failure = yield* Effect.flip((yield* Processes).follow<never>(program, (line) => void lines.push(line)))
    expect(failure).toMatchObject({ exit: 65, message: "sh ended with status 65." })
    const group = yield* groupOf(process.pid)
    expect(new Set(lines)).toEqual(new Set([directory, "1 2 withheld", `group ${group}`]))
    expect(Number(yield* Processes.run(script("ps -o pgid= -p $$").command))).toBe(group)
  })
)

live("stops following when told to, or when only a grandchild is left, and kills neither", () =>
  Effect.gen(function* () {
    const [processes, directory] = [yield* Processes, scratch()]
    const locked = processes.follow(script("echo $$ > child; echo locked; exec sleep 60", directory), (line) => line)
    expect(yield* Effect.flip(locked)).toBe("locked")
    yield* processes.follow(script("sleep 60 & echo $! > grandchild", directory), () => undefined)
    for (const name of ["child", "grandchild"]) expect(isAlive(yield* pidIn(join(directory, name)))).toBe(true)
  })
)

live("detaches a program as the leader of a group, which one signal ends", () =>
  Effect.gen(function* () {
    const directory = scratch()
    const leader = yield* Processes.detach(script("sleep 60 & echo $! > pid; wait", directory))
    const member = yield* pidIn(join(directory, "pid"))
    expect([yield* groupOf(leader), yield* groupOf(member), yield* Processes.signal(leader, 0)]).toEqual([leader, leader, true])
    expect(yield* Processes.signal(-leader, "SIGTERM")).toBe(true)
    yield* Effect.forEach([leader, member], ended)
    expect(yield* Effect.repeat(Processes.signal(leader, 0), { while: (there) => Effect.delay(Effect.succeed(there), 10) })).toBe(
      false
    )
  })
)

live("gives each child a span and a debug line, with neither its arguments nor its output", () =>
  Effect.gen(function* () {
    const [lines, spans] = [[] as Array<string>, [] as Array<Tracer.Span>]
    const usual = yield* Effect.tracer
    const tracer = Tracer.make({ context: (run) => run(), span: (...words) => spans[spans.push(usual.span(...words)) - 1]! })
    yield* Effect.zipRight(Processes.run(["echo", "hush"]), Effect.flip(Processes.run(script("echo hush; exit 7").command))).pipe(
      Effect.withTracer(tracer),
      Logger.withMinimumLogLevel(LogLevel.Debug),
      Effect.provide(
        Logger.replace(
          Logger.defaultLogger,
          Logger.make(({ message }) => lines.push(String(message)))
        )
      )
    )
    expect(lines).toEqual([expect.stringMatching(/^echo: exit 0, \d+ ms$/), expect.stringMatching(/^sh: exit 7, \d+ ms$/)])
    expect(spans.map(({ attributes }) => Object.fromEntries(attributes))).toEqual([{ program: "echo" }, { program: "sh" }])
  })
)
