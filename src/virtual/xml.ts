const ENTITIES: Record<string, string> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&quot;",
  "\n": "&#10;",
  "\r": "&#13;",
  "\t": "&#9;"
}

/** Also drops the characters that XML cannot hold. */
export const escapeXml = (text: string): string =>
  // oxlint-disable-next-line no-control-regex -- these are what it removes
  text.replace(/[&<>"\x00-\x1f\ufffe\uffff\p{Surrogate}]/gu, (character) => ENTITIES[character] ?? "")
