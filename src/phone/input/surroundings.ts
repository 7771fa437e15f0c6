// Where the phone seems to be, and whether it is light or dark. WebDriverAgent sets both, on any kind of phone.
import * as Effect from "effect/Effect"
import { Unsupported } from "../../core/errors.ts"
import { readJournal } from "../../wda/journal.ts"
import { refusedWith } from "../../wda/refusals.ts"
import { type Route, routes } from "../../wda/routes.ts"
import { read, write } from "../../wda/wda.ts"

const change = Effect.fnUntraced(function* (route: Route<"write">, body: object) {
  // An app that the last write opened or quit may not have been seen to do so yet, and must not be taken for one that crashed.
  const { unsettled, opens } = yield* readJournal
  yield* Effect.catchIf(
    write(route, { body, opens: unsettled ? opens : undefined }),
    refusedWith("unknown command"),
    () => new Unsupported(`This WebDriverAgent has no ${route.path}. Build the runner again with \`iphone-use setup\`.`)
  )
})

export const setLocation = (
  place: { readonly latitude: number; readonly longitude: number } | undefined
): ReturnType<typeof change> => (place === undefined ? change(routes.clearLocation, {}) : change(routes.setLocation, place))

export const getAppearance = Effect.map(read(routes.deviceInfo), ({ userInterfaceStyle }) => userInterfaceStyle)

/** Gives the appearance that was asked for, and the one that the phone reports afterwards. */
export const setAppearance = Effect.fnUntraced(function* (wanted: "light" | "dark" | "toggle") {
  const name = wanted !== "toggle" ? wanted : (yield* getAppearance) === "dark" ? "light" : "dark"
  yield* change(routes.setAppearance, { name })
  return { name, reported: yield* getAppearance }
})
