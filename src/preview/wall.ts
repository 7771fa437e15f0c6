// One page with every phone's preview, each in a frame of its own.
import { Markup, markup } from "../flows/report/markup.ts"

const STYLE = `
:root { color-scheme: light dark; font: 15px system-ui, sans-serif; background: light-dark(#e9e9e6, #0b0c0d) }
body { margin: 0; padding: 16px; display: grid; gap: 16px; grid-template-columns: repeat(auto-fill, minmax(min(100%, 340px), 1fr)) }
h2 { margin: 0 0 6px 4px; font-size: 17px; overflow-wrap: anywhere }
a { color: inherit }
iframe { display: block; width: 100%; height: min(100vh - 64px, 900px); min-height: 560px; border: 0; border-radius: 14px }
`

/** A frame loads when it is scrolled to, so that phones which nobody is looking at are not filmed. */
const tile = (phone: string, token: string): Markup => {
  const address = `/?${new URLSearchParams({ token, phone }).toString()}`
  return markup`<section><h2><a href="${address}" target="_blank">${phone}</a></h2><iframe title="${phone}" loading="lazy" src="${address}"></iframe></section>`
}

export const wallHtml = (phones: ReadonlyArray<string>, token: string): string =>
  markup`<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>iPhones</title><link rel="icon" href="data:,"><style>${new Markup(STYLE)}</style>
${phones.map((phone) => tile(phone, token))}</html>`.source
