import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { X509Certificate } from "node:crypto"
import { join } from "node:path"
import { loggedOr } from "../../core/log.ts"
import { type CommandLine, Processes } from "../../core/processes.ts"
import { PATHS } from "../../store/files.ts"
import { Store } from "../../store/store.ts"
import { onDisk } from "../disk.ts"
import type { Provisioning } from "../results.ts"

export interface Team {
  readonly id: string
  readonly name: string
  /** The code in brackets in a certificate's name, which people take for the team id. */
  readonly personalCode?: string | undefined
}

const DEVELOPMENT_IDENTITY = /^[ \t]*\d+\) ([\dA-F]{40}) "((?:Apple Development|iPhone Developer): .*)"[ \t]*$/gm
const PEM = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g

/** The names of the usable development identities, by SHA-1. A revoked one has its reason after the closing quote. */
export const parseIdentities = (listing: string): ReadonlyMap<string, string> =>
  new Map([...listing.matchAll(DEVELOPMENT_IDENTITY)].map(([, sha1 = "", name = ""]) => [sha1, name]))

const readCertificate = Option.liftThrowable((pem: string) => new X509Certificate(pem))

/** The teams of those certificates that are among the identities. */
export const parseCertificates = (pems: string, identities: ReadonlyMap<string, string>): ReadonlyArray<Team> =>
  (pems.match(PEM) ?? [])
    .flatMap((pem) => Option.toArray(readCertificate(pem)))
    .flatMap(({ fingerprint, subject }): ReadonlyArray<Team> => {
      const identity = identities.get(fingerprint.replaceAll(":", ""))
      const id = /^OU=(\w{10})$/m.exec(subject)?.[1]
      if (identity === undefined || id === undefined) return []
      const name = /^O=(.*)$/m.exec(subject)?.[1]?.replace(/\\(.)/g, "$1") ?? id
      return [{ id, name, personalCode: /\((\w{10})\)$/.exec(identity)?.[1] }]
    })

const teamsInKeychain = Effect.gen(function* () {
  const identities = parseIdentities(yield* Processes.run(["security", "find-identity", "-v", "-p", "codesigning"]))
  if (identities.size === 0) return []
  return parseCertificates(yield* Processes.run(["security", "find-certificate", "-a", "-p"]), identities)
}).pipe(loggedOr("read the keychain's certificates", []))

export const parsePlist = <A, I>(xml: string, schema: Schema.Schema<A, I>): Effect.Effect<A | undefined> =>
  Effect.tryPromise(async (): Promise<unknown> => (await import("plist")).parse(xml)).pipe(
    Effect.flatMap(Schema.decodeUnknown(schema)),
    // The schema's own message would quote the plist, which names the owner's accounts.
    Effect.mapError(() => "it is not of the expected shape"),
    loggedOr("read a plist", undefined)
  )

const plistFrom = <A, I>(command: CommandLine, schema: Schema.Schema<A, I>): Effect.Effect<A | undefined, never, Processes> =>
  Effect.flatMap(Processes.run(command), (xml) => parsePlist(xml, schema)).pipe(
    loggedOr(`ask ${command[0]} for a plist`, undefined)
  )

const TeamsByAccount = Schema.optional(
  Schema.Record({
    key: Schema.String,
    value: Schema.Array(Schema.Struct({ teamID: Schema.String, teamName: Schema.optional(Schema.String) }))
  })
)

/** Someone who has just signed in to Xcode has a team, and no certificate until the first build makes one. */
const teamsInXcode = Effect.map(
  plistFrom(
    ["defaults", "export", "com.apple.dt.Xcode", "-"],
    Schema.Struct({ IDEProvisioningTeamByIdentifier: TeamsByAccount, IDEProvisioningTeams: TeamsByAccount })
  ),
  (settings): ReadonlyArray<Team> =>
    Object.values(settings?.IDEProvisioningTeamByIdentifier ?? settings?.IDEProvisioningTeams ?? {})
      .flat()
      .map(({ teamID, teamName }) => ({ id: teamID, name: teamName ?? teamID }))
)

/** The teams that this Mac may sign for. Both sources count, since a certificate can be left over from a former team. */
export const listTeams: Effect.Effect<ReadonlyArray<Team>, never, Processes> = Effect.map(
  Effect.all([teamsInXcode, teamsInKeychain], { concurrency: "unbounded" }),
  (teams) => [...new Map(teams.flat().map((team) => [team.id, team])).values()]
)

const PRODUCTS = join(PATHS.derivedData, "Build", "Products", "Debug-iphoneos")

const profileIn = Effect.fnUntraced(
  function* (app: string) {
    const path = (yield* Store).path(join(PRODUCTS, app, "embedded.mobileprovision"))
    const { mtime } = yield* onDisk(`look at ${path}`, (fs) => fs.stat(path))
    return [{ path, changed: Number(Option.getOrNull(mtime)) }]
  },
  loggedOr("look for a build's profile", [])
)

/** When the profile in the newest build runs out. */
export const provisioning: Effect.Effect<Provisioning, never, Processes | Store> = Effect.gen(function* () {
  const apps = (yield* (yield* Store).list(PRODUCTS)).filter((name) => name.endsWith(".app"))
  const [newest] = (yield* Effect.forEach(apps, profileIn)).flat().toSorted((a, b) => b.changed - a.changed)
  const profile =
    newest &&
    (yield* plistFrom(["security", "cms", "-D", "-i", newest.path], Schema.Struct({ ExpirationDate: Schema.ValidDateFromSelf })))
  if (profile === undefined) {
    const note = newest === undefined ? "No signed runner has been built." : "The runner's profile could not be read."
    return { known: false, expires_at: null, expired: null, note }
  }
  return {
    known: true,
    expires_at: profile.ExpirationDate.toISOString(),
    expired: profile.ExpirationDate.getTime() <= (yield* Clock.currentTimeMillis),
    note: "A free account's profile lasts 7 days. Building again renews it."
  }
})
