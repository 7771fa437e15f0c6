import { expect, it } from "vitest"
import { launchBrowser } from "../support/browser.ts"
import { overHttp, startServe } from "../support/clients.ts"
import { setUpRack } from "../support/rack.ts"
import { APPS } from "../support/rig.ts"

it("shows every phone on one page, where the owner approves on one and takes over another", async (context) => {
  const { where, phones } = await setUpRack(["", "Owner's spare", "test 3"], { app: APPS.ledger })
  const [server, browser] = await Promise.all([startServe(where), launchBrowser(context)])
  const { call } = await overHttp("modern", server, { name: "<b>Bills</b>" })
  await call("pua_phones", { action: "reserve", name: "Owner's spare" })
  const pay = () => call("pua_tap", { selector: { label: "Pay" } })
  await pay()

  const page = await browser.newPage({ viewport: { width: 1280, height: 900 } })
  await page.goto(server.page)
  expect(await page.locator("h2").allTextContents()).toEqual(["default", "Owner's spare", "test 3"])
  const reserved = page.frameLocator(`iframe[title="Owner's spare"]`)
  await reserved.getByText("Reserved by <b>Bills</b> until").waitFor()
  await reserved.getByRole("button", { name: /Allow once/ }).click()
  await reserved.getByRole("button", { name: /Withdraw/ }).waitFor()
  await pay()
  expect(phones.map(({ state }) => state.payments)).toEqual([0, 1, 0])

  await page.frameLocator('iframe[title="test 3"]').getByRole("button", { name: "Pause" }).click()
  await expect
    .poll(async () => (await call("pua_phones")).phones.map(({ state }: any) => state))
    .toEqual(["free", "yours", "paused"])
})
