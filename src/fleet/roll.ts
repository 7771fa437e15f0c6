// Finds the fleet's hosts and their phones. Every host knows the others' names, so nobody has to wait for stragglers.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { FleetUnreachable, InvalidArgument } from "../core/errors.ts"
import { Count, Flag, List, maybe, struct, Text, Texts } from "../core/shapes.ts"
import { ListedPhone } from "../phone/desk.ts"
import { isSameName } from "../store/config-file.ts"
import { Broker, subject, unreachable } from "./wire/broker.ts"
import { Id, reading } from "./wire/talk.ts"

export const HostName = Text.pipe(Schema.pattern(/^[A-Za-z\d][\w.-]{0,62}$/))

/** What a host says of itself to the others. Of two with one name, the one that has been up for longer stays. */
export const Greeting = struct(() => ({ name: HostName, peer: Id, upMillis: Count, phones: Texts }))
export type Greeting = typeof Greeting.Type

/** `probe` asks for every phone's state. Without it, a phone is only `yours` or `free`. */
export const Inquiry = struct(() => ({ conversation: maybe(Id), probe: Flag }))
export type Inquiry = typeof Inquiry.Type

export const GREETINGS = subject("greetings")
export const MEMBERS = subject("members")

export const hostSubject = (name: string, matter: "phones" | "call"): string =>
  subject("host", name.toLowerCase().replaceAll(".", "~"), matter)

/** Its `name` is HOST/PHONE. */
export interface FleetPhone extends ListedPhone {
  /** False if its host is connected and said nothing. */
  readonly answers: boolean
}

export const fullName = (host: string, phone: string): string => `${host}/${phone}`

export const partsOf = (name: string): { readonly host: string; readonly phone: string } => ({
  host: name.slice(0, Math.max(0, name.indexOf("/"))),
  phone: name.slice(name.indexOf("/") + 1)
})

const [readMembers, readPhones] = [reading(List(Greeting)), reading(List(ListedPhone))]

/** A host waits this long for a phone's WebDriverAgent, and has to be given the time. */
const PROBE_MILLIS = 2000
const BEATS_TO_ANSWER = 3

export const members: Effect.Effect<ReadonlyArray<Greeting>, FleetUnreachable, Broker> = Effect.flatMap(Broker, (broker) =>
  broker.request(MEMBERS, BEATS_TO_ANSWER * broker.beatMillis).pipe(
    Effect.retry({ while: (why) => why === "silent", times: 2 }),
    Effect.mapBoth({
      onSuccess: (message) => readMembers(message) ?? [],
      onFailure: (why) => {
        const remedy = "Start one with `iphone-use serve --fleet URL`, from the same release as this."
        return unreachable(broker, `No host ${why === "nobody" ? "is connected to" : "answers at"} ${broker.server}. ${remedy}`)
      }
    })
  )
)

/** The phones of every host that is connected, or of one, by name. */
export const callRoll = Effect.fnUntraced(function* (inquiry: Inquiry, onlyHost?: string) {
  const broker = yield* Broker
  const millis = BEATS_TO_ANSWER * broker.beatMillis + (inquiry.probe ? PROBE_MILLIS : 0)
  const phonesOf = ({ name: host, phones }: Greeting): Effect.Effect<ReadonlyArray<FleetPhone>> =>
    Effect.match(broker.request(hostSubject(host, "phones"), millis, JSON.stringify(inquiry)), {
      onSuccess: (message) =>
        (readPhones(message) ?? []).map((each) => ({ ...each, name: fullName(host, each.name), answers: true })),
      onFailure: (why) =>
        why === "nobody" ? [] : phones.map((name) => ({ name: fullName(host, name), state: "offline", answers: false }))
    })
  const hosts = (yield* members).filter(({ name }) => onlyHost === undefined || isSameName(name, onlyHost))
  const phones = yield* Effect.forEach(hosts, phonesOf, { concurrency: "unbounded" })
  return phones.flat().toSorted((a, b) => (a.name < b.name ? -1 : 1))
})

const NAMES_SHOWN = 50

export const namesOf = (phones: ReadonlyArray<FleetPhone>): string =>
  phones.length === 0
    ? "none"
    : `${phones
        .slice(0, NAMES_SHOWN)
        .map(({ name }) => name)
        .join(", ")}${phones.length > NAMES_SHOWN ? ` and ${phones.length - NAMES_SHOWN} more` : ""}`

/** The whole name of the phone that HOST/PHONE means, or a bare name that only one host has. */
export const findPhone = Effect.fnUntraced(function* (given: string) {
  const { host } = partsOf(given)
  const spelt = ({ name }: FleetPhone): string => (host === "" ? partsOf(name).phone : name)
  const all = yield* callRoll({ probe: false }, host || undefined)
  const alike = all.filter((phone) => isSameName(spelt(phone), given))
  const exact = alike.filter((phone) => spelt(phone) === given)
  const [found, ...others] = exact.length > 0 ? exact : alike
  if (found !== undefined && others.length === 0) return found.name
  const quoted = JSON.stringify(given)
  return yield* new InvalidArgument(
    found === undefined
      ? `The fleet has no phone called ${quoted}. Its phones are: ${namesOf(host === "" ? all : yield* callRoll({ probe: false }))}.`
      : `Several phones are called ${quoted}. Name one of these: ${namesOf(alike)}.`
  )
})
