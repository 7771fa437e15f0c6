// Where one job ends and the next begins. Nobody says, so in doubt a job is cut short: a step too many may send or delete again.
import { beginsWith, wordsOf } from "../../owner/holds/words.ts"
import type { RecordedStep } from "../../phone/conversation.ts"
import { caseless } from "../../screen/text.ts"

type Steps = ReadonlyArray<RecordedStep>

const says = (step: RecordedStep | undefined, pattern: RegExp): boolean => pattern.test(caseless(step?.pressed ?? ""))

const SEND = /^(send|post|publish|submit|senden|envoyer|enviar|invia|发送|傳送|送信|전송|보내기)( message| now)?$/
const COPY = /^(copy|cut|kopieren|copier|copiar|copia|复制|拷贝|拷貝|コピー|복사)( \S+){0,2}$/
const PASTE = /^(paste|einsetzen|einfügen|coller|pegar|incolla|粘贴|貼上|ペースト|붙여넣기)$/

const REMOVE = /^(remove|erase|trash|move to (the )?(trash|bin)|archive)\b/

const deletes = (step: RecordedStep): boolean => says(step, REMOVE) || beginsWith(wordsOf(step.pressed ?? ""), "delete")

/** A deed is what must not happen again by accident. */
const isDeed = (step: RecordedStep): boolean =>
  says(step, SEND) ||
  deletes(step) ||
  beginsWith(wordsOf(step.pressed ?? ""), "pay") ||
  (step.op === "type_text" && step.args.submit === true && !step.inSearch)

const setsValue = ({ op }: RecordedStep): boolean => op === "type_text" || op === "set_value"
const copies = (step: RecordedStep | undefined): boolean => says(step, COPY) || step?.args.action === "set_clipboard"
const goesHome = ({ op, args }: RecordedStep): boolean => op === "press_button" && args.name === "home"
const leavesApp = (step: RecordedStep): boolean => goesHome(step) || step.args.action === "terminate_app"

/** Whether a step only rounds off the one before it. */
const isAftermath = ({ op, args, goesBack }: RecordedStep): boolean =>
  goesBack === true || op === "wait" || op === "alert" || op === "screenshot" || args.action === "hide_keyboard"

/** Whether an app is opened for the job that is under way: in a batch that has opened one already, or to paste what was just copied. */
const carriesOn = (before: Steps, step: RecordedStep, after: Steps): boolean => {
  const last = before.findLast((each) => copies(each) || !(each.opens || isAftermath(each)))
  const clipboardUse = after.find((each) => copies(each) || says(each, PASTE))
  return before.some((each) => each.opens && each.call === step.call) || (copies(last) && says(clipboardUse, PASTE))
}

/** Whether a deed has been done, and from this step on something else is, which is more than a last touch such as Done. */
const followsDeed = (before: Steps, step: RecordedStep, after: Steps): boolean => {
  const deed = before.findLast((each) => isDeed(each) || !isAftermath(each))
  if (deed === undefined || !isDeed(deed) || deed.call === step.call || isDeed(step) || isAftermath(step)) return false
  // A form that was submitted often leads to another page of the same job, so that job ends only by going back.
  if (deed.op === "type_text" && !before.slice(before.indexOf(deed)).some(({ goesBack }) => goesBack)) return false
  const work = [step, ...after].filter((each) => isDeed(each) || !isAftermath(each))
  // A second message in the same chat is of the same job. Cut off from the steps before, it would go to any chat that is open.
  const isElsewhere = deletes(deed) || work.some(({ page }) => page !== undefined && page !== deed.page)
  return isElsewhere && (work.length > 1 || work.some(setsValue))
}

const beginsJob = (steps: Steps, step: RecordedStep, at: number): boolean => {
  const [before, after] = [steps.slice(0, at), steps.slice(at + 1)]
  return step.afterBreak === true || (step.opens ? !carriesOn(before, step, after) : followsDeed(before, step, after))
}

/** Whether a step only makes ready for the next, which opens an app: by quitting or resetting that app, or in the same batch. */
const prepares = (step: RecordedStep, next: RecordedStep): boolean =>
  next.afterBreak !== true &&
  (step.op === "device" || step.op === "app") &&
  step.args.action !== "hide_keyboard" &&
  (step.call === next.call ||
    (step.args.action !== "open_url" && next.args.bundle_id !== undefined && step.args.bundle_id === next.args.bundle_id))

/** The number of the step with which the last job begins. */
export const startOfJob = (steps: Steps): number => {
  // Going home or quitting at the end is tidying up, and no job of its own.
  const work = steps.slice(0, steps.findLastIndex((step) => !leavesApp(step)) + 1)
  const found = work.findLastIndex((step, at) => beginsJob(work, step, at))
  const first = work[found]
  if (first === undefined || steps.slice(0, found).every(goesHome)) return 0
  return first.opens ? work.slice(0, found).findLastIndex((step) => !prepares(step, first)) + 1 : found
}

/** For a job that begins within an app: the earlier step that opened the app, if that led to the page which the job begins on. */
export const launchFor = (before: Steps, first: RecordedStep): RecordedStep | undefined => {
  const at = before.findLastIndex(({ opens }) => opens)
  const [launch, next] = [before[at], before[at + 1] ?? first]
  return !first.opens && launch?.op === "launch_app" && first.page !== undefined && next.page === first.page ? launch : undefined
}
