import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest"
import { seeded, SOAK } from "../support/property.ts"
import { BUILDS, showList, type Trouble, TROUBLES } from "./list-model.ts"
import { type Caller, dice, openPhone, openStage } from "./stage.ts"

let rig: Awaited<ReturnType<typeof openPhone>>
beforeAll(async () => {
  rig = await openPhone({ width: 375, height: 667 })
  // The picture that comes with a result is tested elsewhere, and takes most of the time.
  rig.phone.fault("GET /screenshot", "error", { times: Infinity })
})
afterAll(() => rig.close())

const builds = Object.keys(BUILDS)

const said = ({ texts, section = "" }: { texts: ReadonlyArray<string>; section?: string | undefined }) =>
  [section.startsWith("Week") ? section : "", ...texts.toSorted()].join("|")

const trial = async (call: Caller, trouble: Trouble, build: string, seed: number) => {
  const { entries, stop, about } = showList(rig.phone, rig.device, dice(seed), build, trouble)
  const result = await call("pua_collect_list", { from_top: true, max_pages: 200 }).finally(stop)
  const { complete, limitations = [result.error?.message], rows = [] } = result
  const [reason, got, truth] = [TROUBLES[trouble], rows.map(said), entries.map(said)]
  const wrongAt = [...truth, undefined].findIndex((row, at) => row !== got[at])
  const faults = [
    complete && wrongAt >= 0 && `is called complete, but has ${got[wrongAt]} for ${truth[wrongAt]}`,
    reason === undefined && !complete && `is not complete: ${limitations}`,
    reason !== undefined && !(limitations.length === 1 && reason.test(limitations[0])) && `gives the reasons [${limitations}]`,
    rig.phone.touches.some(({ kind }) => kind !== "drag") && "was tapped"
  ]
  return faults.filter(Boolean).map((fault) => `seed ${seed}, ${JSON.stringify(about)} ${fault}`)
}

const troubles = Object.keys(TROUBLES) as Array<Trouble>

it.each(troubles)("a list that %s is exported whole, or with the reason why not", { timeout: 60_000 * SOAK }, async (trouble) => {
  const { seed, numRuns } = seeded(2)
  const nth = troubles.indexOf(trouble)
  const stage = openStage(rig.phone)
  onTestFinished(stage.close)
  const [call, faults] = [stage.library(), new Array<string>()]
  for (let run = 0; run < numRuns; run++)
    faults.push(...(await trial(call, trouble, builds[(2 * nth + run) % builds.length]!, seed + nth * 1e6 + run)))
  expect(faults, faults.join("\n")).toEqual([])
})
