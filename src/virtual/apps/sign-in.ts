import { frameOf } from "../../screen/geometry.ts"
import { backdrop } from "../ui/alert.ts"
import { button, FILLED, group, text } from "../ui/nodes.ts"
import { buttonRow, fieldRow, gap, paragraph } from "../ui/rows.ts"
import { COLOR } from "../ui/theme.ts"
import { type App, box, type Handler, type Ui, type View } from "../ui/view.ts"

const submit: Handler = (ui) => {
  const { email = "", password = "" } = ui.state.fields
  ui.state.signIns.push(email)
  if (email === "" || password === "") return ui.alert({ title: "Cannot Sign In", message: "Enter your email and password." })
  ui.push({ title: "Account", background: COLOR.paper, rows: (ui) => [gap(), paragraph(`Signed in as ${email}`, ui)] })
}

const forgot: Handler = (ui) =>
  ui.alert({ title: "Reset Password", message: "A link will be sent to you.", buttons: ["Cancel", "OK"] })

/** The app's own overlay: nothing in the tree says that it is modal. */
const whatsNew = ({ frame, state }: Ui): View => {
  const card = box(Math.round(frame.width / 2) - 150, frame.height - frame.bottom - 230, 300, 210)
  const line = (top: number, height: number) => box(card.x + 20, card.y + top, 260, height)
  const parts = [
    text("What's New", line(24, 30), { size: 24, bold: true, align: "center" }),
    text("Signing in is faster, and the app uses less battery.", line(66, 46), {
      wrap: true,
      align: "center",
      color: COLOR.muted
    }),
    button("Continue", line(140, 48), () => void (state.whatsNew = false), FILLED)
  ]
  const panel = group("Other", card, parts, { look: { fill: COLOR.paper, radius: 20 } })
  return group("Other", frameOf(frame), [backdrop(frame), panel], { key: "whats-new" })
}

const FORM = { returnKey: "go", onReturn: submit, doneButton: true }

export const signIn: App = {
  bundleId: "com.example.signin",
  name: "Sign-in",
  icon: "person",
  tint: COLOR.orange,
  keeps: ["whatsNew"],
  root: {
    title: "Welcome",
    background: COLOR.paper,
    scroller: "ScrollView",
    rows: (ui) => [
      gap(),
      paragraph("Welcome back", ui, { size: 28, bold: true }),
      fieldRow({ ...FORM, key: "email", label: "Email", placeholder: "name@example.com", email: true }),
      fieldRow({ ...FORM, key: "password", label: "Password", placeholder: "Password", type: "SecureTextField" }),
      buttonRow("Sign In", submit, FILLED),
      buttonRow("Forgot Password?", forgot)
    ],
    nodes: (ui) => (ui.state.whatsNew ? [whatsNew(ui)] : [])
  }
}
