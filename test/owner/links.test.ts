import { expect, it } from "vitest"
import { APPS, rig } from "../support/rig.ts"

const BLOCKS_LEDGER = { blocked_apps: [APPS.ledger, "com.apple.AppStore"] }
const ALLOWS_CHAT = { allowed_apps: [APPS.chat] }

it.each([
  [{}, { url: "money://pay" }, { opensIn: undefined }],
  [BLOCKS_LEDGER, { url: "money://pay" }, { reason: "link_app_unknown" }],
  [BLOCKS_LEDGER, { url: "money://pay", bundle_id: APPS.safari }, { reason: "link_app_unknown" }],
  [BLOCKS_LEDGER, { url: "money://pay", bundle_id: APPS.ledger }, { reason: "app_blocked" }],
  [BLOCKS_LEDGER, { url: "LEDGER://pay", bundle_id: APPS.chat }, { reason: "app_blocked" }],
  [BLOCKS_LEDGER, { url: "https://ledger.example.com/pay" }, { reason: "app_blocked" }],
  [BLOCKS_LEDGER, { url: "https://apps.apple.com/app/id1", bundle_id: APPS.safari }, { reason: "app_blocked" }],
  [BLOCKS_LEDGER, { url: "https://example.com/" }, { opensIn: APPS.safari }],
  [BLOCKS_LEDGER, { url: "App-Prefs:root=General" }, { opensIn: APPS.settings }],
  [ALLOWS_CHAT, { url: "https://example.com/" }, { reason: "app_blocked" }],
  [ALLOWS_CHAT, { url: "tel:5550142" }, { reason: "app_blocked" }],
  [ALLOWS_CHAT, { url: "talk://support", bundle_id: APPS.chat }, { opensIn: APPS.chat }]
])("under the policy %j, the link %j gives %j", async (policy, link, outcome) => {
  const { call, writes, writeState } = await rig()
  await call("pua_metrics")
  writeState("policy.json", policy)
  const { error } = await call("pua_device", { action: "open_url", ...link })
  const sent = writes().map(({ body }: any) => ({ opensIn: body.bundleId }))
  expect([...sent, ...(error ? [{ reason: error.reason }] : [])]).toEqual([outcome])
})
