/** XML or HTML that we wrote. Whatever else goes into a template is text, and is escaped. */
export class Markup {
  readonly source: string

  constructor(source: string) {
    this.source = source
  }
}

type Part = Markup | string | number | false | undefined | ReadonlyArray<Part>

/** XML 1.0 cannot hold these even as references, and the direction marks could reorder the text around them. */
const UNWRITABLE = /[^\P{Cc}\t\n\r]|\p{Surrogate}|[\ufffe\uffff\u202a-\u202e\u2066-\u2069]/gu

const escape = (text: string): string =>
  text.replace(UNWRITABLE, "\ufffd").replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`)

const write = (part: Part): string => {
  if (part === false || part === undefined) return ""
  if (part instanceof Markup) return part.source
  return typeof part === "object" ? part.map(write).join("") : escape(String(part))
}

export const markup = (template: TemplateStringsArray, ...parts: ReadonlyArray<Part>): Markup =>
  new Markup(template.map((fixed, at) => fixed + write(parts[at])).join(""))
