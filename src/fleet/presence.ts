// A host's place in the fleet: it takes its name, greets the others, and answers roll calls.
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as FiberSet from "effect/FiberSet"
import * as Schedule from "effect/Schedule"
import { InvalidConfiguration } from "../core/errors.ts"
import type { ListedPhone } from "../phone/desk.ts"
import { Greeting, GREETINGS, hostSubject, Inquiry, MEMBERS, members } from "./roll.ts"
import { Broker } from "./wire/broker.ts"
import { reading } from "./wire/talk.ts"

const GREETING_MILLIS = 5000

/** A host is forgotten after missing so many greetings. Until then, callers ask it directly and find out for themselves. */
const GREETINGS_MISSED = 12

const [readGreeting, readInquiry] = [reading(Greeting), reading(Inquiry)]

const taken = (name: string, server: string): InvalidConfiguration =>
  new InvalidConfiguration(
    `Another host called "${name}" is connected to ${server}. Give this one its own name with --host-name.`
  )

/** Fails if a host of that name is connected, even one that is frozen. */
export const requireUnusedName = Effect.fnUntraced(function* (name: string) {
  const broker = yield* Broker
  const ask = (host: string) =>
    Effect.merge(broker.request(hostSubject(host, "phones"), broker.beatMillis, JSON.stringify({ probe: false })))
  // Silence shows a frozen host only if a name that nobody has is not met with silence too.
  const [own, unused] = yield* Effect.all([ask(name), ask(broker.id)], { concurrency: 2 })
  if (own !== "nobody" && own !== unused) return yield* taken(name, broker.server)
})

/** Makes the host known until the scope closes. It gives an effect that fails if an older host turns out to have the name. */
export const announce = Effect.fnUntraced(function* (
  name: string,
  list: (inquiry: Inquiry) => Effect.Effect<ReadonlyArray<ListedPhone>>
) {
  const [broker, run, startedAt] = [yield* Broker, yield* FiberSet.makeRuntime(), performance.now()]
  const displaced = yield* Deferred.make<never, InvalidConfiguration>()
  const known = new Map<string, { readonly greeting: Greeting; missed: number }>()
  const note = (greeting: Greeting): void => void known.set(greeting.name.toLowerCase(), { greeting, missed: 0 })
  const greet = Effect.gen(function* () {
    const phones = (yield* list({ probe: false })).map((phone) => phone.name)
    const own = { name, peer: broker.id, upMillis: performance.now() - startedAt, phones }
    for (const [key, entry] of known) if (++entry.missed > GREETINGS_MISSED) known.delete(key)
    note(own)
    yield* broker.publish(GREETINGS, JSON.stringify(own))
  })
  yield* broker.listen(hostSubject(name, "phones"), (message) => {
    const inquiry = readInquiry(message)
    if (inquiry !== undefined) run(Effect.map(list(inquiry), (phones) => message.respond(JSON.stringify(phones))))
  })
  yield* broker.listen(GREETINGS, (message) => {
    const other = readGreeting(message)
    if (other === undefined || other.peer === broker.id) return
    if (other.name.toLowerCase() !== name.toLowerCase()) return note(other)
    // Two hosts that start within a moment of each other cannot tell which was first, and go by their ids.
    const lead = other.upMillis - (performance.now() - startedAt)
    if (Math.abs(lead) > GREETING_MILLIS ? lead > 0 : other.peer < broker.id)
      Deferred.unsafeDone(displaced, Exit.fail(taken(name, broker.server)))
  })
  // It greets before it asks, so that of two hosts that start together, each learns of the other in one of the two ways.
  yield* greet
  for (const greeting of yield* Effect.orElseSucceed(Effect.timeout(members, broker.beatMillis), () => []))
    if (!known.has(greeting.name.toLowerCase())) note(greeting)
  yield* broker.listen(MEMBERS, (message) => message.respond(JSON.stringify([...known.values()].map(({ greeting }) => greeting))))
  yield* Effect.forkScoped(Effect.repeat(greet, Schedule.spaced(GREETING_MILLIS)))
  // The answer shows that the broker has all of the above.
  yield* broker.isGone(broker.id)
  return Deferred.await(displaced)
})
