import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type * as Schema from "effect/Schema"
import type * as AST from "effect/SchemaAST"
import { decodeArguments, type Path } from "../core/arguments.ts"
import type { ArgumentError, ToolError } from "../core/errors.ts"
import type { PhoneContext } from "../phone/conversation.ts"

/**
 * What a call does with the phone, and so what the pipeline checks first.
 * - `none`: leaves it alone, or takes the lock by itself. No lock, no policy.
 * - `reads`: takes the lock, and keeps to the policy and the pause.
 * - `acts`: besides, needs writes to be allowed and the phone to be unlocked.
 * - `goes_home`: as `acts`, without a session.
 */
export type Access = "none" | "reads" | "acts" | "goes_home"

/** MCP's hints about a tool. */
export type Character = "read_only" | "idempotent" | "additive" | "destructive"

/** A call whose arguments have been checked. Nothing has been opened or sent yet. */
export interface Plan<out Result = object, out E = ToolError> {
  readonly tool: string
  readonly appOnly: boolean
  /** The arguments as they were given. */
  readonly input: unknown
  readonly access: Access
  readonly run: Effect.Effect<Result, E, PhoneContext>
}

export interface Tool<out Name extends string = string, out Input = unknown, out Result = object, out E = ToolError> {
  readonly name: Name
  readonly description: string
  readonly character: Character
  /** Only the preview's page calls it. */
  readonly appOnly: boolean
  readonly arguments: AST.AST
  readonly plan: (input: unknown, path?: Path) => Either.Either<Plan<Result, E>, ArgumentError>
  /** Never set. It carries the type of the arguments. */
  readonly input?: Input
}

export interface ToolSpec<Name extends string, Args, Input> {
  readonly name: Name
  readonly description: string
  readonly character: Character
  readonly appOnly?: boolean
  readonly arguments: Schema.Schema<Args, Input>
}

/** For a tool whose arguments hold other calls, which have to be checked before any of them runs. */
export const defineCompoundTool = <const Name extends string, Args, Input, Result extends object, E extends ToolError>(
  spec: ToolSpec<Name, Args, Input>,
  plan: (args: Args, path: Path) => Either.Either<Pick<Plan<Result, E>, "access" | "run">, ArgumentError>
): Tool<Name, Input, Result, E> => ({
  name: spec.name,
  description: spec.description,
  character: spec.character,
  appOnly: spec.appOnly ?? false,
  arguments: spec.arguments.ast,
  plan: (input, path = ["arguments"]) =>
    decodeArguments(spec.arguments, input, path).pipe(
      Either.flatMap((args) => plan(args, path)),
      Either.map((planned) => ({ ...planned, tool: spec.name, appOnly: spec.appOnly ?? false, input }))
    )
})

export const defineTool = <const Name extends string, Args, Input, Result extends object, E extends ToolError>(
  spec: ToolSpec<Name, Args, Input> & {
    readonly access: Access | ((args: Args) => Access)
    readonly run: (args: Args) => Effect.Effect<Result, E, PhoneContext>
  }
): Tool<Name, Input, Result, E> =>
  defineCompoundTool(spec, (args) =>
    Either.right({
      access: typeof spec.access === "string" ? spec.access : spec.access(args),
      run: Effect.suspend(() => spec.run(args))
    })
  )

export type InputOf<T> = T extends Tool<string, infer Input, object, ToolError> ? Input : never
