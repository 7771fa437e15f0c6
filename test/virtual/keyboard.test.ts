import { expect, it } from "vitest"
import { start } from "./driver.ts"

it("types capitals, digits and marks by its keys, and shows letters again for the next field", async () => {
  const { phone, tap, labels } = await start({ app: "com.example.signin", transitionMs: 0 })
  for (const label of ["Email", "shift", "A", "b", "@", "numbers", "7", "shift", "+", "letters", ".", "numbers"]) await tap(label)
  expect(phone.state.fields.email).toBe("Ab@7+.")
  await tap("Password")
  expect(await labels()).toContain("q")
  expect(await labels()).not.toContain("@")
})
