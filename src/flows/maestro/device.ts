// Maestro's commands for the app under test and for the phone itself.
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import { hasTimeFor } from "../../core/call.ts"
import { PostconditionFailed } from "../../core/errors.ts"
import { phoneTime, restUntil } from "../../core/pace.ts"
import type { Finished } from "../../steps/plan.ts"
import type { FlowStep } from "../file/nodes.ts"
import { type Command, type Commands, type Given, notOnIos, omitted, toolStep } from "./command.ts"

/** Stands in for an app whose id is an expression, while the flow is checked. */
export const SOME_APP = "com.example.app"

const appOf = ({ fields }: Given): string => fields.text("appId") ?? SOME_APP

/** Whether there is a build to install again cannot be asked of a stand-in, only whether the phone manages apps at all. */
const clearing = (given: Given, part?: string): ReadonlyArray<FlowStep> =>
  toolStep(given, "app", { action: "clear_state", bundle_id: appOf(given) }, part).map((step) =>
    given.fields.text("appId") === undefined ? { ...step, traits: { ...step.traits, needs: [{ to: "uninstall" }] } } : step
  )

/** Android has permissions that iOS lacks, and a flow for both names them together. */
const ANDROID_PERMISSION = /^(phone|sms|storage)$|\./i

const permitting = (given: Given, part?: string): ReadonlyArray<FlowStep> => {
  const fields = given.fields.child("permissions")
  const entries = (fields?.names() ?? []).flatMap((name) => {
    const setting = fields?.text(name)
    if (ANDROID_PERMISSION.test(name)) fields?.warn("is skipped, since only Android has it", name)
    return setting === undefined || ANDROID_PERMISSION.test(name) ? [] : [[name.toLowerCase(), setting.toLowerCase()]]
  })
  const args = { action: "permissions", bundle_id: appOf(given), permissions: Object.fromEntries(entries) }
  return entries.length === 0 ? [] : toolStep(given, "app", args, part)
}

/**
 * Maestro gives a name the dash that `UserDefaults` reads, unless its value is a YAML boolean. Every value is a text here, so
 * `true` and `false` go both ways.
 */
const launchArguments = ({ fields }: Given): ReadonlyArray<string> => {
  const given = fields.child("arguments")
  return (given?.names() ?? []).flatMap((name) => {
    const value = given?.text(name) ?? ""
    return name.startsWith("-") ? [name, value] : [`-${name}`, value, ...(/^(true|false)$/.test(value) ? [name, value] : [])]
  })
}

const launchApp: Command["steps"] = (given) => {
  const { fields } = given
  const [bundle_id, args, restart = true] = [appOf(given), launchArguments(given), fields.flag("stopApp")]
  return [
    ...(fields.flag("clearKeychain") ? toolStep(given, "device", { action: "clear_keychain" }, "clearKeychain") : []),
    ...(fields.flag("clearState") ? clearing(given, "clearState") : []),
    ...permitting(given, "permissions"),
    ...toolStep(given, "launch_app", { bundle_id, restart, ...(restart && args.length > 0 && { arguments: args }) })
  ]
}

const stopApp: Command = {
  lone: "appId",
  usesApp: true,
  steps: (given) => toolStep(given, "device", { action: "terminate_app", bundle_id: appOf(given) })
}

type Position = readonly [latitude: number, longitude: number]

const moveTo = (given: Given, [latitude, longitude]: Position): ReadonlyArray<FlowStep> =>
  toolStep(given, "device", { action: "set_location", latitude, longitude })

const parsePosition = (text: string): Position | undefined => {
  const [, latitude, longitude] = (/^(-?[\d.]+)\s*,\s*(-?[\d.]+)$/.exec(text) ?? []).map(Number)
  return latitude !== undefined && longitude !== undefined && Math.abs(latitude) <= 90 && Math.abs(longitude) <= 180
    ? [latitude, longitude]
    : undefined
}

const EARTH_RADIUS_METRES = 6_371_000

const metresBetween = (from: Position, to: Position): number => {
  const [a = 0, b = 0, c = 0, d = 0] = [...from, ...to].map((degrees) => (degrees * Math.PI) / 180)
  return (
    2 *
    EARTH_RADIUS_METRES *
    Math.asin(Math.sqrt(Math.sin((c - a) / 2) ** 2 + Math.cos(a) * Math.cos(c) * Math.sin((d - b) / 2) ** 2))
  )
}

const MOST_MOVES_A_LEG = 50

const travel: Command["steps"] = (given) => {
  const { fields } = given
  fields.require("points")
  const points = fields
    .list("points", "point")
    .map((each) => each.parsed("point", '"latitude, longitude"', parsePosition) ?? ([0, 0] as const))
  const speed = fields.number("speed", 0.01, 1e9) ?? 4
  const run = Effect.gen(function* () {
    let due = yield* phoneTime
    for (const [nth, to] of points.entries()) {
      const from = points[nth - 1] ?? to
      const seconds = metresBetween(from, to) / speed
      const moves = Math.max(1, Math.min(MOST_MOVES_A_LEG, Math.floor(seconds)))
      for (let move = 1; move <= moves; move++) {
        due += (seconds * 1000) / moves
        if (!(yield* hasTimeFor(due - (yield* phoneTime))))
          return { result: {}, stop: { reason: "time_budget" } } satisfies Finished
        yield* restUntil(due)
        const along = (axis: 0 | 1): number => to[axis] - (to[axis] - from[axis]) * (1 - move / moves)
        for (const { plan } of moveTo(given, [along(0), along(1)])) yield* plan?.run ?? Effect.void
      }
    }
    return { result: {} }
  })
  return moveTo(given, [0, 0]).map((step) => ({ ...step, plan: step.plan && { access: step.plan.access, run } }))
}

const assertAppearance = (wanted: string): Command => ({
  steps: (given) =>
    toolStep(given, "device", { action: "get_appearance" }).map(({ plan, ...step }) => {
      const judge = ({ output }: Finished) =>
        Predicate.isRecord(output) && output.appearance === wanted
          ? Effect.succeed({ result: {} })
          : new PostconditionFailed(`The appearance is not ${wanted}.`)
      return { ...step, plan: plan && { ...plan, run: Effect.flatMap(plan.run, judge) } }
    })
})

const addMedia: Command["steps"] = (given) => {
  given.fields.require("files")
  return given.fields.list("files", "file").flatMap((each) => {
    const name = each.text("file")
    // An expression has no value yet while the flow is checked.
    const path = name === undefined ? given.file.path : given.file.locate(name)
    const why = name === undefined ? undefined : given.file.whyMissing(path)
    if (why !== undefined) each.refuse(`names ${path}, which ${why}`)
    return toolStep(given, "device", { action: "add_media", path })
  })
}

/** A command that is one call of a tool, with these required fields. */
const calling = (kind: string, needs: ReadonlyArray<string>, args: (given: Given) => Record<string, unknown>): Command => ({
  ...(needs.length === 1 && { lone: needs[0] }),
  steps: (given) => {
    given.fields.require(...needs)
    return toolStep(given, kind, args(given))
  }
})

const leftOut = (lone: string, steps: Command["steps"]): Command => ({
  lone,
  steps: (given) => {
    given.fields.ignore(lone)
    return steps(given)
  }
})

const noRecording = leftOut("path", (given) =>
  omitted(given, "warned", "no video of the screen can be made. --report has a picture of each step")
)

export const DEVICE: Commands = {
  launchApp: { lone: "appId", usesApp: true, steps: launchApp },
  stopApp,
  killApp: stopApp,
  clearState: { lone: "appId", usesApp: true, steps: clearing },
  clearKeychain: calling("device", [], () => ({ action: "clear_keychain" })),
  setPermissions: {
    usesApp: true,
    steps: (given) => {
      given.fields.require("permissions")
      return permitting(given)
    }
  },
  openLink: calling("device", ["link"], ({ fields }) => {
    fields.ignore("browser", "autoVerify")
    return { action: "open_url", url: fields.text("link") ?? "https://example.com" }
  }),
  setLocation: calling("device", ["latitude", "longitude"], ({ fields }) => ({
    action: "set_location",
    latitude: fields.number("latitude", -90, 90) ?? 0,
    longitude: fields.number("longitude", -180, 180) ?? 0
  })),
  travel: { steps: travel },
  addMedia: { lone: "files", steps: addMedia },
  setOrientation: calling("device", ["orientation"], ({ fields }) => ({
    action: "rotate",
    orientation: (
      fields.oneOf("orientation", ["PORTRAIT", "LANDSCAPE_LEFT", "LANDSCAPE_RIGHT", "UPSIDE_DOWN"]) ?? "PORTRAIT"
    ).toLowerCase()
  })),
  setDarkMode: calling("device", ["value"], ({ fields }) => ({
    action: "set_appearance",
    appearance: fields.oneOf("value", ["enabled", "disabled"]) === "enabled" ? "dark" : "light"
  })),
  toggleDarkMode: calling("device", [], () => ({ action: "set_appearance", appearance: "toggle" })),
  assertDarkMode: assertAppearance("dark"),
  assertLightMode: assertAppearance("light"),
  startRecording: noRecording,
  stopRecording: noRecording,
  back: { steps: notOnIos },
  setAirplaneMode: leftOut("value", notOnIos),
  toggleAirplaneMode: { steps: notOnIos }
}
