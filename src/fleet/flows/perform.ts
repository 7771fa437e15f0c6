// A host runs one chain of flows on a phone that it has reserved. Whatever they need of the runner's computer, it asks for.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { Redaction } from "../../core/call.ts"
import { StateUnavailable, type ToolError } from "../../core/errors.ts"
import { logged } from "../../core/log.ts"
import { loadFlow } from "../../flows/file/load.ts"
import type { Shelf } from "../../flows/file/shelf.ts"
import { Origin, type OriginService } from "../../flows/origin.ts"
import { maskFor } from "../../flows/run/secrets.ts"
import { type Attempt, type Progress, SILENT, type StepLog, unstarted } from "../../flows/suite/log.ts"
import { globalsFor, jobFor, runChain } from "../../flows/suite/worker.ts"
import { IPhone, type IPhoneService } from "../../tools/iphone.ts"
import { observe } from "../../tools/read/observe.ts"
import { readJournal } from "../../wda/journal.ts"
import { withCopies } from "../copies.ts"
import { fetchParcels } from "../parcels.ts"
import type { Asking } from "../wire/talk.ts"
import * as Ask from "./protocol.ts"

/** A phone, for the length of one chain. */
export interface Bench {
  readonly phone: IPhoneService
  /** HOST/PHONE */
  readonly name: string
  /** It does nothing if this run's build is the one that the phone was given last. */
  readonly install: (path: string) => Effect.Effect<unknown, ToolError>
}

const NOT_SENT = "was not sent to the phone's host, since a fleet takes no expression in the name of a file"

/** Nothing is ever read from the host's own disk in a runner's name, so a file that was not sent lies where none can. */
const shelfOf = (
  { texts, identities, located }: Ask.Assignment["flows"][number],
  copies: ReadonlyMap<string, string>
): Shelf => ({
  readText: (path) => Either.fromNullable(texts.get(path), () => `it ${NOT_SENT}`),
  identityOf: (path) => identities.get(path) ?? path,
  locate: (path) => copies.get(located.get(path) ?? "") ?? `/dev/null/${encodeURIComponent(path)}`,
  whyMissing: (path) => ([...copies.values()].includes(path) ? undefined : NOT_SENT)
})

const orUnavailable = <A>(answer: Effect.Effect<Either.Either<A, string>>): Effect.Effect<A, StateUnavailable> =>
  Effect.mapError(Effect.flatten(answer), (why) => new StateUnavailable(why))

const originOf = ({ ask }: Asking): OriginService => ({
  savePicture: (path, png) => orUnavailable(ask(Ask.SavePicture, { path, png })),
  findPicture: (paths) => orUnavailable(ask(Ask.FindPicture, paths)),
  request: (args) => Effect.flatten(ask(Ask.Request, args))
})

/** A run that was cut short leaves a write in doubt, and nobody stands by a fleet's phone. This is other work, so it looks itself. */
const lookIfInDoubt = Effect.fnUntraced(function* (phone: IPhoneService) {
  const { unconfirmed, unreported } = yield* phone.provide(readJournal)
  if ((unconfirmed ?? unreported) !== undefined) yield* Effect.provideService(observe(), IPhone, phone)
}, logged("look at the phone"))

export const perform = Effect.fnUntraced(function* (asking: Asking, { phone, name, install }: Bench) {
  const { ask } = asking
  const given = yield* ask(Ask.WhichFlows, name)
  const { params, env, build, stopsAtFailure } = given
  const [mask, exposure] = [maskFor(given.secrets), { ...given.exposure }]
  const report = (attempt: Attempt): Effect.Effect<unknown> =>
    Effect.orDie(Schema.encode(Ask.Try)(attempt)).pipe(
      Effect.flatMap((encoded) => withCopies(encoded, phone.config.stateDir)),
      Effect.flatMap((packed) => ask(Ask.Ended, packed))
    )
  const tellOf = (step: StepLog) => ask(Ask.Stepped, { ...step, output: undefined, evidence: undefined })
  const run = Effect.gen(function* () {
    const copies = yield* fetchParcels(asking, given.parcels)
    const flows = yield* Effect.forEach(given.flows, (flow) =>
      loadFlow(flow.path, { params, env, from_step: flow.from, sharedParams: true, shelf: shelfOf(flow, copies) })
    )
    const links = flows.map((flow) => jobFor(flow, mask))
    const logs = links.map(({ log }) => log)
    const progress: Progress = {
      ...SILENT,
      flowBegins: (log) => ask(Ask.Begins, logs.indexOf(log)),
      stepBegins: tellOf,
      stepEnds: tellOf,
      flowEnds: report
    }
    const copy = copies.get(build ?? "")
    const prepared = yield* Effect.cached(Effect.zipRight(lookIfInDoubt(phone), copy === undefined ? Effect.void : install(copy)))
    const [globals, retire] = [yield* globalsFor(phone, given.shard), ask(Ask.Retires, null)]
    return yield* runChain(
      { links, stopsAtFailure },
      { ...given, phone, device: name, progress, exposure, globals, prepared, retire }
    )
  })
  const refuse = (error: ToolError) => Effect.all([ask(Ask.Begins, 0), report(unstarted("", mask(error)))])
  const { moved, isLost } = yield* run.pipe(
    Effect.provideService(Redaction, { mask, savesPictures: false }),
    Effect.provideService(Origin, originOf(asking)),
    Effect.catchAll((error) => Effect.as(refuse(error), { moved: undefined, isLost: false }))
  )
  return { moved, isLost, exposure }
})
