// Which apps the virtual phone has, and which of its data is whose.
import { addedApp } from "../apps/added.ts"
import { APPS } from "../apps/springboard.ts"
import type { App } from "../ui/view.ts"
import type { PhoneState } from "./state.ts"

/** The controls of all apps share these maps. */
const CONTROLS = ["switches", "sliders", "choices", "fields", "pagers"] as const

type Controls = Pick<PhoneState, (typeof CONTROLS)[number]>

const copyOfControls = (state: PhoneState): Controls =>
  Object.fromEntries(CONTROLS.map((map) => [map, { ...state[map] }])) as Controls

export class Installs {
  private readonly state: PhoneState
  private readonly fresh: () => PhoneState
  /** The controls as they were when the app in front came there. */
  private found: Controls
  /** The controls that each app has changed. */
  private readonly changed = new Map<string, Array<readonly [keyof Controls, string]>>()
  private readonly added = new Map<string, App>()

  constructor(state: PhoneState, fresh: () => PhoneState) {
    this.state = state
    this.fresh = fresh
    this.found = copyOfControls(state)
  }

  get apps(): ReadonlyArray<App> {
    const added = Object.entries(this.state.addedApps).map(([bundleId, name]) => {
      const known = this.added.get(bundleId)
      const app = known?.name === name ? known : addedApp(bundleId, name)
      this.added.set(bundleId, app)
      return app
    })
    return [...APPS, ...added].filter(({ bundleId }) => !this.state.removedApps.includes(bundleId))
  }

  install(bundleId: string, name: string): void {
    this.state.removedApps = this.state.removedApps.filter((each) => each !== bundleId)
    if (!APPS.some((app) => app.bundleId === bundleId)) this.state.addedApps[bundleId] = name
  }

  /** Notes that whatever has changed since the last call is this app's. */
  leave(bundleId: string): void {
    const keys = CONTROLS.flatMap((map) =>
      Object.keys(this.state[map]).flatMap((key) => (this.state[map][key] === this.found[map][key] ? [] : [[map, key] as const]))
    )
    if (keys.length === 0) return
    this.changed.set(bundleId, [...(this.changed.get(bundleId) ?? []), ...keys])
    this.found = copyOfControls(this.state)
  }

  /** Puts the data of an app that is not running back as it was when the phone started. */
  erase({ bundleId, keeps = [] }: App): void {
    const fresh = this.fresh()
    for (const [map, key] of this.changed.get(bundleId) ?? []) {
      if (Object.hasOwn(fresh[map], key)) Object.assign(this.state[map], { [key]: fresh[map][key] })
      else delete this.state[map][key]
    }
    Object.assign(this.state, Object.fromEntries(keeps.map((field) => [field, fresh[field]])))
    delete this.state.permissions[bundleId]
    this.changed.delete(bundleId)
    this.found = copyOfControls(this.state)
  }
}
