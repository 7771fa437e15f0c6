// What passes between a program and its OCR worker.
import * as Schema from "effect/Schema"
import type { Rect, Size } from "../screen/geometry.ts"
import type { PictureText } from "../screen/picture/text.ts"

/** A picture to read. Places are in points. */
export interface Sheet {
  readonly png: Uint8Array
  /** The size in points that the picture shows, or that its `part` does. */
  readonly viewport: Size
  /** The app's window, in pixels, where it does not fill the picture. */
  readonly part?: Rect | undefined
  /** Read only what lies across this place. */
  readonly around?: Rect | undefined
}

export type Reply = { readonly texts: ReadonlyArray<PictureText> } | { readonly failure: string }

export const Reply: Schema.Schema<Reply> = Schema.suspend(() => {
  const rect = Schema.Struct({ x: Schema.Finite, y: Schema.Finite, width: Schema.Finite, height: Schema.Finite })
  return Schema.Union(
    Schema.Struct({ texts: Schema.Array(Schema.Struct({ text: Schema.String, rect, shade: Schema.Finite })) }),
    Schema.Struct({ failure: Schema.String })
  )
})
