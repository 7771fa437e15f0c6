import { Effect, Layer } from "effect"
import { resolveSettings } from "../../src/core/settings.ts"
import { makeServices } from "../../src/runtime/phone.ts"

/** One phone's services, for a test of something below the tools. */
export const servicesFor = (options: Parameters<typeof resolveSettings>[0]) =>
  Layer.scopedContext(Effect.flatMap(resolveSettings(options), makeServices))
