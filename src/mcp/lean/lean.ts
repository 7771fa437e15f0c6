// Turns a whole result into what a model needs of it. It is pure, so the call may have run on any machine.
import * as Predicate from "effect/Predicate"
import * as Struct from "effect/Struct"
import type { RowData } from "../../core/shapes.ts"
import * as Fields from "./fields.ts"
import { argumentsIn, type Json, listIn, objectIn, without } from "./fields.ts"
import { asksForPicture, hasOutline, needsPicture } from "./pictures.ts"
import { linesOf } from "./rows.ts"

/** What a conversation was last told, which is not said again while it holds. */
export interface LastTold {
  readonly app?: unknown
  readonly width?: unknown
  readonly height?: unknown
  /** Its last observation, if that was a whole outline. */
  readonly outline?: unknown
}

export interface Lean {
  readonly result: Json
  /** Whether the call's picture, if it has one, goes with the result. */
  readonly withPicture: boolean
  readonly told: LastTold
}

/** Advice to look at what the result already shows would waste a call. */
const leanRecovery = (recovery: Json, showsScreen: boolean): Json => {
  const { next_tool, next_arguments, ...rest } = recovery
  const { mode, button } = objectIn(next_arguments)
  const onlyLooks = next_tool === "pua_observe" ? mode !== "screenshot" : next_tool === "pua_alert" && button === undefined
  return without(Fields.IN_RECOVERY, showsScreen && onlyLooks ? rest : recovery)
}

const mapFields = (whole: Json, changes: Readonly<Record<string, (value: unknown) => unknown>>): Json =>
  Object.fromEntries(
    Object.entries(whole).map(([name, value]) => [name, Object.hasOwn(changes, name) ? changes[name]?.(value) : value])
  )

const each =
  (change: (item: Json, at: number) => unknown) =>
  (items: unknown): unknown =>
    Array.isArray(items) ? items.map((item, at) => change(objectIn(item), at)) : items

const leanTarget = (target: unknown): Json => without(Fields.IN_TARGET, objectIn(target))

const asLines = (rows: unknown): unknown => linesOf(listIn(rows) as ReadonlyArray<RowData>)

const leanOutput = (output: unknown): Json =>
  mapFields(without({ limitations: Fields.isEmpty, last_rows: Fields.isEmpty }, objectIn(output)), {
    rows: asLines,
    first_rows: asLines,
    last_rows: asLines
  })

/** `whole` is plain JSON. `pua_ready` begins a job, so it says everything afresh. */
export const leanResult = (tool: string, input: unknown, whole: Json, before: LastTold): Lean => {
  let told: LastTold = tool === "pua_ready" ? {} : before
  const error = objectIn(whole.error)
  const last = objectIn(error.observation ?? whole.observation)
  const withPicture = argumentsIn(input).some(asksForPicture) || needsPicture(tool, whole, error, last)

  const leanObservation = (value: unknown): Json => {
    const { app, viewport, image, ...read } = objectIn(value)
    // An export that ends where it began has nothing new to show.
    const { outline, ...others } = read
    const rest =
      tool === "pua_collect_list" && outline !== undefined && outline === told.outline ? { diff: "unchanged", ...others } : read
    const { width, height } = objectIn(viewport)
    const news = {
      ...(app !== told.app && { app }),
      ...((width !== told.width || height !== told.height) && { viewport: { width, height } })
    }
    told = { app, width, height, outline }
    const shown = withPicture && Predicate.isRecord(image) && { image: without(Fields.IN_IMAGE, image) }
    return without(Fields.IN_OBSERVATION, { ...news, ...rest, ...shown })
  }

  const recovery = (value: unknown): Json => leanRecovery(objectIn(value), hasOutline(last) || error.alert !== undefined)

  const leanError = (value: unknown): Json =>
    mapFields(without(Fields.IN_ERROR, objectIn(value)), {
      observation: leanObservation,
      recovery,
      candidates: each(leanTarget),
      collected: leanOutput
    })

  const steps = listIn(objectIn(input).steps)
  const leanCall = (name: string, result: Json): Json =>
    name === "pua_observe" && result.error === undefined
      ? leanObservation(result)
      : mapFields(
          without({ ...Fields.IN_ANY, ...Fields.IN_TOOL[name] }, name === "pua_collect_list" ? leanOutput(result) : result),
          {
            observation: leanObservation,
            error: leanError,
            recovery,
            ...(name === "pua_batch" && { results: each((step, at) => leanCall(`pua_${String(objectIn(steps[at]).op)}`, step)) }),
            ...(name === "pua_flow" && { outputs: each(leanOutput) }),
            ...(name === "pua_apps" && { candidates: each((app) => without(Fields.IN_APP, app)) }),
            ...(name === "pua_scroll_find" && { target: (target) => Struct.omit(leanTarget(target), "index") })
          }
        )

  const result = leanCall(tool, whole)
  return { result, withPicture, told }
}
