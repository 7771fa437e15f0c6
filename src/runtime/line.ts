// All that MCP needs of one conversation. It holds no service, so the phone may be on another machine.
import * as Effect from "effect/Effect"
import { basename, join, normalize, sep } from "node:path"
import { toWire, type WireError } from "../core/failure.ts"
import { loggedOr } from "../core/log.ts"
import { OnTold, type Told } from "../steps/lost-reply.ts"
import { anywhere } from "../store/disk.ts"
import { PATHS } from "../store/files.ts"
import { IPhone, type IPhoneService } from "../tools/iphone.ts"
import { reply } from "./reply.ts"

export interface Reply {
  /** The tool's whole result, or `{error}`. */
  readonly result: object
  readonly error: WireError | undefined
  /** False makes the command line exit with 1. */
  readonly ok: boolean
  readonly picture: { readonly path: string; readonly mimeType: string; readonly bytes: Buffer } | undefined
  /** The paths of the exports that the result names, a flow's screenshots among them, on the phone's computer. */
  readonly exports: ReadonlyArray<string>
  /** The call may have changed the phone. */
  readonly wrote: boolean
  /** To be run if this reply did not reach the client. What the call did then counts as uncertain for its conversation. */
  readonly lost: Effect.Effect<void>
}

export interface Line {
  readonly call: (name: string, input: unknown) => Effect.Effect<Reply>
  /** The bytes of an export that one of this line's replies has named. */
  readonly readExport: (path: string) => Effect.Effect<Buffer | undefined>
  /** Ends the conversation's reservation. */
  readonly leave: Effect.Effect<void>
}

const pathsIn = (value: unknown): ReadonlyArray<string> =>
  typeof value === "object" && value !== null
    ? Object.entries(value).flatMap(([key, inner]) =>
        key === "path" && typeof inner === "string" ? [inner] : key === "rows" || key === "observation" ? [] : pathsIn(inner)
      )
    : []

const read = (path: string): Effect.Effect<Buffer | undefined> =>
  loggedOr(`read ${basename(path)}`, undefined)(anywhere.readBytes(path, true))

/** The line to a phone of this computer. */
export const lineTo = (phone: IPhoneService): Line => {
  const named = new Set<string>()
  return {
    call: Effect.fnUntraced(function* (name, input) {
      const told: Array<Told> = []
      const lost = Effect.suspend(() => Effect.forEach(told.toReversed(), ({ takeBack }) => takeBack, { discard: true }))
      const {
        result,
        error,
        picture,
        ok = true
      } = yield* reply(name, input).pipe(
        Effect.provideService(IPhone, phone),
        Effect.provideService(OnTold, (turn) => void told.push(turn)),
        Effect.onInterrupt(() => lost)
      )
      const bytes = picture && (yield* read(picture.path))
      const folder = join(phone.config.stateDir, PATHS.exports, sep)
      const exports = [...new Set(pathsIn(result))].filter((path) => normalize(path).startsWith(folder))
      for (const path of exports) named.add(path)
      return {
        result,
        error: error && toWire(error),
        ok: ok && error === undefined,
        picture: picture && bytes && { path: picture.path, mimeType: picture.mimeType, bytes },
        exports,
        wrote: told.some(({ wrote }) => wrote),
        lost
      }
    }),
    readExport: (path) => (named.has(path) ? read(path) : Effect.succeed(undefined)),
    leave: phone.leave
  }
}
