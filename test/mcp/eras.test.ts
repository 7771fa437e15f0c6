import { describe, expect, it } from "vitest"
import { APPS_HOST } from "../preview/support.ts"
import { ERAS, overStdio } from "../support/clients.ts"
import { APPS, rig } from "../support/rig.ts"

const PAY = { selector: { label: "Pay" } }
const YES = { action: "accept", content: { approve: true } }
const UP_THEN_PAY = {
  steps: [
    { op: "press_button", args: { name: "volumeup" } },
    { op: "tap", args: PAY }
  ]
}

it.each(ERAS)("tells a %s client of progress, and refuses an unknown tool as the protocol's error", async (era) => {
  const { where } = await rig({ app: APPS.feed })
  const { raw, client } = await overStdio(era, where)
  const heard: Array<any> = []
  await raw("pua_collect_list", { max_pages: 5 }, { onprogress: (progress: object) => heard.push(progress) })
  expect(heard.slice(0, 2)).toEqual([1, 2].map((progress) => ({ progress, message: expect.stringMatching(/^\d+ rows read$/) })))
  await expect(raw("pua_nothing")).rejects.toMatchObject({ code: -32_602, message: expect.stringContaining("pua_nothing") })
  const { tools } = await client.listTools()
  expect(tools.find(({ name }: any) => name === "pua_metrics").annotations.readOnlyHint).toBe(false)
  expect(client.getInstructions()).toContain("pua_ready")
})

describe("a host of revision 2026-07-28", () => {
  it("approves through a form, which sends the touch once and no earlier step again", async () => {
    const { where, phone, writes } = await rig({ app: APPS.ledger })
    const answers = [{ action: "cancel" }, YES]
    const { call } = await overStdio("modern", where, { onForm: () => answers.shift()! })
    expect([(await call("pua_tap", PAY)).error.code, writes()]).toEqual(["approval_required", []])
    expect([(await call("pua_batch", UP_THEN_PAY)).error.approved, writes().length]).toEqual([true, 1])
    await call("pua_tap", PAY)
    expect([phone.state.payments, answers]).toEqual([1, []])
  })

  it("cannot use an answer twice, or for another call, or start again without one", async () => {
    const { where, phone, writes } = await rig({ app: APPS.ledger })
    const { client, call } = await overStdio("modern", where, { onForm: () => YES })
    const send = (name: string, input: object, more: object = {}) =>
      client.request({ method: "tools/call", params: { name, arguments: input, ...more } }, { allowInputRequired: true })
    await send("pua_batch", UP_THEN_PAY)
    expect([(await call("pua_batch", UP_THEN_PAY)).error.code, writes().length]).toEqual(["observation_required", 1])
    await call("pua_observe")

    const answer = { requestState: (await send("pua_tap", PAY)).requestState, inputResponses: { approval: YES } }
    await expect(send("pua_batch", UP_THEN_PAY, answer)).rejects.toThrow("no longer open")
    expect((await send("pua_tap", PAY, answer)).isError).toBe(false)
    await expect(send("pua_tap", PAY, answer)).rejects.toThrow("no longer open")
    expect([phone.state.payments, writes().length]).toEqual([1, 2])
  })

  it("gets the preview with the owner's key", async () => {
    const { client, raw } = await overStdio("modern", (await rig()).where, { capabilities: APPS_HOST })
    const [{ uri }] = (await client.listResources()).resources
    const key = /data-key="(\w+)"/.exec((await client.readResource({ uri })).contents[0].text)![1]
    expect((await raw("pua_screen_frame", { key })).structuredContent.by_person).toBe(true)
  })
})
