const CHUNK = 200
const LONGEST_STEP_BACK = 100

/** Cuts text into pieces of at most 200 code points, between whole visible characters unless one is over 100 long. */
export const chunksOf = (text: string): ReadonlyArray<string> => {
  const points = Array.from(text)
  if (points.length <= CHUNK) return [text]
  const chunks: Array<string> = []
  const segmenter = new Intl.Segmenter()
  for (let start = 0; start < points.length;) {
    const longest = points.slice(start, start + CHUNK).join("")
    // One more code point is included, to see whether the cut would split a visible character.
    const straddler = segmenter.segment(longest + (points[start + CHUNK] ?? "")).containing(longest.length)
    const whole = Array.from(longest.slice(0, straddler?.index)).length
    const length = whole >= CHUNK - LONGEST_STEP_BACK ? whole : CHUNK
    chunks.push(points.slice(start, start + length).join(""))
    start += length
  }
  return chunks
}
