import * as Effect from "effect/Effect"
import type { InvalidConfiguration } from "../core/errors.ts"
import { serveOnStdio } from "../mcp/stdio.ts"
import { layerForClient } from "../runtime/iphone.ts"
import { lineTo } from "../runtime/line.ts"
import { IPhone } from "../tools/iphone.ts"
import type { PhoneOptions } from "./options.ts"

/** Serves this computer's phones to the client that started this process. */
export const serveOwnPhones = (options: PhoneOptions): Effect.Effect<void, InvalidConfiguration> =>
  IPhone.pipe(
    Effect.flatMap((phone) => phone.newConversation),
    Effect.flatMap((phone) => serveOnStdio({ line: lineTo(phone), settings: phone.config, owners: phone })),
    Effect.provide(layerForClient(options))
  )
