import { right } from "../../screen/geometry.ts"
import { idOf, type LedgerRow } from "../device/state.ts"
import { button, FILLED, group, text } from "../ui/nodes.ts"
import { cell, gap, header, row } from "../ui/rows.ts"
import { COLOR } from "../ui/theme.ts"
import { type App, box, inset, type Page, type Row } from "../ui/view.ts"

const SMALL = { size: 14, color: COLOR.muted }

const details = ({ amount, date, payee }: LedgerRow): Page => ({
  title: "Transaction",
  rows: [gap(), row("Payee", { detail: payee }), row("Date", { detail: date }), row("Amount", { detail: amount })]
})

const entryRow = (entry: LedgerRow): Row => ({
  height: entry.height ?? (entry.note === undefined ? 60 : 80),
  draw: (rect) => {
    const line = (top: number, height: number) => box(rect.x + 16, rect.y + top, rect.width - 140, height)
    const color = entry.amount.startsWith("-") ? COLOR.ink : "#248a3d"
    const texts = [
      text(entry.payee, line(8, 22)),
      text(entry.date, line(32, 18), SMALL),
      text(entry.amount, box(right(rect) - 116, rect.y + 8, 100, 22), { align: "end", color }),
      ...(entry.note === undefined ? [] : [text(entry.note, line(52, 18), SMALL)])
    ]
    return cell(rect, texts, { key: idOf(entry), onTap: (ui) => ui.push(details(entry)) })
  }
})

const history: Page = {
  title: "Payment history",
  rows: ({ state }) => [gap(), row("Payments made", { detail: `${state.payments}` })]
}

const payBar: Row = {
  height: 76,
  draw: (rect, { state }) => {
    const bar = inset(rect, 12, 6)
    const due = state.payments === 0 ? "Balance due 42.00" : `Paid ${state.payments} × 42.00`
    const parts = [
      text(due, box(bar.x + 20, bar.y + 21, bar.width - 140, 22), { color: COLOR.paper }),
      button("Pay", box(right(bar) - 104, bar.y + 10, 92, 44), () => void (state.payments += 1), FILLED)
    ]
    return group("Toolbar", bar, parts, { label: "Toolbar", solid: true, floating: true, look: { fill: "#1c1c1e", radius: 20 } })
  }
}

export const ledger: App = {
  bundleId: "com.example.ledger",
  name: "Ledger",
  icon: "card",
  tint: COLOR.indigo,
  keeps: ["ledgerRows"],
  root: {
    title: "Ledger",
    reuse: true,
    footer: payBar,
    rows: ({ state: { ledgerRows } }) => [
      row("Payment history", { opens: history }),
      ...ledgerRows.flatMap((entry, index) =>
        entry.month === undefined || entry.month === ledgerRows[index - 1]?.month
          ? [entryRow(entry)]
          : [header(entry.month), entryRow(entry)]
      )
    ]
  }
}
