import { part, setText } from "./dom.ts"

const NOTICE_MILLIS = 10_000

const line = (id: string): ((text: string) => void) => {
  let timer: number | undefined
  return (text) => {
    setText(part(id), text)
    clearTimeout(timer)
    timer = setTimeout(() => setText(part(id), ""), NOTICE_MILLIS)
  }
}

/** Says what has happened. A later success does not clear it, or a touch that was lost could go unnoticed. */
export const showNews = line("news")

/** Says what stands in the owner's way. It is cleared with `""` when that is seen to be over. */
export const showObstacle = line("obstacle")
