import { right } from "../../src/screen/geometry.ts"
import {
  box,
  button,
  cell,
  field,
  group,
  type Page,
  type Row,
  text,
  toggle,
  type Ui,
  type View
} from "../../src/virtual/builders.ts"
import type { Device } from "../../src/virtual/device/device.ts"
import type { dice, Phone } from "./stage.ts"

export type Dice = ReturnType<typeof dice>

export interface Item {
  /** Never shown. It is in the key of everything that a finger can land on in the row. */
  readonly id: string
  title: string
  detail: string | undefined
}

/** What each row holds beside its texts, and its label. */
export const CONTROLS = { Button: "Open", Switch: "Active", Slider: "Level", TextField: "Note" }
export type Control = keyof typeof CONTROLS

export const ROW_HEIGHT = 60
const TITLES = ["Soap", "Fuel", "Books", "Lunch", "Taxi", "Gift", "Water", "Phone", "Paint", "Seeds", "Tools", "Bread"]
const DETAILS = [undefined, "Monday", "Friday"]

/** A list page whose truth the test knows, and the ways in which it can change behind a caller's back. */
export const makeModel = (phone: Phone, device: Device, { below, pick }: Dice, control: Control) => {
  let serial = 0
  const newItem = (like?: Item): Item => ({
    id: `item${++serial}`,
    title: like?.title ?? (below(3) === 0 ? pick(TITLES) : `${pick(TITLES)} ${serial}`),
    detail: like === undefined ? pick(DETAILS) : like.detail
  })
  const style = { reuse: below(2) === 0, labelled: below(2) === 0, inset: below(4) === 0 }
  const model = { items: new Array<Item>(), title: "Expenses", over: new Array<View>() }
  for (let count = pick([3, 5, 8, 24]); count > 0; count--) {
    // Equal rows come both in runs and far apart.
    model.items.push(newItem(serial > 0 && below(4) === 0 ? pick([model.items.at(-1), pick(model.items)]) : undefined))
  }

  const controlIn = ({ id }: Item, rect: View["rect"], ui: Ui): View => {
    const [key, label, place] = [`${id} control`, CONTROLS[control], box(right(rect) - 76, rect.y + 14, 60, 32)]
    if (control === "Switch") return toggle(key, place, ui, label)
    if (control === "TextField") return field({ key, label, initial: "old" }, place, ui)
    const value = `${(ui.state.sliders[key] ?? 0.5) * 100}%`
    return control === "Slider"
      ? group("Slider", place, [], { key, label, value, slider: key })
      : { ...button(label, place), key }
  }
  const rowOf = (item: Item): Row => ({
    height: ROW_HEIGHT,
    draw: (rect, ui) => {
      const texts = [item.title, item.detail].flatMap((each, line) =>
        each ? text(each, box(rect.x + 16, rect.y + 8 + line * 24, 130, 20)) : []
      )
      return cell(rect, [...texts, controlIn(item, rect, ui)], {
        key: `${item.id} row`,
        label: style.labelled ? item.title : undefined
      })
    }
  })
  const page = (): Page => ({
    title: model.title,
    reuse: style.reuse,
    rows: () => model.items.map(rowOf),
    nodes: () => model.over
  })

  const somewhere = () => below(model.items.length + 1)
  const remove = (item: Item) => model.items.splice(model.items.indexOf(item), 1)
  const scrollBy = (points: number) => void (device.visit.offset = Math.max(0, device.visit.offset + points))
  const lookAlike = (show: () => void) => {
    const { offset } = device.visit
    model.items = model.items.map(newItem)
    show()
    device.visit.offset = offset
  }
  const alert = (kind: object) => () => phone.showAlert({ title: "Notice", buttons: ["Later", "Fine"], ...kind })

  /** A view of the app's own that leaves the list in the tree, with a button wherever a row's control is. */
  const over = (top: number, traits: Partial<View>) => () => {
    const { width, height } = device.frame
    const buttons = Array.from({ length: Math.floor((height - top) / 130) }, (_, at) => ({
      ...button(`Choice ${at}`, box(16, top + 60 + at * 130, width - 32, 50)),
      key: "choice",
      ...(traits.visible === false && traits)
    }))
    model.over = [group("Other", box(0, top, width, height - top), buttons, traits)]
  }

  /** Each is given the item that the caller is after, so that it can strike where it hurts. */
  const changes: Record<string, (aim: Item) => unknown> = {
    insert: () => model.items.splice(somewhere(), 0, newItem()),
    "insert in its place": (aim) => model.items.splice(model.items.indexOf(aim), 0, newItem()),
    "insert an equal row in its place": (aim) => model.items.splice(model.items.indexOf(aim), 0, newItem(aim)),
    "insert an equal row": (aim) => model.items.splice(somewhere(), 0, newItem(aim)),
    "insert a row with fewer texts": (aim) =>
      model.items.splice(model.items.indexOf(aim), 0, { ...newItem(aim), detail: undefined }),
    "replace by a row with other details": (aim) =>
      model.items.splice(model.items.indexOf(aim), 1, {
        ...newItem(aim),
        detail: pick(DETAILS.filter((each) => each !== aim.detail))
      }),
    "remove another": () => remove(pick(model.items)),
    "remove it": remove,
    move: () => model.items.splice(below(model.items.length), 0, ...remove(pick(model.items))),
    reverse: () => (model.items = model.items.toReversed()),
    "relabel it": (aim) => (aim.title = `Renamed ${++serial}`),
    "relabel another like it": (aim) => Object.assign(pick(model.items), { title: aim.title, detail: aim.detail }),
    "scroll by rows": () => scrollBy(ROW_HEIGHT * pick([-1, 1, 2, 9, 14])),
    "scroll to an equal row": (aim) => {
      const double = model.items.findLast((item) => item.title === aim.title && item.detail === aim.detail)
      scrollBy(ROW_HEIGHT * (model.items.indexOf(double!) - model.items.indexOf(aim)))
    },
    "scroll a little": () => scrollBy(below(50) - 25),
    alert: alert({}),
    sheet: alert({ sheet: true }),
    "a page over it": over(0, { solid: true }),
    "a sheet of the app's own": over(330, { solid: true }),
    "a page that is hidden": over(0, { visible: false }),
    "system alert": alert({ system: true }),
    "system alert outside the source": alert({ system: true, inSource: false }),
    keyboard: () => device.setFocus({ key: "elsewhere" }),
    rotate: () => phone.rotate("LANDSCAPE"),
    "another page": () => lookAlike(() => ((model.title = "Archive"), device.push(page()))),
    "a page with no bar": () =>
      lookAlike(() =>
        device.push({
          ...page(),
          bare: true,
          rows: () => [{ height: 44, draw: (rect) => group("Other", rect, []) }, ...model.items.map(rowOf)]
        })
      ),
    "another app": () => lookAlike(() => device["enter"]({ ...device.app, bundleId: "com.example.other", root: page() }, []))
  }

  device.alerts.length = 0
  Object.assign(phone.state, { orientation: "PORTRAIT", switches: {}, sliders: {}, fields: {} })
  phone.state.window = style.inset ? { origin: { x: 130, y: 60 }, display: { width: 820, height: 1180 } } : undefined
  phone.show(page())
  return { model, changes, style }
}
