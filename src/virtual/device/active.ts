import { contains } from "../../screen/geometry.ts"
import { springboard } from "../apps/springboard.ts"
import { bannerRect } from "../ui/banner.ts"
import type { Device } from "./device.ts"

/** The bundle ids of the apps that have something on the screen. */
export const activeApps = ({ front, shownAlert, state }: Device): ReadonlyArray<string> => {
  const system = shownAlert?.system || state.banner !== undefined ? [springboard.bundleId] : []
  return [...new Set([...system, front.bundleId])]
}

/** The app that owns the screen, apart from a banner. */
export const mainApp = ({ front, shownAlert }: Device): string =>
  shownAlert?.system && shownAlert.inSource !== false ? springboard.bundleId : front.bundleId

/** The app that requests go to: the preferred one if it is active, or else the one at `activeAppDetectionPoint`. */
export const chosenApp = (device: Device, preferred: string | undefined): string => {
  if (preferred !== undefined && activeApps(device).includes(preferred)) return preferred
  const { banner, settings } = device.state
  const [x = 0, y = 0] = String(settings.activeAppDetectionPoint).split(",").map(Number)
  return banner !== undefined && contains(bannerRect(device.frame), { x, y }) ? springboard.bundleId : mainApp(device)
}
