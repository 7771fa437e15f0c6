import * as Schema from "effect/Schema"
import { centre } from "../../screen/geometry.ts"
import { isModal } from "../../screen/tree/node.ts"
import { type Element, Scene, subtree, textsIn } from "../device/scene.ts"
import { bodyOf, type Call, gesture, read, type Route, type Routes, snapshot, write } from "../server/call.ts"
import { Refusal } from "../server/errors.ts"

const Answer = Schema.Struct({ name: Schema.optional(Schema.String) })

/** Finds even an alert that the page source lacks, as WebDriverAgent does by searching SpringBoard first. */
const topAlert = (scene: Scene): Element => {
  const alert = scene.painted.findLast(({ view }) => isModal(view))
  if (alert === undefined)
    throw new Refusal("no such alert", "An attempt was made to operate on a modal dialog when one was not open")
  return alert
}

const findAlert = async (call: Call): Promise<Element> => {
  await call.meter.snapshot(0)
  await call.meter.charge("alertSearch")
  return topAlert((await snapshot(call)).scene)
}

const buttonsOf = (alert: Element): ReadonlyArray<Element> => subtree(alert).filter(({ view }) => view.type === "Button")

/** With no name, accepting takes an alert's last button and a sheet's first, whatever they say. */
const answer = (accepts: boolean): Route =>
  write("both", async (call) => {
    const { name } = bodyOf(call, Answer)
    const choose = (alert: Element): Element => {
      const buttons = buttonsOf(alert)
      const fallback = buttons.at(accepts === (alert.view.type === "Alert") ? -1 : 0)
      const button = name === undefined ? fallback : buttons.find(({ view }) => view.label === name)
      if (button === undefined) throw new Refusal("invalid element state", `Failed to find button with label '${name}' for alert`)
      return button
    }
    choose(await findAlert(call))
    await call.meter.charge("elementSnapshot")
    await gesture(call, () => ({ kind: "tap", ...centre(choose(topAlert(new Scene(call.device))).rect) }))
  })

export const alertRoutes: Routes = {
  "GET /alert/text": read("both", async (call) => textsIn(await findAlert(call)).join("\n")),
  "GET /wda/alert/buttons": read("session", async (call) => buttonsOf(await findAlert(call)).map(({ view }) => view.label)),
  "POST /alert/accept": answer(true),
  "POST /alert/dismiss": answer(false)
}
