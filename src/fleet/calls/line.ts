// A conversation's line to a fleet. It knows which phone its calls go to, and what it has not heard the end of.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Random from "effect/Random"
import * as Struct from "effect/Struct"
import { hostname } from "node:os"
import { CallerName } from "../../core/call.ts"
import { InvalidArgument, type ToolError } from "../../core/errors.ts"
import { logged, loggedOr } from "../../core/log.ts"
import { toolNamed } from "../../runtime/catalogue.ts"
import { noneChosen } from "../../runtime/client.ts"
import { noneFree } from "../../runtime/desk.ts"
import type { Line, Reply } from "../../runtime/line.ts"
import { anywhere } from "../../store/disk.ts"
import type { Standing } from "../../store/files.ts"
import { makeQueue } from "../../store/lock.ts"
import type { Store } from "../../store/store.ts"
import { notOwn, phones as phonesTool } from "../../tools/setup/phones.ts"
import { callRoll, findPhone, type FleetPhone, partsOf } from "../roll.ts"
import { Broker, unreachable } from "../wire/broker.ts"
import type { Memory } from "./memory.ts"
import { failedReply, ownReply, send } from "./send.ts"

/** `device` keeps the line to one phone, as `--device` does. */
export const lineToFleet = Effect.fnUntraced(function* (memory: Memory, device: string | undefined) {
  const services = yield* Effect.context<Broker | Store>()
  const { conversation, holder } = memory
  const pinned = device === undefined ? undefined : yield* findPhone(device)
  const [inOrder, named] = [makeQueue(), new Set<string>()]

  const stand = (phone: string, standing: Standing) =>
    memory.change((before) => ({ ...before, standings: { ...before.standings, [phone]: standing } }))

  const noteMissed = (phone: string): Effect.Effect<void> =>
    logged("note a lost reply")(
      Effect.flatMap(memory.recall, ({ standings }) => stand(phone, { ...standings?.[phone], missed: true }))
    )

  const callOn = Effect.fnUntraced(function* (phone: string, tool: string, input: unknown, usesPhone: boolean) {
    const { standings, chosen, state } = yield* memory.recall
    const before = standings?.[phone] ?? {}
    const caller = `${holder === undefined ? "commands at a shell" : yield* CallerName} on ${hostname()}`
    const order = { tool, input, caller, conversation, holder, reserved: chosen === phone && state === "reserved" }
    const unheard = { ...before, doubt: `${tool}, whose reply was lost,`, missed: true }
    // The doubt is on record before the write is allowed, and only the call's own reply lifts it.
    const sending = send(phone, { ...order, standing: usesPhone ? before : undefined }, stand(phone, unheard))
    // The host may think that a reply arrived which got no further than this.
    const { reply, standing } = yield* Effect.onInterrupt(sending, () => (usesPhone ? noteMissed(phone) : Effect.void))
    if (standing !== undefined && JSON.stringify(standing) !== JSON.stringify((yield* memory.recall).standings?.[phone]))
      yield* logged("note where the conversation stands")(stand(phone, standing))
    for (const path of reply.exports) named.add(path)
    const lost = usesPhone
      ? logged("note a lost reply")(stand(phone, reply.wrote ? unheard : { ...before, missed: true }))
      : Effect.void
    return { ...reply, lost } satisfies Reply
  })

  const roll = (probe: boolean) =>
    Effect.map(callRoll({ conversation, probe }, pinned && partsOf(pinned).host), (all) =>
      all.filter(({ name }) => pinned === undefined || name === pinned)
    )

  /** The phone that it has chosen, or else one that a host says is its own, or else the fleet's only one. */
  const phoneAmong = Effect.fnUntraced(function* <E>(all: Effect.Effect<ReadonlyArray<FleetPhone>, E, Broker>) {
    const { chosen, state } = yield* memory.recall
    if (pinned !== undefined || (chosen !== undefined && state !== "released")) return pinned ?? chosen
    const phones = yield* all
    // A fleet can shrink to one phone, which is no reason to move to it.
    const lone = phones.length === 1 && [undefined, phones[0]?.name].includes(chosen) ? phones[0] : undefined
    return (phones.find((phone) => phone.state === "yours") ?? lone)?.name
  })

  const ownPhone = Effect.gen(function* () {
    const phone = yield* phoneAmong(roll(false))
    if (phone === undefined) return yield* noneChosen()
    if (pinned === undefined && (yield* memory.recall).chosen === undefined)
      yield* memory.change((before) => ({ ...before, chosen: phone }))
    return phone
  })

  const letGo = (phone: string) => callOn(phone, phonesTool.name, { action: "release" }, false)

  const take = Effect.fnUntraced(function* (phone: string) {
    const reply = yield* callOn(phone, phonesTool.name, { action: "reserve" }, false)
    if (reply.error !== undefined) return reply
    const { chosen } = yield* memory.recall
    yield* memory.change((before) => ({ ...before, chosen: phone, state: "reserved" }))
    if (chosen !== undefined && chosen !== phone) yield* logged("release the earlier phone")(letGo(chosen))
    return { ...reply, result: { ...reply.result, phone } }
  })

  /** Callers that come together try the free phones in different orders. One that does not answer may yet be started. */
  const takeAny = Effect.gen(function* () {
    const [all, { chosen }] = [yield* roll(true), yield* memory.recall]
    const isOpen = ({ state, answers }: FleetPhone): boolean =>
      state === "yours" || state === "free" || (answers && all.every((other) => other.state === "offline"))
    const rank = ({ name, state }: FleetPhone): number => (state === "yours" ? 0 : name === chosen ? 1 : 2)
    const open = [...(yield* Random.shuffle(all.filter(isOpen)))].toSorted((a, b) => rank(a) - rank(b))
    for (const { name } of open) {
      const reply = yield* Effect.catchTag(take(name), "FleetUnreachable", (error) => Effect.succeed(failedReply(error)))
      if (reply.error === undefined) return reply
    }
    if (!all.some(({ answers }) => answers)) return yield* unreachable(yield* Broker, "No host of the fleet answers.")
    return yield* noneFree(open.length === 0 ? all : yield* roll(true))
  })

  const release = Effect.fnUntraced(function* (name: string | undefined) {
    const phone = yield* phoneAmong(roll(false))
    if (name !== undefined && name !== phone && (yield* findPhone(name)) !== phone) return yield* notOwn()
    const { state } = yield* memory.recall
    // A host that does not answer may still have the reservation, which then lapses by itself.

    const reply = phone === undefined ? undefined : yield* loggedOr("release the phone", undefined)(letGo(phone))
    yield* memory.change((before) => (before.chosen === phone && phone !== undefined ? { ...before, state: "released" } : before))
    const answered = reply !== undefined && "released" in reply.result ? reply.result : undefined
    const released = answered !== undefined && (state === "reserved" || answered.released === true)
    return ownReply({ released, phone: yield* Effect.orElseSucceed(phoneAmong(roll(false)), () => undefined) })
  })

  const choose = Effect.fnUntraced(function* (input: { readonly action?: string; readonly name?: string }) {
    const { action = "list", name } = input
    if (action === "release") return yield* release(name)
    if (action === "reserve" && name === undefined) return yield* takeAny
    if (action === "reserve" && name !== undefined) {
      const phone = yield* findPhone(name)
      return pinned === undefined || phone === pinned
        ? yield* take(phone)
        : yield* new InvalidArgument(`--device keeps this conversation to ${pinned}.`)
    }
    const all = yield* roll(true)
    return ownReply({ phones: all.map(Struct.omit("answers")), phone: yield* phoneAmong(Effect.succeed(all)) })
  })

  const call = (name: string, input: unknown): Effect.Effect<Reply, ToolError, Broker | Store> => {
    const plan = toolNamed(name)?.plan(input)
    if (plan !== undefined && Either.isLeft(plan)) return Effect.fail(plan.left)
    if (name === phonesTool.name) return inOrder(choose(input ?? {}))
    // The preview's polling and a pause must not wait behind a long call.
    const usesPhone = plan?.right.access !== "none"
    const calling = Effect.flatMap(ownPhone, (phone) => callOn(phone, name, input, usesPhone))
    return usesPhone ? inOrder(calling) : calling
  }
  const line: Line = {
    call: (name, input) =>
      Effect.provide(
        Effect.catchAll(
          Effect.suspend(() => call(name, input)),
          (error) => Effect.succeed(failedReply(error))
        ),
        services
      ),
    readExport: (path) =>
      named.has(path) ? loggedOr("read an export", undefined)(anywhere.readBytes(path)) : Effect.succeed(undefined),
    leave: Effect.flatMap(memory.recall, ({ chosen, state }) =>
      chosen === undefined || state !== "reserved"
        ? Effect.void
        : Effect.flatMap(Broker, ({ beatMillis }) =>
            logged("release the phone")(Effect.timeout(Effect.interruptible(letGo(chosen)), beatMillis))
          )
    ).pipe(Effect.provide(services))
  }
  return line
})
