// The variables and the JavaScript of one replay of a Maestro flow.
import * as Effect from "effect/Effect"
import * as Scope from "effect/Scope"
import { type InvalidFlow, PostconditionFailed } from "../../core/errors.ts"
import { startOf } from "../../screen/text.ts"
import { Origin, type OriginService } from "../origin.ts"
import { piecesIn } from "./expressions.ts"
import { fake } from "./fakes.ts"
import { type Host, openSandbox } from "./sandbox.ts"

/** A script that throws fails its step as an assertion does. One that passes a limit is a fault of the flow. */
export type ScriptError = PostconditionFailed | InvalidFlow

type Variables = Readonly<Record<string, string>>

export interface Script {
  /** A text with each `${...}` replaced by its value. */
  readonly fill: (text: string) => Effect.Effect<string, ScriptError>
  readonly run: (name: string, code: string) => Effect.Effect<void, ScriptError>
  /** Does some work with more variables, which end with it. */
  readonly having: <A, E, R>(variables: Variables, work: Effect.Effect<A, E, R>) => Effect.Effect<A, E, R>
  /** What has been given to `console.log` since this was last asked. */
  readonly takeLog: () => ReadonlyArray<string>
  /** `maestro.copiedText`. The phone's clipboard has nothing to do with it. */
  copied: string | null
}

const hostFor =
  (request: OriginService["request"] | undefined): Host =>
  (what, args) => {
    if (what === "faker") return fake(`${String(args[0])}.${String(args[1])}`, Array.isArray(args[2]) ? args[2] : [])
    return request?.(args) ?? Effect.fail("Only `iphone-use run` gives a script http.")
  }

const MAX_LOG_LINES = 100

/** The sandbox is started by the first expression that is more than a variable's name, and ends with the scope. */
export const makeScript = Effect.fnUntraced(function* (given: Variables, hasNetwork: boolean) {
  const host = hostFor(hasNetwork ? (yield* Origin).request : undefined)
  const opened = yield* Effect.cached(Scope.extend(openSandbox(host), yield* Effect.scope))
  let [variables, log] = [given, new Array<string>()]
  const evaluate = Effect.fnUntraced(function* (name: string, code: string, wanted: boolean) {
    const reply = yield* (yield* opened)(name, { code, variables, copied: script.copied, wanted })
    log = [...log, ...(reply.log ?? [])].slice(-MAX_LOG_LINES)
    if (reply.thrown === undefined) return reply.value ?? ""
    return yield* new PostconditionFailed(
      `${name}${wanted || reply.line === undefined ? "" : `:${reply.line}`} threw ${reply.thrown}`
    )
  })
  const valueOf = (code: string): Effect.Effect<string, ScriptError> => {
    if (Object.hasOwn(variables, code.trim())) return Effect.succeed(variables[code.trim()] ?? "")
    return code.trim() === "" ? Effect.succeed("") : evaluate(`\${${startOf(code, 80)}}`, code, true)
  }
  const script: Script = {
    fill: (text) =>
      Effect.map(
        Effect.forEach(piecesIn(text), (piece, at) => (at % 2 === 0 ? Effect.succeed(piece) : valueOf(piece))),
        (pieces) => pieces.join("")
      ),
    run: (name, code) => Effect.asVoid(evaluate(name, code, false)),
    having: (more, work) =>
      Effect.suspend(() => {
        const outer = variables
        variables = { ...outer, ...more }
        return Effect.ensuring(
          work,
          Effect.sync(() => (variables = outer))
        )
      }),
    takeLog: () => log.splice(0),
    copied: null
  }
  return script
})
