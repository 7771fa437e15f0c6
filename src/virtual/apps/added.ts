import { gap, paragraph } from "../ui/rows.ts"
import { COLOR } from "../ui/theme.ts"
import type { App, Ui } from "../ui/view.ts"

const factsOf = ({ state }: Ui, bundleId: string): ReadonlyArray<string> => {
  const { arguments: words = [], environment = {} } = state.launches[bundleId] ?? {}
  return [
    `Appearance: ${state.choices.Appearance}`,
    ...(state.location === undefined ? [] : [`Location: ${state.location.latitude}, ${state.location.longitude}`]),
    ...(words.length === 0 ? [] : [`Arguments: ${words.join(" ")}`]),
    ...Object.entries(environment).map(([name, value]) => `${name}=${value}`),
    ...Object.entries(state.permissions[bundleId] ?? {}).map(([permission, setting]) => `${permission}: ${setting}`)
  ]
}

/** Stands in for an installed build, whose code cannot run here. It shows what the app would have been given. */
export const addedApp = (bundleId: string, name: string): App => ({
  bundleId,
  name,
  icon: "grid",
  tint: COLOR.orange,
  root: {
    title: name,
    background: COLOR.paper,
    rows: (ui) => [gap(), ...factsOf(ui, bundleId).map((fact) => paragraph(fact, ui))]
  }
})
