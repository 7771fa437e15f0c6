// A tool is its own file and a line in the catalogue. This one is added to the catalogue, and to nothing else.
import { expect, it, vi } from "vitest"
import * as Phone from "../../src/index.ts"
import { listTools } from "../../src/mcp/listing.ts"
import { flowRig, textOf } from "../flows/support.ts"
import { APPS } from "../support/rig.ts"

vi.mock("../../src/tools/catalogue.ts", async (original) => {
  const { Effect, Schema } = await import("effect")
  const { touchTarget } = await import("../../src/phone/input/guarded-touch.ts")
  const { act, ActionResult, SENT } = await import("../../src/steps/act.ts")
  const { locate } = await import("../../src/steps/wait.ts")
  const { BriefSelector, followUpFields } = await import("../../src/tools/fields.ts")
  const { ACTION, defineTool, touching } = await import("../../src/tools/tool.ts")
  const spec = {
    description: "Poke something.",
    arguments: Schema.Struct({ selector: BriefSelector, ...followUpFields }),
    result: ActionResult,
    run: (args: any) => act(args, Effect.as(Effect.flatMap(locate(args.selector), touchTarget), { result: SENT }))
  }
  const poke = defineTool({ ...ACTION, ...spec, name: "pua_poke", inFlow: touching })
  const prod = defineTool({ ...spec, name: "pua_prod", character: "destructive", access: "acts" })
  return { ...(await original<object>()), poke, prod }
})

it("is a library function, an MCP tool, a step of a batch and a recorded step of a flow", async () => {
  const { call, runtime, save, play, phone } = await flowRig({ app: APPS.settings })
  expect(listTools().find(({ name }) => name === "pua_poke")?.inputSchema.required).toEqual(["selector"])
  await runtime.runPromise((Phone as any).poke({ selector: { label: "Apps" } }))
  const steps = [{ op: "poke", args: { selector: { label: "Calendar" } } }]
  expect([(await call("pua_batch", { steps })).complete, phone.state.page]).toEqual([true, "Calendar"])
  expect(textOf((await save("poking")).path).match(/- poke:/g)).toHaveLength(2)
  // A flow scrolls to what the tool's traits say that it waits for.
  const replayed = await play(["gesture: { kind: back }", "poke: { selector: { label: Yoga } }"])
  expect([replayed.complete, phone.state.page]).toEqual([true, "Yoga"])
})

it("is no step, and is not recorded, without those traits", async () => {
  const { call, save, play } = await flowRig({ app: APPS.settings })
  const args = { selector: { label: "Apps" } }
  expect((await call("pua_prod", args)).action_executed).toBe(true)
  const refusals = [await call("pua_batch", { steps: [{ op: "prod", args }] }), await play(["prod: {}"]), await save("none")]
  expect(refusals.map(({ error }) => error.code)).toEqual(["invalid_argument", "invalid_flow", "invalid_argument"])
})
