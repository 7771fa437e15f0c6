// A saved flow may be a person's work, so no version of it is lost, and none is changed by numbers that belong to another.
import * as Effect from "effect/Effect"
import { createHash } from "node:crypto"
import { Conversation, type RecordedStep, type SeenFlow } from "../../phone/conversation.ts"
import { anywhere } from "../../store/disk.ts"

/** Writes a flow, and gives the path of a copy of the different one that it replaces. No earlier copy is replaced. */
export const replaceFlow = Effect.fnUntraced(function* (path: string, text: string) {
  const old = yield* anywhere.readBytes(path)
  if (old?.equals(Buffer.from(text))) return undefined
  let nth = 1
  while ((yield* anywhere.stat(`${path}.${nth}.bak`)) !== undefined) nth++
  if (old !== undefined) yield* anywhere.writeBytes(`${path}.${nth}.bak`, old)
  yield* anywhere.writeBytes(path, text)
  return old && `${path}.${nth}.bak`
})

const FLOWS_REMEMBERED = 20

export const digestOf = (text: string): string => createHash("sha256").update(text).digest("hex")

export const lastSeen = (path: string): Effect.Effect<SeenFlow | undefined, never, Conversation> =>
  Effect.map(Conversation.recording, ({ seen }) => seen?.find((each) => each.path === path))

/** Notes the text whose steps the client is shown. `steps` are those that it was made of, if it has just been recorded. */
export const noteSeen = Effect.fnUntraced(function* (path: string, text: string, steps?: ReadonlyArray<RecordedStep>) {
  const [digest, before] = [digestOf(text), yield* lastSeen(path)]
  const now: SeenFlow = { path, digest, steps: steps ?? (before?.digest === digest ? before.steps : undefined) }
  yield* Conversation.record(({ seen = [], ...recording }) => ({
    ...recording,
    seen: [...seen.filter((each) => each.path !== path), now].slice(-FLOWS_REMEMBERED)
  }))
})
