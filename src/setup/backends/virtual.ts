// The virtual phone. It is its own WebDriverAgent, so it has no runner to build.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Port } from "../../store/config-file.ts"
import { routes } from "../../wda/routes.ts"
import { peek } from "../../wda/wda.ts"
import { DEVICE_PORT, STREAM_PORT } from "../runner-config.ts"
import type { PhoneStatus, PhoneTraits } from "./backend.ts"

export const traits = ({ mjpeg_port: port }: PhoneStatus): PhoneTraits => ({
  model: Effect.succeed("Virtual iPhone"),
  learnModel: Effect.void,
  stream: (url) => (Schema.is(Port)(port) ? { host: new URL(url).hostname.replace(/[[\]]/g, ""), port } : undefined),
  announcesStream: true,
  networkPorts: [DEVICE_PORT, STREAM_PORT],
  hasAppStore: false,
  ownApps: peek(routes.virtualApps, 5)
})
