import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Ref from "effect/Ref"
import { noteProgress } from "../../core/call.ts"
import { phoneTime, restUntil } from "../../core/pace.ts"
import { Settings } from "../../core/settings.ts"
import { TextReader } from "../../ocr/text-reader.ts"
import { isSparse } from "../../screen/picture/sparse.ts"
import { Store } from "../../store/store.ts"
import { readJournal } from "../../wda/journal.ts"
import { Wda } from "../../wda/wda.ts"
import { settledPicture } from "./capture.ts"
import { askWhatIsInFront } from "./front.ts"
import { scrolledAway } from "./history.ts"
import { isAskedFor } from "./last-screen.ts"
import { readWithoutTree, textsAround } from "./ocr.ts"
import { type Known, known, ReaderState, remember } from "./reader-state.ts"
import { ScreenReader } from "./reader.ts"
import { readSettled } from "./settle.ts"
import { knownDepth, readScreen } from "./source.ts"
import { readViewport, viewportOfPicture, viewportWhere } from "./viewport.ts"

const readTreeNow = Effect.gen(function* () {
  const screen = yield* askWhatIsInFront(yield* readScreen())
  // A touch must not be judged on this read if the picture has more to say.
  if (isSparse(screen) || (yield* isAskedFor(screen))) yield* noteProgress(() => ({ lastRead: undefined }))
  return screen
})

export const makeScreenReader = Effect.gen(function* () {
  const below = Context.add(yield* Effect.context<Settings | Store | TextReader | Wda>(), ReaderState, yield* Ref.make<Known>({}))
  const services = Context.pick(Settings, Store, TextReader, Wda, ReaderState)(below)
  const own = <A, E, R>(work: Effect.Effect<A, E, R>) => Effect.provide(work, services)
  const recall = <A>(part: (all: Known) => A) => own(Effect.map(known, part))
  return ScreenReader.of({
    settled: (options) => own(readSettled(options)),
    now: own(readTreeNow),
    picture: own(settledPicture),
    withoutTree: (app, viewport) => own(readWithoutTree(app, viewport)),
    textsAround: (screen, place) => own(textsAround(screen, place)),
    last: recall(({ last }) => last?.screen),
    remembered: (ownWrites = 0) =>
      own(
        Effect.zipWith(known, readJournal, ({ last }, { writes, unsettled }) =>
          last?.writes === writes - ownWrites && (ownWrites > 0 || !unsettled) ? last.screen : undefined
        )
      ),
    scrolledAway: (screen, selector) => own(scrolledAway(screen, selector)),
    untilQuiet: own(Effect.flatMap(known, ({ quietAt = 0 }) => restUntil(quietAt))),
    stillSince: own(Effect.zipWith(known, phoneTime, ({ stillSince }, now) => stillSince ?? now)),
    viewport: (suits) => own(viewportWhere(suits)),
    freshViewport: own(readViewport),
    viewportOf: (picture, spareQueue) => own(viewportOfPicture(picture, spareQueue)),
    knownViewport: recall(({ viewport }) => viewport?.size),
    forgetViewport: own(remember({ viewport: undefined })),
    depth: own(knownDepth),
    noteDeep: own(remember({ deep: true })),
    forget: own(Effect.flatMap(ReaderState, Ref.set<Known>({})))
  })
})
