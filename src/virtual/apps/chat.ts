import { right } from "../../screen/geometry.ts"
import { idOf, type Message, type TitledItem } from "../device/state.ts"
import { button, field, FILLED, group, shape, text } from "../ui/nodes.ts"
import { fieldRow, gap, row, switchRow } from "../ui/rows.ts"
import { textHeight, textWidth } from "../ui/text.ts"
import { COLOR } from "../ui/theme.ts"
import { type App, box, type Handler, inset, type Page, type Row, type Ui } from "../ui/view.ts"

const tabs = (selected: string): NonNullable<Page["tabs"]> => [
  { label: "Chats", icon: "bubble", selected: selected === "Chats", onTap: (ui) => ui.replace(chats) },
  { label: "Profile", icon: "person", selected: selected === "Profile", onTap: (ui) => ui.replace(profile) }
]

const bubble = (message: Message, ui: Ui): Row => {
  const width = Math.min(textWidth(message.text, 17), Math.floor(ui.frame.inner * 0.66))
  const height = textHeight(message.text, 17, width) + 16
  return {
    height: height + (message.liked ? 28 : 10),
    draw: (rect) => {
      const place = box(message.mine ? right(rect) - width - 42 : rect.x + 14, rect.y + 8, width + 28, height)
      const parts = [
        shape(place, { fill: message.mine ? COLOR.blue : COLOR.well, radius: 19 }),
        text(message.text, inset(place, 14, 8), { wrap: true, color: message.mine ? COLOR.paper : COLOR.ink }),
        ...(message.liked
          ? [text("Liked", box(place.x + 14, place.y + height + 2, 60, 16), { size: 12, color: COLOR.muted })]
          : [])
      ]
      return group("Cell", rect, parts, {
        key: idOf(message),
        onDoubleTap: () => void (message.liked = !message.liked),
        onLongPress: () =>
          ui.alert({
            title: "Message",
            sheet: true,
            buttons: ["Copy", "Cancel"],
            onAnswer: (answer, { state }) => {
              if (answer === "Copy") state.pasteboard = message.text
            }
          })
      })
    }
  }
}

const composer = (conversation: string): Row => {
  const send: Handler = ({ state }) => {
    if (!state.fields.message) return
    state.messages.push({ conversation, text: state.fields.message, mine: true })
    state.fields.message = ""
  }
  const options = {
    key: "message",
    label: "Message",
    placeholder: "Message",
    returnKey: "send",
    onReturn: send,
    fill: COLOR.well
  }
  return {
    height: 52,
    draw: (rect, ui) => {
      const parts = [
        field(options, box(rect.x + 12, rect.y + 8, rect.width - 98, 36), ui),
        button("Send", box(right(rect) - 78, rect.y + 8, 66, 36), send, { ...FILLED, radius: 18, size: 15 })
      ]
      return group("Other", rect, parts, { key: "composer", solid: true, look: { fill: COLOR.bar } })
    }
  }
}

const messagesOf = (conversation: TitledItem, ui: Ui): ReadonlyArray<Message> =>
  ui.state.messages.filter((message) => message.conversation === idOf(conversation))

const transcript = (conversation: TitledItem): Page => ({
  title: conversation.title,
  background: COLOR.paper,
  transcript: true,
  rows: (ui) => messagesOf(conversation, ui).map((message) => bubble(message, ui)),
  footer: composer(idOf(conversation)),
  tabs: tabs("Chats")
})

const chats: Page = {
  title: "Chats",
  background: COLOR.paper,
  tabs: tabs("Chats"),
  rows: (ui) => [
    fieldRow({ key: "search", type: "SearchField", label: "Search", placeholder: "Search", returnKey: "search" }, 50),
    ...ui.state.conversations
      .filter(({ title }) => title.toLowerCase().includes((ui.state.fields.search ?? "").toLowerCase()))
      .map((conversation) =>
        row(conversation.title, {
          key: idOf(conversation),
          subtitle: messagesOf(conversation, ui).at(-1)?.text ?? "No messages",
          icon: "person",
          tint: COLOR.teal,
          opens: transcript(conversation),
          onDelete: ({ state }) => void state.conversations.splice(state.conversations.indexOf(conversation), 1)
        })
      )
  ]
}

const profile: Page = { title: "Profile", tabs: tabs("Profile"), rows: [gap(), switchRow("Read Receipts")] }

export const chat: App = { bundleId: "com.example.chat", name: "Chat", icon: "bubble", tint: COLOR.green, root: chats }
