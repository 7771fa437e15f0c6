import { groupWith, isNonEmptyArray } from "effect/Array"
import { VERSION } from "../../core/package.ts"
import { type Attempt, type FlowLog, millisOf, type StepLog, type SuiteLog } from "../suite/log.ts"
import type { Shot } from "./camera.ts"
import type { Evidence, Mark } from "./evidence.ts"
import { Markup, markup } from "./markup.ts"
import type { Remains } from "./remains.ts"
import { STYLE } from "./report-style.ts"
import { type Account, accountOf, counted, notesOn, seconds, SIGNS, tally, tellingAttempt, VERDICTS } from "./wording.ts"

/** Drawn in the phone's own points, so it lies on the picture at any size. A drag ends in a dot. */
const drawMark = ({ viewport, point, from, to }: Mark): Markup => {
  const start = point ?? from
  return markup`<svg class="mark" viewBox="0 0 ${viewport.width} ${viewport.height}" preserveAspectRatio="none" aria-hidden="true">
${from && to && markup`<line x1="${from.x}" y1="${from.y}" x2="${to.x}" y2="${to.y}"/><circle cx="${to.x}" cy="${to.y}" r="7"/>`}
${start && markup`<circle cx="${start.x}" cy="${start.y}" r="26"/>`}</svg>`
}

const figure = (caption: string, shot: Shot, marks: ReadonlyArray<Mark> = []): Markup => {
  if ("leftOut" in shot) return markup`<figure><div class="frame"><p>${shot.leftOut}</p></div></figure>`
  const { jpeg, width, height } = shot
  return markup`<figure${width > height && markup` class="wide"`}><div class="frame">
<img alt="The screen${caption && `: ${caption}`}" width="${width}" height="${height}" src="data:image/jpeg;base64,${jpeg.toString("base64")}">${marks.map(drawMark)}
</div>${caption && markup`<figcaption>${caption}</figcaption>`}</figure>`
}

const pictures = ({ touched, after }: Evidence, caption: string): Markup => {
  const first = touched && "jpeg" in touched.shot && figure("Touch", touched.shot, touched.marks)
  return markup`<div class="pictures">${first}${figure(caption, after)}</div>`
}

const CHANGES: Readonly<Partial<Record<string, string>>> = { "+": "new", "-": "gone", "~": "changed" }

const list = (lines: ReadonlyArray<string>): Markup =>
  markup`<ul class="lines" tabindex="0">${lines.map((line) => markup`<li class="${CHANGES[line.charAt(0)]}">${line}</li>`)}</ul>`

/** What has come is of more interest than what has gone, so it goes first. */
const changes = (diff: ReadonlyArray<string>): Markup =>
  diff.length === 0
    ? markup`<p class="muted">No change on the screen.</p>`
    : markup`<h4>Changes on the screen</h4>${list(diff.toSorted((a, b) => Number(a.startsWith("-")) - Number(b.startsWith("-"))))}`

const folded = (title: string, lines: ReadonlyArray<string>): Markup | false =>
  lines.length > 0 &&
  markup`<details><summary>${title}</summary><pre class="lines" tabindex="0">${lines.join("\n")}</pre></details>`

const remainsOf = ({ crash, log, gaps }: Remains): Markup =>
  markup`${crash && markup`<h4>Crash</h4><p>${crash.reason}</p>${list(crash.frames)}${folded("The whole crash report", [crash.report])}`}
${folded(`The app's log (${counted(log.length, "line")})`, log)}${gaps.map((gap) => markup`<p class="muted">${gap}</p>`)}`

const stopNotice = ({ place, reason, remedies, nearest, screen, remains }: Account): Markup =>
  markup`<p class="reason">${reason}</p>${place && markup`<p><code class="muted">${place.replace(/: step .*/s, "")}</code></p>`}
${remedies.map((remedy) => markup`<p>${remedy}</p>`)}
${nearest.length > 0 && markup`<h4>Nearest to the target</h4>${list(nearest)}`}
${remains && remainsOf(remains)}${folded("Everything on the screen", screen)}`

/** Why an attempt stopped, and the id that the summary links to. */
interface Stop {
  readonly id: string
  readonly account: Account
}

const stepItem = (step: StepLog, stop?: Stop): Markup => {
  const { status, evidence, within = [] } = step
  const diff = evidence?.diff !== undefined && (status !== "stopped" || evidence.diff.length > 0) && changes(evidence.diff)
  return markup`<div class="step ${status}"${stop && markup` id="${stop.id}"`}><div class="about">
${within.length > 0 && markup`<div class="within">${within.join(" › ")}</div>`}
<div class="title"><span class="number" title="${status.replace("_", " ")}">${SIGNS[status]} ${step.step}</span><h3>${step.summary}</h3>
${status === "not_run" ? "not run" : markup`<time>${seconds(step.millis)}</time>`}</div>
${stop && stopNotice(stop.account)}${notesOn(step).map((note) => markup`<p>${note}</p>`)}${diff}
</div>${evidence && pictures(evidence, status === "stopped" ? "At the stop" : "After")}</div>`
}

/** Steps that are folded together have the same words here. */
const FOLDS: Partial<Record<StepLog["status"], string>> = { passed: "passed", skipped: "passed", not_run: "not run" }

const stepsOf = (flow: FlowLog, attempt: Attempt, id: string): Markup => {
  const { steps } = attempt
  const account = accountOf(flow, attempt)
  // A flow that passed is folded as a whole.
  if (account === undefined) return markup`${steps.map((step) => stepItem(step))}`
  const stopped = steps.find(({ status }) => status === "stopped")
  const runs = isNonEmptyArray(steps) ? groupWith(steps, (one, other) => FOLDS[one.status] === FOLDS[other.status]) : []
  const shown = runs.map((run) => {
    const items = run.map((step) => stepItem(step, step === stopped ? { id, account } : undefined))
    const [{ status }] = run
    const words = FOLDS[status]
    return words === undefined
      ? items
      : markup`<details class="fold"><summary>${counted(run.length, "step")} ${words}</summary>${items}</details>`
  })
  return markup`${stopped === undefined && markup`<div class="step stopped" id="${id}"><div class="about">${stopNotice(account)}</div></div>`}${shown}`
}

const stopId = (at: number): string => `stop-${at}`

const attemptsOf = (flow: FlowLog, at: number): ReadonlyArray<Markup> => {
  if (flow.earlier.length === 0) return [stepsOf(flow, flow, stopId(at))]
  return [...flow.earlier, flow].map((attempt, nth) => {
    const isTelling = attempt === tellingAttempt(flow)
    const verdict = attempt.verdict === "flaky" ? "passed" : attempt.verdict
    return markup`<details class="fold try ${verdict}"${isTelling && markup` open`}><summary>Try ${nth + 1} ${VERDICTS[verdict]}</summary>
${stepsOf(flow, attempt, isTelling ? stopId(at) : `${stopId(at)}-${nth}`)}</details>`
  })
}

const needsAttention = ({ verdict }: FlowLog): boolean => verdict !== "passed" && verdict !== "not_run"

const badge = ({ verdict }: FlowLog): Markup => markup`<span class="badge">${VERDICTS[verdict]}</span>`

const flowSection = (flow: FlowLog, at: number): Markup => {
  const facts = [flow.path, flow.device && `on ${flow.device}`, flow.tags?.join(", ")].filter(Boolean).join(" · ")
  return markup`<details id="flow-${at}" class="flow ${flow.verdict}"${needsAttention(flow) && markup` open`}>
<summary class="title"><h2>${flow.name}</h2>${badge(flow)}<time>${flow.verdict !== "not_run" && seconds(millisOf(flow))}</time></summary>
<header><p>${flow.description}</p><code class="muted">${facts}</code></header>${attemptsOf(flow, at)}</details>`
}

/** A flow that needs attention, as the top of the page shows it. */
const lead = (flow: FlowLog, at: number): Markup | false => {
  const attempt = tellingAttempt(flow)
  const account = needsAttention(flow) ? accountOf(flow, attempt) : undefined
  if (account === undefined) return false
  const { shot, crash } = account.remains ?? {}
  const step = attempt.steps.find(({ status }) => status === "stopped")
  return markup`<a class="lead ${flow.verdict}" href="#${stopId(at)}">${shot && "jpeg" in shot && figure("", shot)}<div>
<div class="title"><h2>${flow.name}</h2>${badge(flow)}</div>${step && markup`<code>${step.summary}</code>`}
<p class="reason">${crash === undefined ? account.reason : `Crashed: ${crash.reason}`}</p><span class="go">${step === undefined ? "See why" : `Go to step ${step.step}`}</span></div></a>`
}

const RANKS: Readonly<Record<FlowLog["verdict"], number>> = { failure: 0, error: 1, flaky: 2, passed: 3, not_run: 4 }

/** One page that needs no other file and runs no script. */
export const toReport = (suite: SuiteLog): string => {
  const { flows, startedAt, warnings } = suite
  const started = `${new Date(startedAt).toISOString().slice(0, 16).replace("T", " ")} UTC`
  const ranked = [...flows.entries()].toSorted(([, a], [, b]) => RANKS[a.verdict] - RANKS[b.verdict])
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>Flows: ${tally(suite)}</title><style>${new Markup(STYLE)}</style></head>
<body><header><h1>${tally(suite)}</h1>
<p class="muted">${started} · ${seconds(suite.millis)} · iphone-use ${VERSION}</p>${folded(counted(warnings.length, "warning"), warnings)}
<nav>${ranked.map(([at, flow]) => lead(flow, at))}</nav></header>
<main>${ranked.map(([at, flow]) => flowSection(flow, at))}</main></body></html>
`.source
}
