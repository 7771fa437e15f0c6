import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js"
import { Effect } from "effect"
import { describe, expect, it } from "vitest"
import { answerHold } from "../../src/owner/approvals.ts"
import { IPhone } from "../../src/tools/iphone.ts"
import { box, button } from "../../src/virtual/virtual-phone.ts"
import { APPS, refOf, rig } from "../support/rig.ts"
import { app } from "../support/source.ts"

const PAY = { selector: { label: "Pay" } }

const approve = ({ runtime }: any, error: any) =>
  runtime.runPromise(Effect.flatMap(IPhone, (phone) => phone.provide(answerHold(error.hold.id, true, "terminal"))))

describe("a held touch", () => {
  it("is not sent, however it is asked for", async () => {
    const { call, cli, writes } = await rig({ app: APPS.ledger })
    const ref = refOf(await call("pua_observe"), "button Pay")
    const [x, y] = (await call("pua_find", PAY)).elements[0].tap
    const ways: Array<[string, object]> = [
      ["pua_tap", PAY],
      ["pua_tap", { selector: { ref } }],
      ["pua_tap", { selector: { predicate: "label == 'Pay'" } }],
      ["pua_tap", { x, y }],
      ["pua_gesture", { kind: "double_tap", ...PAY }],
      ["pua_gesture", { kind: "long_press", x, y }],
      ["pua_gesture", { kind: "drag", x, y, to_x: x + 2, to_y: y }],
      ["pua_swipe", { region: { x: x - 1, y: y - 1, width: 2, height: 2 } }]
    ]
    for (const [name, input] of ways)
      expect((await call(name, input)).error).toMatchObject({
        code: "approval_required",
        action_executed: false,
        hold: { label: "Pay", app: APPS.ledger }
      })
    expect((await cli("pua_tap", { x, y })).json.error.code).toBe("approval_required")
    expect(
      await call("pua_batch", {
        steps: [
          { op: "observe", args: {} },
          { op: "tap", args: PAY }
        ]
      })
    ).toMatchObject({ stopped_at: 1, stop_reason: "approval_required" })
    expect(writes()).toEqual([])
    expect(await call("pua_tap", { selector: { label: "Payment history" } })).toMatchObject({ action_executed: true })
    expect(await call("pua_tap", { x, y })).toMatchObject({ action_executed: true })
  })

  it("is still held by its coordinates when the tree can no longer be read", async () => {
    const { call, phone, writes } = await rig({ app: APPS.ledger })
    const [x, y] = (await call("pua_find", PAY)).elements[0].tap
    phone.showSource(app())
    for (let tries = 0; tries < 2; tries++) expect((await call("pua_tap", { x, y })).error.code).toBe("approval_required")
    expect(writes()).toEqual([])
  })

  it("covers an alert's button, a system alert's too", async () => {
    const made = await rig()
    made.phone.showAlert({ title: "Buy 100 gems?", buttons: ["Cancel", "Buy"], system: true, inSource: false })
    made.phone.open(APPS.notes)
    const ref = refOf(await made.call("pua_observe"), "button Buy")
    expect((await made.call("pua_tap", { selector: { ref } })).error.code).toBe("approval_required")
    await approve(made, (await made.call("pua_alert", { button: "Buy" })).error)
    expect(made.writes()).toEqual([])
    await made.call("pua_alert", { button: "Buy" })
    expect(made.writes().map(({ body }) => body)).toEqual([{ name: "Buy" }])
  })

  it("goes through once when approved, and only on that control with that label", async () => {
    const made = await rig()
    const page = (title: string, label: string) => made.phone.show({ title, nodes: [button(label, box(16, 300, 200, 44))] })
    const tap = async () => (await made.call("pua_tap", { selector: { label_contains: "Pay" } })).error
    page("Rent", "Pay $5")
    await approve(made, await tap())
    for (const [title, label] of [
      ["Rent", "Pay $500"],
      ["Car", "Pay $5"]
    ] as const) {
      page(title, label)
      expect((await tap()).code).toBe("approval_required")
    }
    page("Rent", "Pay $5")
    expect([await tap(), (await tap()).code, made.writes().length]).toEqual([undefined, "approval_required", 1])
  })
})

describe("approval through MCP elicitation", () => {
  const asking = async (answer: (made: any) => object | Promise<object>) => {
    const made = await rig({ app: APPS.ledger })
    const server = await made.mcp({ elicitation: {} })
    const questions: Array<string> = []
    server.client.setRequestHandler(
      ElicitRequestSchema,
      async ({ params }): Promise<any> => (questions.push(params.message), answer(made))
    )
    return { ...made, call: server.call, questions }
  }
  const YES = { action: "accept", content: { approve: true } }

  it("asks with the lock free, and then sends that one touch", async () => {
    const { call, phone, questions } = await asking(async ({ cli }) =>
      (await cli("pua_observe")).code === 0 ? YES : { action: "decline" }
    )
    expect(await call("pua_tap", PAY)).toMatchObject({ action_executed: true })
    expect([phone.state.payments, questions]).toEqual([1, [expect.stringMatching(/"Pay" in "Ledger"[^]*"Balance due 42.00"/)]])
  })

  it.each([{ action: "cancel" }, { action: "accept", content: { approve: false } }, { action: "accept", content: {} }])(
    "sends nothing on %j",
    async (answer) => {
      const { call, writes } = await asking(() => answer)
      expect([(await call("pua_tap", PAY)).error.code, writes()]).toEqual(["approval_required", []])
    }
  )

  it("tells the agent of a refusal, and does not ask again at its next try", async () => {
    const { call, questions, writes } = await asking(() => ({ action: "decline" }))
    const refused = { approved: false, message: expect.stringContaining("refused") }
    expect([(await call("pua_tap", PAY)).error, (await call("pua_tap", PAY)).error, questions.length]).toMatchObject([
      refused,
      refused,
      1
    ])
    expect(writes()).toEqual([])
  })

  it("sends no form to a host that only opens links", async () => {
    const { client, call } = await (await rig({ app: APPS.ledger })).mcp({ elicitation: { url: {} } })
    const asked: Array<string> = []
    client.fallbackRequestHandler = async ({ method }): Promise<any> => asked.push(method)
    expect([(await call("pua_tap", PAY)).error.code, asked]).toEqual(["approval_required", []])
  })

  it("does not run a batch's earlier steps again", async () => {
    const { call, phone, writes } = await asking(() => YES)
    const result = await call("pua_batch", {
      steps: [
        { op: "press_button", args: { name: "volumeup" } },
        { op: "tap", args: PAY }
      ]
    })
    expect([result.stopped_at, result.error.approved, writes().length]).toEqual([1, true, 1])
    await call("pua_tap", PAY)
    expect(phone.state.payments).toBe(1)
  })
})
