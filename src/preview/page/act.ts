import type { Size } from "../../screen/geometry.ts"
import type { Action, Control } from "../protocol.ts"
import { showNews, showObstacle } from "./notice.ts"
import { inOwnersWords, UNCERTAIN } from "./problems.ts"
import { isFailure, known, linked, pollNow } from "./server.ts"

export interface Reply {
  readonly viewport?: Size
  readonly service_ready?: boolean
  readonly picture?: string | null
  readonly controls?: ReadonlyArray<Control>
}

/** Gives the reply, or says whether the action may have happened all the same. Nothing is ever sent again. */
export const attempt = async (action: Action): Promise<Reply | "refused" | "uncertain"> => {
  const reply = await (await linked).call("pua_screen_action", action).catch(() => undefined)
  pollNow()
  if (typeof reply !== "object" || reply === null || (isFailure(reply) && reply.error.uncertain)) return "uncertain"
  showObstacle(isFailure(reply) ? inOwnersWords(reply.error, known().state?.paused) : "")
  return isFailure(reply) ? "refused" : reply
}

/** Gives the reply, or shows why there is none. */
export const act = async (action: Action): Promise<Reply | undefined> => {
  const outcome = await attempt(action)
  if (outcome === "uncertain") showNews(UNCERTAIN)
  return typeof outcome === "string" ? undefined : outcome
}
