import { expect, it } from "vitest"
import { counted, NOTHING_SENT, senderOf, type Twin } from "../../src/mcp/http/twins.ts"

const twin = (name: string, sent: number, traits: Partial<Twin> = {}) => ({
  name,
  ...Array.from({ length: sent }, (_, id) => id).reduce(counted, NOTHING_SENT),
  knowsConnection: false,
  isConnected: true,
  isActive: false,
  hasReserved: true,
  hasSeveralPhones: true,
  ...traits
})
const sender = (twins: Array<ReturnType<typeof twin>>, id: unknown, isDiscovery = false) => {
  const found = senderOf(twins, id, isDiscovery)
  return typeof found === "string" ? found : found.name
}

it("begins a conversation at each discovery that does not go on from another's count", () => {
  expect([0, "probe", 5].map((id) => sender([twin("a", 5)], id, true))).toEqual(["new", "new", "a"])
})

it("tells twins apart by their counts, and then by their connections", () => {
  expect([2, 20].map((id) => sender([twin("a", 20), twin("b", 2)], id))).toEqual(["b", "a"])
  expect(sender([twin("a", 5, { knowsConnection: true }), twin("b", 5)], 5)).toBe("a")
  const pooled = [twin("a", 5, { knowsConnection: true }), twin("b", 20, { knowsConnection: true })]
  expect(sender([...pooled, twin("ended", 5, { isConnected: false })], 5)).toBe("a")
  expect(sender([twin("a", 5, { knowsConnection: true }), twin("b", 5)], "8f1c")).toBe("a")
  expect(sender([twin("a", 5, { knowsConnection: true }), twin("b", 2)], 2)).toBe("b")
})

it("never gives another's phone to a twin that has closed its idle connection and opens a new one", () => {
  const returning = twin("returning", 5, { isConnected: false })
  const others = [twin("a", 3), twin("a", 5), twin("a", 3, { isActive: true })]
  expect(others.map((other) => sender([other, returning], 5))).toEqual(["returning", "unknown", "unknown"])
})

it("keeps a lone client that overtakes itself or repeats an id", () => {
  expect(sender([twin("a", 5)], 9)).toBe("a")
  expect(sender([twin("a", 5, { knowsConnection: true })], 500)).toBe("a")
  expect(sender([twin("a", 5, { knowsConnection: true })], 1)).toBe("a")
  expect(sender([twin("a", 5, { hasReserved: false, hasSeveralPhones: false })], 500)).toBe("a")
  expect(sender([twin("curl", 5, { isConnected: false })], 3)).toBe("curl")
  for (const ids of [[7], [7, 7], [900, 40], [1_798_000_000_000]])
    expect(sender([twin("a", 0, ids.reduce(counted, NOTHING_SENT))], 7)).toBe("a")
})

it("takes a client that breaks every twin's steady count for one that the server has forgotten", () => {
  expect([1, 500].map((id) => sender([twin("a", 5)], id))).toEqual(["new", "new"])
})

it("refuses to guess where a phone is at stake", () => {
  expect(sender([twin("a", 5), twin("b", 5)], 5)).toBe("unknown")
  expect(sender([twin("a", 6), twin("b", 5, { knowsConnection: true })], 6)).toBe("unknown")
  expect(sender([twin("a", 5, { hasReserved: false }), twin("b", 5, { hasReserved: false })], 5)).toBe("b")
})
