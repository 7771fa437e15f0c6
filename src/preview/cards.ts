import * as Effect from "effect/Effect"
import { liveHolds, pictureOfHold } from "../owner/approvals.ts"
import { loadPolicy, Policy, requireAllowedApp } from "../owner/policy.ts"
import { appNamer } from "./app-name.ts"
import type { Card } from "./protocol.ts"

/** The holds that wait or are approved. What their pages say is for the owner alone. */
export const cards = Effect.fnUntraced(function* (byPerson: boolean) {
  const nameOf = yield* appNamer
  return (yield* liveHolds).flatMap(
    ({ id, app, label, approved, app_name, title, amounts, payee, details, place }): ReadonlyArray<Card> => {
      if (byPerson)
        return [{ id, app, label, approved, app_name: app_name ?? nameOf(app), title, amounts, payee, details, place }]
      return approved ? [] : [{ id, app, label, ...(details && { details: [] }) }]
    }
  )
})

/** The screen as it was when a touch was held, unless the policy has blocked its app since. */
export const cardPicture = Effect.fnUntraced(function* (id: string) {
  const hold = (yield* liveHolds).find((each) => each.id === id)
  if (hold !== undefined) yield* Effect.provideServiceEffect(requireAllowedApp(hold.app), Policy, loadPolicy)
  return { picture: (yield* pictureOfHold(id))?.toString("base64") ?? null }
})
