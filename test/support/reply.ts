import { Effect, Schema } from "effect"
import { toolNamed } from "../../src/runtime/catalogue.ts"
import { reply as replyTo } from "../../src/runtime/reply.ts"

const conform = (schema: Schema.Schema<any>, value: unknown) => Schema.validateSync(schema, { onExcessProperty: "error" })(value)

/** What MCP and the CLI would print. Every result and error of every test is held against its schema on the way. */
export const reply = (name: string, input: unknown) =>
  Effect.map(replyTo(name, input), ({ result, error }) => {
    const given = Object.entries(error?.details ?? {}).filter(([, value]) => value !== undefined)
    if (error !== undefined) conform((error.constructor as any).Details, Object.fromEntries(given))
    if (error === undefined || (result as any).error === error) conform(Schema.make(toolNamed(name)!.result), result)
    return result
  })
