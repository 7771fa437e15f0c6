// Errors as they pass from a host to its caller.
import * as Schema from "effect/Schema"
import type { ToolError } from "../../core/errors.ts"
import { type Details, Failure, toWire } from "../../core/failure.ts"
import { AnyObject, flags, struct, texts } from "../../core/shapes.ts"
import { StepFailure } from "../../steps/sequence.ts"

/** The fields that every error has. It keeps its others. */
export const ErrorOnWire = struct(() => ({ ...texts("code", "message"), ...flags("uncertain", "action_executed") }))

class HostsFailure extends Failure {
  constructor(
    readonly _tag: string,
    readonly code: string,
    message: string,
    details: Details
  ) {
    super(message, details)
  }
}

/** An error that is matched by its tag on arrival, as reports do. */
export const TaggedError = Schema.transform(
  struct(() => ({ ...texts("tag", "code", "message"), details: AnyObject })),
  StepFailure,
  {
    decode: ({ tag, code, message, details }) => new HostsFailure(tag, code, message, details) as ToolError,
    encode: (_, error) => {
      const { code, message, ...details } = toWire(error)
      return { tag: error._tag, code, message, details }
    }
  }
)
