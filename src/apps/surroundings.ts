// Where the phone seems to be, and whether it is light or dark. WebDriverAgent sets both, unless the phone has a way of its own.
import * as Effect from "effect/Effect"
import { Unsupported } from "../core/errors.ts"
import { managerInUse } from "../setup/backends/abilities.ts"
import type { Place } from "../setup/backends/manager.ts"
import { stillOpening } from "../wda/once.ts"
import { type Route, routes } from "../wda/routes.ts"
import { read, write } from "../wda/wda.ts"

const change = Effect.fnUntraced(function* (route: Route<"write">, body: object) {
  yield* Effect.catchIf(
    write(route, { body, opens: yield* stillOpening }),
    ({ code }) => code === "unknown command" || code === "unsupported operation",
    () => new Unsupported(`This WebDriverAgent does not support ${route.path}. \`iphone-use setup\` builds one that does.`)
  )
})

/** Without a place, the phone goes back to its real one. */
export const setLocation = Effect.fnUntraced(function* (place: Place | undefined) {
  const { locate } = yield* managerInUse
  yield* locate?.(place) ?? change(place === undefined ? routes.clearLocation : routes.setLocation, place ?? {})
})

const reportedByWda = Effect.map(read(routes.deviceInfo), ({ userInterfaceStyle }) => userInterfaceStyle)

const appearanceOfPhone = Effect.map(
  managerInUse,
  ({ appearance }) => appearance ?? { get: reportedByWda, set: (name: string) => change(routes.setAppearance, { name }) }
)

export const getAppearance = Effect.gen(function* () {
  return yield* (yield* appearanceOfPhone).get
})

/** Gives the appearance that was asked for, and the one that the phone reports afterwards. */
export const setAppearance = Effect.fnUntraced(function* (wanted: "light" | "dark" | "toggle") {
  const { get, set } = yield* appearanceOfPhone
  const name = wanted !== "toggle" ? wanted : (yield* get) === "dark" ? "light" : "dark"
  yield* set(name)
  return { name, reported: yield* get }
})
