// iOS gives a link to whichever app claims it, a web link too, and the app may act on it at once.
import * as Effect from "effect/Effect"
import known from "../../../data/link-apps.json" with { type: "json" }
import { PolicyDenied } from "../../core/errors.ts"
import { Policy, requireAllowedApp, restrictsApps } from "../../owner/policy.ts"
import { routes } from "../../wda/routes.ts"
import { write } from "../../wda/wda.ts"
import { ScreenReader } from "../read/reader.ts"

const appTaking = (part: string): string | undefined => Object.entries(known.apps).find(([, parts]) => parts.includes(part))?.[0]

/** These hand a link on to any other app. */
const FORWARDERS: ReadonlyArray<string> = ["com.apple.mobilesafari", "com.apple.shortcuts"]

/** Whether a link spells out an app's bundle id, as `bank.example.com` does `com.example.bank`, or its name as the scheme. */
const spells = ({ protocol, hostname }: URL, bundleId: string): boolean => {
  const [, ...words] = bundleId.toLowerCase().split(".")
  const said = `${protocol.slice(0, -1)}.${hostname}`.split(".")
  return words.length > 0 && (protocol === `${words.at(-1)}:` || words.every((word) => said.includes(word)))
}

/** The app to give a link to under a policy that limits apps. It fails unless that is known, and allowed. */
const allowedAppFor = Effect.fnUntraced(function* (link: URL, named: string | undefined) {
  const usual = appTaking(link.hostname) ?? appTaking(link.protocol)
  const app = named ?? usual
  const spelt = ((yield* Policy).blocked_apps ?? []).filter((blocked) => spells(link, blocked))
  const handedTo = app === undefined || FORWARDERS.includes(app.toLowerCase()) ? usual : app
  yield* Effect.forEach(spelt, requireAllowedApp)
  if (app === undefined || handedTo === undefined)
    return yield* new PolicyDenied(
      `The owner's policy limits apps, and it is not known which app takes ${link.protocol} links. If an allowed one does, give it as bundle_id.`,
      { reason: "link_app_unknown" }
    )
  return yield* Effect.as(Effect.forEach([app, handedTo], requireAllowedApp), app)
})

/** Opens a link in the named app. With none, iOS chooses, unless the owner's policy limits apps. */
export const openLink = Effect.fnUntraced(function* (url: string, named: string | undefined) {
  const bundleId = restrictsApps(yield* Policy) ? yield* allowedAppFor(new URL(url), named) : named
  yield* ScreenReader.forgetViewport
  yield* write(routes.openUrl, { body: { url, bundleId }, opens: bundleId ?? "" })
})
