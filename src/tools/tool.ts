import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import type * as AST from "effect/SchemaAST"
import { advised } from "../core/advice.ts"
import { decodeArguments, type Path } from "../core/arguments.ts"
import type { ArgumentError, ToolError } from "../core/errors.ts"
import { Observation } from "../core/shapes.ts"
import type { Selector } from "../screen/match/match.ts"
import type { ObserveMode } from "../steps/act.ts"
import type { Access, Finished, InFlow, Plan, Review, Work } from "../steps/plan.ts"
import { IPhone, type PipelineError } from "./iphone.ts"

/** What a tool has to do with the preview's page. */
export interface PreviewTraits {
  /** Calling it makes a host show the page. */
  readonly opens?: true
  /** A host may offer it to the person, as a way to open the page. */
  readonly offered?: true
  /** The page reads its result. */
  readonly readByPage?: true
  /** Only the page calls it. */
  readonly pageOnly?: true
  /** Its result holds a frame, which no model may be given. */
  readonly carriesFrame?: true
}

interface Traits {
  readonly name: `pua_${string}`
  readonly description: string
  /** MCP's hints about it. */
  readonly character: "read_only" | "idempotent" | "additive" | "destructive"
  readonly inBatch?: boolean
  readonly preview?: PreviewTraits
  /** Anyone may call it on a reserved phone. Whatever it does that takes the lock is still refused. */
  readonly despiteReservation?: true
}

/** A tool as data. The listing, the help, the reference, batches and flows all derive from it. */
export interface Tool<out Result = object, out E = ToolError> extends Traits {
  readonly arguments: AST.AST
  readonly result: AST.AST
  readonly inFlow: boolean
  readonly plan: (input: unknown, path?: Path) => Either.Either<Plan<Result, E>, ArgumentError>
}

type Called<Result, E> = Effect.Effect<Result, E | ArgumentError | PipelineError, IPhone>

/** A tool as a function. Its arguments can be left out when none is required. */
export type ToolFunction<Input, Result, E> = ("observe" extends keyof Input
  ? (
      input: Input & { readonly observe: Exclude<ObserveMode, "none"> }
    ) => Called<Result & { readonly observation: Observation }, E>
  : unknown) &
  ((...input: Record<never, never> extends Input ? [input?: Input] : [input: Input]) => Called<Result, E>)

interface Spec<Name, InBatch, Args, Input, Result> extends Traits {
  readonly name: Name & Traits["name"]
  readonly inBatch?: InBatch & boolean
  readonly arguments: Schema.Schema<Args, Input>
  readonly result: { readonly Type: Result; readonly ast: AST.AST }
  /** With this, a call is recorded and can be a step of a flow. */
  readonly inFlow?: (args: Args) => InFlow
}

/** `asStep` is never set. It carries the type of the tool's step in a batch. */
export type Defined<Name, InBatch, Input, Result, E> = Tool<Result, E> &
  ToolFunction<Input, Result, E> & {
    readonly asStep?: [InBatch, Name] extends [true, `pua_${infer Op}`] ? { readonly op: Op; readonly args: Input } : never
  }

export const callTool = <Result extends object, E extends ToolError>(
  tool: Tool<Result, E>,
  input: unknown
): Called<Finished<Result>, E> =>
  Effect.suspend(() => Effect.mapError(tool.plan(input), advised)).pipe(
    Effect.flatMap((plan) => Effect.flatMap(IPhone, (phone) => phone.run(plan)))
  )

/** For a tool whose arguments hold other calls, which have to be checked before any of them runs. */
export const defineCompoundTool = <const Name, Args, Input, Result extends object, E extends ToolError, const InBatch = false>(
  spec: Spec<Name, InBatch, Args, Input, Result>,
  plan: (args: Args, path: Path) => Either.Either<Pick<Plan<NoInfer<Result>, E>, "access" | "run">, ArgumentError>
): Defined<Name, InBatch, Input, Result, E> => {
  const tool: Tool<Result, E> = {
    ...spec,
    arguments: spec.arguments.ast,
    result: spec.result.ast,
    inFlow: spec.inFlow !== undefined,
    plan: (input, path = ["arguments"]) =>
      Either.flatMap(decodeArguments(spec.arguments, input, path), (args) =>
        Either.map(plan(args, path), (planned) => ({
          ...planned,
          tool: spec.name,
          input,
          inFlow: spec.inFlow?.(args),
          despiteReservation: spec.despiteReservation,
          unmeasured: spec.preview?.pageOnly
        }))
      )
  }
  const call = (input: unknown = {}): Called<Result, E> => Effect.map(callTool(tool, input), ({ result }) => result)
  return Object.defineProperties(call, Object.getOwnPropertyDescriptors(tool)) as Defined<Name, InBatch, Input, Result, E>
}

type Observing = object & { readonly observation?: Observation | undefined }

export const defineTool = <const Name, Args, Input, Result extends Observing, E extends ToolError, const InBatch = false>(
  spec: Spec<Name, InBatch, Args, Input, Result> & {
    readonly access: Access | ((args: Args) => Access)
    readonly run: (args: Args) => Work<NoInfer<Result>, E>
    /** What the result means, beyond the `observation` that it may hold. */
    readonly review?: (result: NoInfer<Result>, args: Args) => Review
  }
): Defined<Name, InBatch, Input, Result, E> =>
  defineCompoundTool(spec, (args) =>
    Either.right({
      access: typeof spec.access === "string" ? spec.access : spec.access(args),
      run: Effect.map(
        Effect.suspend(() => spec.run(args)),
        (result) => {
          const review: Review = { observation: result.observation, ...spec.review?.(result, args) }
          return { result, picture: review.observation?.image, ...review }
        }
      )
    })
  )

/** The traits of a tool that changes the phone, and can be a step anywhere. */
export const ACTION = { character: "destructive", access: "acts", inBatch: true, inFlow: (): InFlow => ({}) } as const

/** The `inFlow` of a tool that touches the screen: a flow first waits for its selector, if it has one. */
export const touching = ({ selector }: { readonly selector?: Selector | undefined }): InFlow => ({
  awaits: selector && { want: "in_reach", selector },
  touches: true
})

export const byName = (one: Tool, other: Tool): number => (one.name < other.name ? -1 : 1)
