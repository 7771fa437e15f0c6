// What WebDriverAgent's errors mean, and above all whether a write that failed may have happened.
import { channelFault } from "../core/advice.ts"
import { ActionUncertain, type ToolError, type WriteError } from "../core/errors.ts"
import type { FailedExchange } from "./exchange.ts"
import { type Route, routes } from "./routes.ts"

export const isSessionGone = (error: { readonly code: string }): boolean => error.code === "invalid session id"

/** Tests for one of WebDriverAgent's own refusals, such as `no such alert`. */
export const refusedWith =
  (code: string) =>
  (error: ToolError): boolean =>
    error._tag === "WdaError" && error.code === code

/** A request that WebDriverAgent could not serve, although its session and its link to XCTest are sound. */
export const isRefusal = (error: ToolError): boolean =>
  error._tag === "WdaError" && !isSessionGone(error) && channelFault(error) === undefined

export const isStale = (error: ToolError): boolean => isRefusal(error) && error.code === "stale element reference"

/** Errors that WebDriverAgent raises before it has begun. */
const BAD_REQUESTS = new Set(["invalid argument", "invalid selector", "unknown command", "unsupported operation"])

/** Errors raised before acting, unless the route has `manySteps`: typing taps the field first, which can make it stale. */
const BAD_TARGETS = new Set([
  "no such alert",
  "no such element",
  "stale element reference",
  "invalid element state",
  "element not visible",
  "element not interactable",
  "element click intercepted"
])

/** An app that keeps to one orientation is reported as a server error, after WebDriverAgent has waited for it to turn. */
export const wouldNotRotate = (error: ToolError): boolean => error._tag === "WdaError" && /unable to rotate/i.test(error.message)

/** iOS would not open the app: it is missing, the phone is locked, or a sheet of the system's has come up in its place. */
export const wouldNotLaunch = (error: ToolError): boolean =>
  error._tag === "WdaError" && /failed to launch|could not open/i.test(error.message)

/** The error for a failed write: `ActionUncertain`, unless the request was never delivered or was refused outright. */
export const writeErrorFor = (route: Route, { error, delivered }: FailedExchange): WriteError => {
  const refused =
    (route === routes.rotate && wouldNotRotate(error)) ||
    (route === routes.launch && wouldNotLaunch(error)) ||
    BAD_REQUESTS.has(error.code) ||
    (BAD_TARGETS.has(error.code) && !route.manySteps)
  if (!delivered || refused) return error
  // A write whose session ends is answered with `invalid session id` at once, even while it goes on running.
  const code = error.transport_error !== undefined || isSessionGone(error) ? "action_uncertain" : error.code
  const details = isSessionGone(error) ? { cause: { code: error.code } } : error.details
  return new ActionUncertain(
    code,
    `${error.message.replace(/\.?$/, ".")} The action may have happened, and was not sent again.`,
    details
  )
}
