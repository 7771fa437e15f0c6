import { type Alarm, idOf } from "../device/state.ts"
import { gap, switchRow, wheelsRow } from "../ui/rows.ts"
import type { App, Handler, Page, Row } from "../ui/view.ts"

const numbers = (count: number): ReadonlyArray<string> => Array.from({ length: count }, (_, n) => `${n}`.padStart(2, "0"))

const save: Handler = (ui) => {
  const { alarms, choices, switches } = ui.state
  const alarm: Alarm = { time: `${choices.hour}:${choices.minute}`, label: "Alarm" }
  alarms.push(alarm)
  switches[idOf(alarm)] = true
  ui.back()
}

const addAlarm: Page = {
  title: "Add Alarm",
  action: { label: "Save", onTap: save },
  rows: [
    gap(),
    wheelsRow({ key: "hour", options: numbers(24), unit: "o’clock" }, { key: "minute", options: numbers(60), unit: "minutes" }),
    gap(),
    switchRow("Snooze")
  ]
}

const add: Handler = (ui) => {
  Object.assign(ui.state.choices, { hour: "09", minute: "41" })
  ui.push(addAlarm)
}

const alarmRow = (alarm: Alarm): Row =>
  switchRow(alarm.time, {
    key: idOf(alarm),
    subtitle: alarm.label,
    height: 76,
    onLongPress: (ui) =>
      ui.alert({
        title: alarm.time,
        sheet: true,
        buttons: ["Delete Alarm", "Cancel"],
        onAnswer: (answer, { state }) => {
          if (answer !== "Cancel") state.alarms.splice(state.alarms.indexOf(alarm), 1)
        }
      })
  })

export const clock: App = {
  bundleId: "com.apple.mobiletimer",
  name: "Clock",
  icon: "clock",
  tint: "#1c1c1e",
  keeps: ["alarms"],
  root: { title: "Alarms", action: { label: "Add", onTap: add }, rows: ({ state }) => state.alarms.map(alarmRow) }
}
