// Whatever Apple's programs print, a parser gives a value or a clear error.
import { Effect, Either, Option, Schema } from "effect"
import * as fc from "effect/FastCheck"
import { X509Certificate } from "node:crypto"
import { once } from "node:events"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { PassThrough } from "node:stream"
import { rootCertificates } from "node:tls"
import { build } from "plist"
import { expect, it, vi } from "vitest"
import { servicesFor } from "../support/services.ts"
import * as Processes from "../../src/core/processes.ts"
import { parseSimctlApps } from "../../src/setup/backends/simulator.ts"
import { parseDevicectlApps } from "../../src/setup/backends/xcode.ts"
import { adviceOn } from "../../src/setup/causes.ts"
import { describeDevice, parseDevicectl, parseSimctl, parseXcdevice, runDevicectl } from "../../src/setup/backends/devices.ts"
import { parseCommand, parseMembers } from "../../src/setup/jobs/groups.ts"
import { parseListeners } from "../../src/setup/ports.ts"
import { scrub } from "../../src/core/scrub.ts"
import { parseCertificates, parseIdentities, parsePlist } from "../../src/setup/backends/signing.ts"
import { eachLine } from "../../src/core/processes.ts"
import { listeningHost } from "../../src/setup/jobs/serve.ts"
import { seeded } from "../support/property.ts"
import { scratch } from "../support/rig.ts"
import { listedPhone, UDID } from "./mac.ts"

// The XML library reports each mistake there.
vi.spyOn(console, "error").mockImplementation(() => {})

const PIECES = [..."{}[]()<>\"'\\,;:=-0 \n\0é\ud83d", "null", "-1", "1e999", "__proto__", "<dict>", "</array>", "&#0;"]
const place = fc.nat(5000)

const damagedText = (sample: string) =>
  fc
    .array(fc.tuple(place, fc.nat(12), fc.constantFrom("", ...PIECES), fc.constantFrom(1, 1, 1, 3000)), {
      minLength: 1,
      maxLength: 4
    })
    .map((edits) =>
      edits.reduce((text, [where, cut, piece, times]) => {
        const at = where % (text.length + 1)
        return text.slice(0, at) + piece.repeat(times) + text.slice(at + cut)
      }, sample)
    )

/** Still JSON, with one value of another shape. */
const reshaped = (sample: string) =>
  fc.tuple(place, fc.jsonValue({ maxDepth: 2 })).map(([where, other]) => {
    let left = where % sample.split(/[:,[]/).length
    return JSON.stringify(JSON.parse(sample, (_, value) => (left-- === 0 ? other : value)))
  })

const devices = (parse: typeof parseDevicectl) => (text: string) =>
  Option.getOrElse(parse(text), () => []).map((device) => {
    expect(Object.values(device).filter((value) => typeof value !== "string" && value !== null && value !== true)).toEqual([])
    return describeDevice(device)
  })

const apps = (parse: typeof parseDevicectlApps) => async (text: string) =>
  Either.match(await Effect.runPromise(Effect.either(parse(text))), {
    onLeft: ({ message }) => (expect(message).toContain("gave no list"), []),
    onRight: (found) => found.flatMap(({ name, bundle_id }) => [name, bundle_id])
  })

const PEM = rootCertificates[0]!
const SHA1 = new X509Certificate(PEM).fingerprint.replaceAll(":", "")
const phone = { identifier: UDID, name: "Support", available: true, platform: "com.apple.platform.iphoneos" }
const simulator = { udid: UDID, name: "iPhone 16", state: "Booted", isAvailable: true }
const one = (text: string | undefined) => (text === undefined ? [] : [text])

const PARSERS: Array<[string, string | object, (text: string) => ReadonlyArray<unknown> | Promise<ReadonlyArray<unknown>>]> = [
  ["devicectl list", { result: { devices: [listedPhone(UDID, "Support")] } }, devices(parseDevicectl)],
  ["xcdevice", [phone], devices(parseXcdevice)],
  ["simctl list", { devices: { "com.apple.CoreSimulator.SimRuntime.iOS-18-4": [simulator] } }, devices(parseSimctl)],
  ["devicectl apps", { result: { apps: [{ name: "Tides", bundleIdentifier: "com.example.tides" }] } }, apps(parseDevicectlApps)],
  [
    "simctl listapps",
    '{\n "com.example.tides" =     {\n CFBundleName = Tides;\n CFBundleVersion = 7;\n SBAppTags =     (\n );\n };\n}\n',
    apps(parseSimctlApps)
  ],
  [
    "security's identities and certificates",
    `  1) ${SHA1} "Apple Development: Support (CODE654321)"\n${PEM}\n`,
    (text) => [...parseIdentities(text).values(), ...parseCertificates(text, parseIdentities(text)).map(({ id }) => id)]
  ],
  [
    "security cms",
    build({ ExpirationDate: new Date(0), Devices: [UDID] }),
    async (text) => {
      const profile = await Effect.runPromise(parsePlist(text, Schema.Struct({ ExpirationDate: Schema.ValidDateFromSelf })))
      return one(profile?.ExpirationDate.toISOString())
    }
  ],
  [
    "ps",
    "  501   501 Ss\n  502   501 S+\n  503   501 Z\n",
    // Zero or less would signal a whole group, or everything.
    (text) => [...parseMembers(text, 501).map((pid) => (pid > 0 ? String(pid) : pid)), ...one(parseCommand(text, 501))]
  ],
  ["lsof", "p501\nf20\nn127.0.0.1:18100\np502\nf3\nn*:18100\n", (text) => parseListeners(text).map(({ pid }) => String(pid))],
  [
    "xcodebuild's log",
    'error: No profiles for a@example.com token="x" https://a:b@example.com ServerURLHere->http://127.0.0.1:8100<-ServerURLHere',
    (text) => [...adviceOn(scrub(text)), ...one(listeningHost(text))]
  ]
]

it.each(PARSERS)("reads damaged output of %s", async (_, sample, read) => {
  const text = typeof sample === "string" ? sample : JSON.stringify(sample)
  expect(await read(text)).not.toEqual([])
  const damaged = typeof sample === "string" ? damagedText(text) : fc.oneof(damagedText(text), reshaped(text))
  await fc.assert(
    fc.asyncProperty(damaged, async (input) => (await read(input)).every((value) => typeof value === "string")),
    seeded(150)
  )
  // A pattern that backtracks would take hours over these.
  for (const piece of ["\n", " ", "1", "a.", "a@", "key ", "://a", "unlock ", "ServerURLHere->http://", "[", "{a="]) {
    await read(piece.repeat(300_000 / piece.length))
  }
})

it("keeps only the start of a line that never ends, and a character that two chunks share", async () => {
  const [input, lines] = [new PassThrough(), [] as Array<string>]
  eachLine(input, (line) => lines.push(line))
  for (let chunk = 0; chunk < 100; chunk++) input.write("x".repeat(10_000))
  for (const byte of Buffer.from("\n账单\nlast")) input.write(Buffer.of(byte))
  await once(input.end(), "end")
  expect(lines).toEqual(["x".repeat(8000), "账单", "last"])
})

it("refuses output past 32 MiB, on a pipe or in devicectl's file", async () => {
  const bin = scratch()
  const script = '#!/bin/sh\nfor last; do :; done\ndd if=/dev/null of="$last" bs=1048576 seek=33\n'
  writeFileSync(join(bin, "xcrun"), script, { mode: 0o755 })
  const failures = await Effect.all([Processes.Processes.run(["yes"], 50), runDevicectl([], 50)].map(Effect.flip)).pipe(
    Effect.provide(servicesFor({ stateDir: bin, env: { PATH: `${bin}:${process.env.PATH}` } })),
    Effect.runPromise
  )
  expect(failures.map(({ message }) => message)).toEqual(["yes", "devicectl"].map((name) => `${name} printed more than 32 MiB.`))
})
