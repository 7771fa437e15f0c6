/** The virtual phone, for testing a program that uses iphone-use. */
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import type { InvalidConfiguration } from "./core/errors.ts"
import { layerWith } from "./runtime/iphone.ts"
import type { Replacements } from "./runtime/phone.ts"
import { IPhone } from "./tools/iphone.ts"
import * as Virtual from "./virtual/virtual-phone.ts"

export * from "./virtual/virtual-phone.ts"

const temporaryDirectory = Effect.acquireRelease(
  Effect.sync(() => mkdtempSync(join(tmpdir(), "iphone-use-"))),
  (directory) => Effect.sync(() => rmSync(directory, { recursive: true, force: true }))
)

/** Tools that drive a virtual phone, and the phone itself to look into. Their state lasts only as long as the layer. */
export const layerTest = (
  options?: Virtual.VirtualPhoneOptions & { readonly replace?: Replacements }
): Layer.Layer<IPhone | Virtual.VirtualPhone, InvalidConfiguration | Virtual.VirtualPhoneError> =>
  Effect.zipWith(Virtual.VirtualPhone, temporaryDirectory, ({ url, advance }, stateDir) =>
    layerWith({ url, stateDir, virtual: true, env: {}, replace: options?.replace }, options?.latency ? undefined : advance)
  ).pipe(Layer.unwrapScoped, Layer.provideMerge(Virtual.layer(options)))
