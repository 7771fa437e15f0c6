import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { decodeArguments, integer, matching, optional, text } from "../../core/arguments.ts"
import { InputContinuationExpired, ScreenUnreadable } from "../../core/errors.ts"
import { struct } from "../../core/shapes.ts"
import { resumeCollection } from "../../phone/continuation.ts"
import { viewportAround } from "../../phone/input/guarded-touch.ts"
import { HIDE_KEYBOARD, OTHER_REGION } from "../../phone/lists/advice.ts"
import { findStart, type Start } from "../../phone/lists/find-start.ts"
import { afterLoading } from "../../phone/lists/loading.ts"
import { modalOverList } from "../../phone/lists/modal.ts"
import { modalInTheWay, stillScreenWithAlert } from "../../phone/lists/scroll.ts"
import { walkBack } from "../../phone/lists/walk-back.ts"
import { type Walk, walkList } from "../../phone/lists/walk-list.ts"
import { UNREADABLE } from "../../phone/read/observation.ts"
import { earnsSecondPass, NO_FINDINGS } from "../../screen/lists/findings.ts"
import { samePage, startJoining } from "../../screen/lists/join.ts"
import type { Pattern } from "../../screen/lists/pattern.ts"
import { firstView, type ListView } from "../../screen/lists/view.ts"
import { isUnreadable } from "../../screen/screen.ts"
import { newStem } from "../../store/artifacts.ts"
import { BriefSelector, ContinueToken, flag, Region } from "../fields.ts"
import { defineTool } from "../tool.ts"
import { CollectResult, MAX_PAGES, pageBudget, report, startOf } from "./collect-report.ts"
import { limitationsOf } from "./limitations.ts"

const Arguments = struct(() => ({
  row_type: optional(matching(/^[A-Za-z]+$/, "letters only"), "Default: rows are found by shape"),
  max_pages: optional(integer(1, MAX_PAGES), "Default 6; 200 with save_as or contains"),
  save_as: optional(Schema.Literal("csv", "json")),
  contains: optional(text(), "Keep or save only rows with this text"),
  from_top: flag("Scroll to the top first"),
  region: optional(Region),
  end_selector: optional(BriefSelector),
  continue_token: optional(ContinueToken)
}))

type Args = typeof Arguments.Type

const lookAtList = Effect.fnUntraced(function* (args: Args, pattern?: Pattern) {
  const screen = yield* stillScreenWithAlert
  const view = firstView(screen, args, pattern)
  const modal = args.region === undefined ? modalOverList(screen, view?.list) : modalInTheWay(screen, args.region, true)
  if (modal !== undefined) return yield* Effect.fail(modal)
  if (isUnreadable(screen)) return yield* new ScreenUnreadable(UNREADABLE)
  const recovery = screen.layout.keyboard === undefined ? OTHER_REGION : HIDE_KEYBOARD
  return view ?? (yield* new ScreenUnreadable("No uncovered list is on screen, or in the region.", { recovery }))
})

const filled = (view: ListView, args: Args) => (view.loading.within ? afterLoading(view, args, "within") : Effect.succeed(view))

/** Only a list that would otherwise be called complete is worth going back through. */
const checked = (walk: Walk, start: Start, args: Args) =>
  limitationsOf(args.row_type, start, walk).length === 0 && earnsSecondPass(walk.view, walk.joining.rows)
    ? walkBack(walk, args, false)
    : Effect.succeed(walk)

const begin = Effect.fnUntraced(function* (args: Args) {
  const first = yield* filled(yield* lookAtList(args), args)
  const single = pageBudget(args) === 1 && !args.from_top
  const found = single ? { view: first, start: "not_sought" as const } : yield* findStart(first, args, args.from_top)
  const view = first.loading.within ? found.view : yield* filled(found.view, args)
  const { app, title } = view.screen
  const known = { joining: startJoining(view.page), findings: { ...NO_FINDINGS, atHead: view.ends.atHead } }
  const soFar = { pages: 1, lastPage: pageBudget(args), returned: 0 }
  const collection = { input: args, ...known, start: found.start, ...soFar, stem: yield* newStem, page: { app, title } }
  const walk = yield* walkList(view, known, args, collection.lastPage - 1, args.end_selector)
  return yield* report(args, collection, yield* checked(walk, found.start, args), [view.page.length])
})

const resume = Effect.fnUntraced(function* (token: string, maxPages: number | undefined) {
  const saved = yield* resumeCollection(token)
  const args = yield* decodeArguments(Arguments, saved.input, ["arguments"])
  const collection = maxPages === undefined ? saved : { ...saved, lastPage: saved.pages + maxPages }
  const { joining, findings = NO_FINDINGS, pattern, page, pages, lastPage } = collection
  const view = yield* lookAtList(args, pattern)
  if (view.screen.app !== page.app || view.screen.title !== page.title || !samePage(joining.page, view.page))
    return yield* new InputContinuationExpired("The list is no longer where the last call left it.", { reason: "list_changed" })
  if (findings.secondPass === "begun") {
    const soFar: Walk = { joining, findings, stop: "time_budget", view, screen: view.screen, rowsSeen: [] }
    return yield* report(args, collection, yield* walkBack(soFar, args, true), [])
  }
  const walk = yield* walkList(view, { joining, findings }, args, lastPage - pages, args.end_selector)
  return yield* report(args, collection, yield* checked(walk, startOf(collection), args), [])
})

/** Scrolls through a list and gives its rows, or saves them to a file. */
export const collectList = defineTool({
  name: "pua_collect_list",
  description:
    "Scroll through a list and return its rows' texts, equal rows too. A page is about 1 KB, so for a long list use contains or save_as. complete:true: no sign of missing rows; otherwise see limitations, or go on with continue_token.",
  character: "destructive",
  access: ({ continue_token }) => (continue_token === undefined ? "acts" : "acts_anywhere"),
  arguments: Arguments,
  result: CollectResult,
  inFlow: () => ({ onlyScrolls: true }),
  review: ({ complete, basis, row_count, rows, path, limitations, stop_reason: reason, continue_token }, args) => ({
    output: { complete, ...(basis && { basis }), row_count, ...(rows === undefined ? { path } : { rows }), limitations },
    stop: reason === "time_budget" || reason === "scroll_context_changed" ? { reason, continue_token } : undefined,
    // The caller asked for more pages. A replay cannot pass a token, so the step is recorded with the most pages allowed.
    recorded: args.continue_token === undefined ? {} : { max_pages: MAX_PAGES }
  }),
  run: (args) =>
    Effect.gen(function* () {
      if (args.continue_token !== undefined) return yield* resume(args.continue_token, args.max_pages)
      if (args.region !== undefined) yield* viewportAround([args.region])
      return yield* begin(args)
    })
})
