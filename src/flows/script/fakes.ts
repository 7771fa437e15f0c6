// Made-up values, by the names that Maestro's `faker` (Datafaker) gives them.
import type { Faker } from "@faker-js/faker"
import * as Effect from "effect/Effect"
import { messageOf } from "../../core/failure.ts"

type Maker = (faker: Faker, ...args: ReadonlyArray<number>) => unknown

const digits: Maker = ({ string }, length = 1) => string.numeric({ length, allowLeadingZeros: false })
/** Always at a domain that is kept for examples, so that no test mails a stranger. */
const email: Maker = ({ internet }) => internet.exampleEmail().toLowerCase()

const MAKERS: Readonly<Record<string, Maker>> = {
  "name.name": ({ person }) => `${person.firstName()} ${person.lastName()}`,
  "name.fullName": ({ person }) => `${person.firstName()} ${person.lastName()}`,
  "name.firstName": ({ person }) => person.firstName(),
  "name.lastName": ({ person }) => person.lastName(),
  "name.username": ({ internet }) => internet.username(),
  "internet.username": ({ internet }) => internet.username(),
  "internet.emailAddress": email,
  "internet.safeEmailAddress": email,
  "internet.password": ({ internet }) => internet.password(),
  "internet.url": ({ internet }) => internet.url(),
  "internet.uuid": ({ string }) => string.uuid(),
  "address.city": ({ location }) => location.city(),
  "address.cityName": ({ location }) => location.city(),
  "address.country": ({ location }) => location.country(),
  "address.state": ({ location }) => location.state(),
  "address.streetAddress": ({ location }) => location.streetAddress(),
  "address.zipCode": ({ location }) => location.zipCode(),
  "country.name": ({ location }) => location.country(),
  "color.name": ({ color }) => color.human(),
  "company.name": ({ company }) => company.name(),
  "phoneNumber.phoneNumber": ({ phone }) => phone.number({ style: "national" }),
  "phoneNumber.cellPhone": ({ phone }) => phone.number({ style: "national" }),
  "number.digit": digits,
  "number.digits": digits,
  "number.randomDigit": ({ number }) => number.int(9),
  "number.numberBetween": ({ number }, min = 0, end = min + 1) => number.int({ min, max: Math.max(min, end - 1) }),
  "lorem.word": ({ lorem }) => lorem.word(),
  "lorem.sentence": ({ lorem }, words) => lorem.sentence(words),
  "lorem.paragraph": ({ lorem }) => lorem.paragraph(),
  "text.text": ({ string }, length = 8) => string.alpha({ length, casing: "lower" })
}

/** These run outside the sandbox, so a length has to be bounded here. */
const MAX_LENGTH = 10_000

/** A value such as `name.firstName`. The library is loaded at first use. */
export const fake = (name: string, args: ReadonlyArray<unknown> = []): Effect.Effect<unknown, string> => {
  const make = Object.hasOwn(MAKERS, name) ? MAKERS[name] : undefined
  if (make === undefined) return Effect.fail(`faker has no ${name}. It has: ${Object.keys(MAKERS).join(", ")}.`)
  const numbers = args.map((each) => Math.min(Number(each), name === "number.numberBetween" ? Infinity : MAX_LENGTH))
  return Effect.tryPromise({
    try: async () => make((await import("@faker-js/faker/locale/en")).faker, ...numbers),
    catch: messageOf
  })
}
