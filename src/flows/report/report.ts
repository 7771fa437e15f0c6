import { VERSION } from "../../core/package.ts"
import type { Shot } from "./camera.ts"
import { Markup, markup } from "./markup.ts"
import { STYLE } from "./report-style.ts"
import type { FlowLog, StepLog, SuiteLog } from "../run/suite.ts"
import type { Evidence, Mark } from "./evidence.ts"
import { type Account, accountOf, notesOn, seconds, SIGNS, tally, totalMillis, VERDICTS } from "./wording.ts"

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
<img alt="The screen: ${caption}" width="${width}" height="${height}" src="data:image/jpeg;base64,${jpeg.toString("base64")}">${marks.map(drawMark)}
</div><figcaption>${caption}</figcaption></figure>`
}

const pictures = ({ touched, after }: Evidence): Markup => {
  const first = touched && "jpeg" in touched.shot && figure("Touch", touched.shot, touched.marks)
  return markup`<div class="pictures">${first}${figure("After", after)}</div>`
}

const CHANGES: Readonly<Partial<Record<string, string>>> = { "+": "new", "-": "gone", "~": "changed" }

const list = (lines: ReadonlyArray<string>): Markup =>
  markup`<ul class="lines" tabindex="0">${lines.map((line) => markup`<li class="${CHANGES[line.charAt(0)]}">${line}</li>`)}</ul>`

/** What has come is of more interest than what has gone, so it goes first. */
const changes = (diff: ReadonlyArray<string>): Markup =>
  diff.length === 0
    ? markup`<p class="muted">No change on the screen.</p>`
    : markup`<h4>Changes on the screen</h4>${list(diff.toSorted((a, b) => Number(a.startsWith("-")) - Number(b.startsWith("-"))))}`

const stepItem = (step: StepLog): Markup => {
  const { status, evidence } = step
  return markup`<li class="step ${status}"><div class="about">
<div class="title"><span class="number" title="${status.replace("_", " ")}">${SIGNS[status]} ${step.step}</span><h3>${step.summary}</h3>
${status === "not_run" ? "not run" : markup`<time>${seconds(step.millis)}</time>`}</div>
${notesOn(step).map((note) => markup`<p>${note}</p>`)}${evidence?.diff && changes(evidence.diff)}
</div>${evidence && pictures(evidence)}</li>`
}

const stopNotice = ({ headline, advice, nearest, screen }: Account): Markup =>
  markup`<div class="account"><p><strong>${headline}</strong></p><p>${advice}</p>
${nearest.length > 0 && markup`<h4>Nearest to the target</h4>${list(nearest)}`}
${screen.length > 0 && markup`<details><summary>Everything on the screen</summary>${list(screen)}</details>`}</div>`

const flowSection = (flow: FlowLog, at: number): Markup => {
  const account = accountOf(flow)
  return markup`<section id="flow-${at}" class="${flow.verdict}"><header>
<div class="title"><h2>${flow.name}</h2><span class="badge">${VERDICTS[flow.verdict]}</span><time>${seconds(flow.millis)}</time></div>
<p>${flow.description}</p><code class="muted">${flow.path}</code></header>
${account && stopNotice(account)}<ol>${flow.steps.map(stepItem)}</ol></section>`
}

/** One page that needs no other file and runs no script. */
export const toReport = (suite: SuiteLog): string => {
  const { flows, startedAt } = suite
  const started = `${new Date(startedAt).toISOString().slice(0, 16).replace("T", " ")} UTC`
  const links = flows.map(
    ({ name, verdict }, at) => markup`<a class="badge ${verdict}" href="#flow-${at}">${name}: ${VERDICTS[verdict]}</a>`
  )
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>Flows: ${tally(suite)}</title><style>${new Markup(STYLE)}</style></head>
<body><header><h1>${tally(suite)}</h1>
<p class="muted">${started} · ${seconds(totalMillis(suite))} · iphone-use ${VERSION}</p>
${flows.length > 1 && markup`<nav>${links}</nav>`}</header>
<main>${flows.map(flowSection)}</main></body></html>
`.source
}
