import * as Effect from "effect/Effect"
import type { InvalidConfiguration } from "../core/errors.ts"
import { Settings } from "../core/settings.ts"
import { wdaUrl } from "../store/config-file.ts"
import { Store } from "../store/store.ts"

/** Where a phone's WebDriverAgent is. */
export interface EndpointService {
  /** It is worked out for each call, so that a new `local_port` takes effect at once. */
  readonly url: Effect.Effect<string, InvalidConfiguration>
}

export class Endpoint extends Effect.Tag("iphone-use/Endpoint")<Endpoint, EndpointService>() {}

export const makeEndpoint = Effect.map(Effect.context<Settings | Store>(), (services): EndpointService => ({
  url: Effect.provide(wdaUrl, services)
}))
