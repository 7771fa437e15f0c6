import type { Route, Routes } from "../server/call.ts"
import { alertRoutes } from "./alerts.ts"
import { appRoutes } from "./apps.ts"
import { editingRoutes } from "./editing.ts"
import { gestureRoutes } from "./gestures.ts"
import { readingRoutes } from "./reading.ts"
import { sessionRoutes } from "./session.ts"
import { systemRoutes } from "./system.ts"

export const ROUTES: Routes = {
  ...sessionRoutes,
  ...readingRoutes,
  ...editingRoutes,
  ...gestureRoutes,
  ...alertRoutes,
  ...appRoutes,
  ...systemRoutes
}

const PATTERNS = Object.entries(ROUTES).map(([key, route]) => ({
  key,
  route,
  pattern: new RegExp(`^${key.replace(/:(id|name)\b/g, "(?<$1>[^/]+)")}$`)
}))

export interface Match {
  /** The route's key, or else the method and the path without its session prefix. */
  readonly key: string
  /** Missing if WebDriverAgent has no such command in this form. */
  readonly route: Route | undefined
  readonly session: string | undefined
  readonly id: string | undefined
  readonly name: string
}

export const matchRoute = (method: string, path: string): Match => {
  const [, session, rest = path] = /^\/session\/([^/]+)(.*)$/.exec(path) ?? []
  const line = `${method} ${rest === "" ? "/session" : rest}`
  const known = PATTERNS.find(({ pattern }) => pattern.test(line))
  const { id, name = "" } = known?.pattern.exec(line)?.groups ?? {}
  const wrongForm = known?.route.form === (session === undefined ? "session" : "sessionless")
  return { key: known?.key ?? line, route: wrongForm ? undefined : known?.route, session, id, name }
}
