import * as Effect from "effect/Effect"
import { layerFor } from "../../runtime/iphone.ts"
import { PROGRAMS } from "../../setup/backends/go-ios/advice.ts"
import { missingForBuild } from "../../setup/doctor.ts"
import { Diagnosis } from "../../setup/results.ts"
import { doctor } from "../../tools/setup/doctor.ts"
import { bullets, reportFailure } from "../advice.ts"
import { jsonOption, phoneOptions } from "../options.ts"
import { subcommand } from "../subcommand.ts"
import { exitWith, print, printable } from "../terminal.ts"

const row = (passed: boolean, name: string, detail: string | null = null): string =>
  `  ${(passed ? "ok" : "missing").padEnd(9)}${name}${passed && detail ? `: ${detail}` : ""}`

const phoneRow = (passed: boolean, leftToOwner: string | undefined, name: string): string =>
  leftToOwner === undefined ? row(passed, name) : `  unknown  ${name}: it is not reported`

const WITHOUT_XCODE = [
  "Works without Xcode:",
  "  iphone-use demo                 a whole job on the virtual phone",
  "  iphone-use mcp --virtual        every tool, for an agent to try",
  "  iphone-use pua_ready --url URL  a real phone whose runner is started elsewhere"
]

const ATTACHED = ["A runner answers, so the tools can use it as it is.", "What is missing is needed only to start one here."]

/** Someone whose runner answers has no need to hear how to build one, or how to reach one. */
const advice = (found: Diagnosis): ReadonlyArray<string> => {
  const equipped = found.checks.go_ios ?? found.checks.full_xcode
  const attached = found.service.ready && !equipped
  const toInstall = [...missingForBuild(found), ...Object.values(PROGRAMS)]
  const steps = found.next_steps.filter((step) => !attached || !toInstall.includes(step))
  const withoutXcode = attached ? (found.service.health === "responsive" ? ATTACHED : []) : WITHOUT_XCODE
  return [
    ...(steps.length > 0 ? ["", "Next:", ...bullets(steps)] : []),
    ...(equipped || withoutXcode.length === 0 ? [] : ["", ...withoutXcode])
  ]
}

const computerRows = ({ checks, ...found }: Diagnosis): ReadonlyArray<string> =>
  checks.go_ios === undefined
    ? [
        row(checks.macos, "macOS"),
        row(checks.full_xcode, "Xcode", found.xcode_version?.match(/[\d.]+/)?.[0]),
        row(checks.git, "Git"),
        row(checks.node, "Node", found.node_version),
        row(checks.npm, "npm", found.npm_version)
      ]
    : [
        row(checks.go_ios, checks.go_ios ? "go-ios" : "Xcode, or go-ios with ps and lsof"),
        row(checks.node, "Node", found.node_version)
      ]

const rows = ({ checks, selected_device: device, provisioning, manual_checks: manual, ...found }: Diagnosis): Array<string> => [
  row(checks.selected_device_present, "A phone in reach", device && `${device.name} (${device.model})`),
  // Nothing is known of these until there is a phone to ask.
  ...(device === null
    ? []
    : [
        phoneRow(checks.paired, manual.paired, "Pairing"),
        phoneRow(checks.developer_mode, manual.developer_mode, "Developer Mode"),
        ...Object.entries({
          "A runner on the phone": checks.runner_installed,
          "A developer image": checks.developer_image
        }).flatMap(([name, passed]) => (passed === undefined ? [] : row(passed, name)))
      ]),
  row(checks.configured, "Configuration"),
  ...(checks.go_ios === undefined ? [row(checks.pinned_source, "WebDriverAgent's source", found.wda_version)] : []),
  ...(provisioning.known
    ? [row(!provisioning.expired, "A valid profile", `until ${provisioning.expires_at?.slice(0, 10)}`)]
    : []),
  row(found.service.health === "responsive", "A runner that answers")
]

const report = (found: Diagnosis): string => [...computerRows(found), ...rows(found), ...advice(found)].join("\n")

const ABOUT = "Checks this computer, the phone and the runner. It changes nothing."

export default subcommand("doctor", ABOUT, { phone: phoneOptions, json: jsonOption }, ({ phone, json }) =>
  Effect.provide(doctor({}), layerFor(phone)).pipe(
    Effect.flatMap((found) =>
      Effect.zipRight(print(json ? JSON.stringify(found) : printable(report(found))), exitWith(found.ok ? 0 : 1))
    ),
    Effect.catchAll(reportFailure(json))
  )
)
