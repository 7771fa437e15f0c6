import { expect, it } from "vitest"
import { CATALOGUE } from "../../src/runtime/catalogue.ts"
import { testFaults } from "./matrix.ts"
import { SCENARIOS, WITHOUT_SCENARIO } from "./scenarios.ts"
import { STRUCK_ROUTES } from "./stage.ts"

const matrix = testFaults(["a refused connection", "a reset before", "a reset after", "a hang", "a late answer", "a cut body"])

it("has a scenario for every tool and every route", () => {
  const tools = [...Object.values(SCENARIOS).map(({ tool }) => tool), ...WITHOUT_SCENARIO]
  expect(new Set(tools)).toEqual(new Set(CATALOGUE.map(({ name }) => name)))
  expect(new Set(matrix().points.map(({ route }) => route))).toEqual(new Set(STRUCK_ROUTES))
})
