// The card that asks the owner about one held touch.
import type { Card } from "../protocol.ts"
import { act, type Reply } from "./act.ts"
import { make, onPress, REACTION_MILLIS, setEnabled } from "./dom.ts"
import { showNews } from "./notice.ts"
import { boxStyle, drawJpeg } from "./picture.ts"
import { linked } from "./server.ts"

const NEWS = { approve: "", decline: "Refused.", withdraw: "Approval withdrawn." }

/** It is disabled at first, so that a click meant for what was there before cannot answer. */
const answerButton = (words: string, action: keyof typeof NEWS, { id }: Card): HTMLElement => {
  const button = make("button", action === "approve" ? "primary" : "", words)
  onPress(button, async () => (await act({ action, hold: id })) && showNews(NEWS[action]))
  setEnabled(button, action === "decline")
  setTimeout(() => setEnabled(button, true), REACTION_MILLIS)
  return button
}

const LONGEST_SIDE = { upright: 190, sideways: 130 }

/** The screen when the touch was held, with the control marked. Its room is kept from the start, so that no button moves. */
const moment = ({ id }: Card, { box, viewport }: NonNullable<Card["place"]>): HTMLElement => {
  const [canvas, mark] = [document.createElement("canvas"), make("div", "")]
  const figure = Object.assign(make("div", "moment", canvas, mark), {
    role: "img",
    ariaLabel: "The screen, with the control marked"
  })
  const scale = Math.min(LONGEST_SIDE.upright / viewport.height, LONGEST_SIDE.sideways / viewport.width)
  Object.assign(figure.style, { width: `${viewport.width * scale}px`, height: `${viewport.height * scale}px` })
  Object.assign(mark.style, boxStyle(box, viewport))
  const draw = async (): Promise<void> => {
    const { picture } = (await (await linked).call("pua_screen_action", { action: "hold_picture", hold: id })) as Reply
    if (picture) await drawJpeg(canvas, picture, { resizeWidth: Math.round(viewport.width * scale * 2), resizeQuality: "high" })
    else figure.style.visibility = "hidden"
  }
  draw().catch(() => (figure.style.visibility = "hidden"))
  return figure
}

const about = ({ label, app, app_name = app, title = "", approved, amounts = [], payee = [], details }: Card): HTMLElement => {
  const named = Object.assign(make("bdi", "", app_name), { title: app })
  const control = details
    ? [`${label.replace(/^./, (first) => first.toUpperCase())} `, named]
    : ["“", make("bdi", "", label), "” in ", named]
  const page = title === "" || title === app_name ? [] : [" on “", make("bdi", "", title), "”"]
  const facts = (details ?? [...payee, ...amounts]).map((line) => make("li", "", make("bdi", "", line)))
  return make(
    "div",
    "about",
    approved ? make("h2", "", "Allowed once: ", ...control) : make("h2", "", details ? "" : "Touch ", ...control, "?"),
    ...(facts.length === 0 ? [] : [make("ul", "", ...facts)]),
    approved
      ? make("p", "", "Tell the agent to go on. This lapses in two minutes, or if the page changes or you use the phone.")
      : make("p", "", `The agent wants to ${details ? "do" : "press"} this`, ...page, ". It may not be undone.")
  )
}

/** Given the command that answers at a terminal, the card offers that in place of buttons. */
export const cardFor = (card: Card, command: string | undefined): HTMLElement => {
  const buttons = card.approved
    ? [answerButton("Withdraw", "withdraw", card)]
    : [answerButton("Refuse", "decline", card), answerButton("Allow once", "approve", card)]
  return make(
    "div",
    card.approved ? "hold approved" : "hold",
    about(card),
    ...(card.place === undefined ? [] : [moment(card, card.place)]),
    command === undefined
      ? make("div", "buttons", ...buttons)
      : make("p", "", "To answer, run ", make("code", "", command), " in a terminal.")
  )
}
