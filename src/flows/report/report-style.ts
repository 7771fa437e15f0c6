export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f4f4f7; --card: #fff; --well: #f4f4f7; --ink: #1c1c1e; --muted: #63636b; --rule: #dfdfe5;
  --good: #17753a; --bad: #c4222d; --warn: #8f5a00; --mark: #ff2d55;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #111113; --card: #1c1c1f; --well: #28282c; --ink: #f2f2f5; --muted: #a4a4ad; --rule: #36363c;
    --good: #55d07d; --bad: #ff7b7f; --warn: #f0b849;
  }
}
* { box-sizing: border-box; }
body { margin: 0 auto; max-width: 1040px; padding: 40px 20px 64px; background: var(--page); color: var(--ink);
  font: 15px/1.5 -apple-system, system-ui, "Segoe UI", sans-serif; overflow-wrap: anywhere; }
h1, h2, h3, h4, p, pre, ul, figure { margin: 0; padding: 0; }
h1 { font-size: clamp(20px, 5.4vw, 28px); letter-spacing: -0.02em; }
h2 { font-size: 17px; }
h3, code, .lines { font: 13px/1.55 ui-monospace, "SF Mono", Menlo, "DejaVu Sans Mono", monospace; }
h3 { font-weight: 600; flex: 1; }
h4, figcaption { font-size: 12px; font-weight: 600; color: var(--muted); }
h4 { margin: 14px 0 4px; }
ul { list-style: none; }
a { color: inherit; text-decoration: none; }
.muted, time { color: var(--muted); }
time { white-space: nowrap; font-variant-numeric: tabular-nums; }
.passed { --tone: var(--good); }
.failure, .stopped { --tone: var(--bad); }
.error, .flaky, .warned { --tone: var(--warn); }
.skipped, .not_run { --tone: var(--muted); }
.badge { padding: 2px 10px; border-radius: 99px; font-size: 13px; font-weight: 600; color: var(--tone);
  background: color-mix(in srgb, var(--tone) 13%, transparent); }
nav { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 420px), 1fr)); gap: 12px; margin: 20px 0 28px; }
nav:empty { margin: 10px; }
.lead { display: flex; align-items: flex-start; gap: 16px; padding: 14px; border-radius: 14px;
  border: 1px solid color-mix(in srgb, var(--tone) 35%, transparent); background: color-mix(in srgb, var(--tone) 6%, var(--card)); }
.lead > div { display: grid; gap: 6px; min-width: 0; }
.lead .title { flex-wrap: wrap; gap: 2px 10px; }
.lead figure { flex: none; width: 104px; }
.lead .frame { border-radius: 10px; }
.lead .reason { display: -webkit-box; overflow: hidden; -webkit-box-orient: vertical; -webkit-line-clamp: 4; }
.go { font-size: 13px; font-weight: 600; text-decoration: underline; text-underline-offset: 3px; }
.reason { color: var(--tone); font-weight: 600; white-space: pre-wrap; }
.flow { margin-top: 10px; overflow: hidden; border: 1px solid var(--rule); border-radius: 14px; background: var(--card); }
.flow > summary { padding: 12px 20px; color: var(--ink); font: inherit; }
.flow > summary::-webkit-details-marker { display: none; }
.flow > summary::before { content: "▸"; color: var(--muted); }
.flow[open] > summary::before { content: "▾"; }
.flow > summary:focus-visible, .fold > summary:focus-visible { outline-offset: -3px; }
.flow > header { padding: 0 20px 14px; }
.fold { margin: 0; border-top: 1px solid var(--rule); }
.fold > summary { padding: 10px 20px; font-size: 13px; }
.try > summary { background: var(--well); color: var(--tone); }
.within { margin-bottom: 2px; font-size: 12px; color: var(--muted); }
.title { display: flex; align-items: baseline; gap: 10px; }
.title time { margin-left: auto; }
.title .badge { white-space: nowrap; }
.step { display: flex; flex-wrap: wrap; gap: 16px 24px; padding: 16px 20px; border-top: 1px solid var(--rule); scroll-margin-top: 130px; }
.step.stopped { background: color-mix(in srgb, var(--tone) 8%, transparent); box-shadow: inset 4px 0 var(--tone); }
.step.stopped .lines { background: var(--card); }
.step.stopped .pictures:has(> :only-child:not(.wide)), .step.stopped figure:only-child:not(.wide) { flex-basis: 220px; }
.step.not_run { padding-block: 8px; color: var(--muted); }
.about { flex: 1 1 300px; min-width: 0; }
.about > p { margin-top: 6px; }
.number { min-width: 36px; font-weight: 600; color: var(--tone); white-space: nowrap; }
.lines { max-height: 250px; overflow: auto; padding: 8px 12px; border-radius: 8px; background: var(--well); white-space: pre-wrap; }
p + .lines, summary + .lines { margin-top: 6px; }
.lines li { unicode-bidi: plaintext; text-align: left; }
.lines .new { color: var(--good); }
.lines .gone { color: var(--bad); }
.lines .changed { color: var(--warn); }
details { margin-top: 12px; }
summary { cursor: pointer; font-size: 12px; font-weight: 600; color: var(--muted); }
.pictures { display: flex; flex: 0 1 332px; justify-content: flex-end; gap: 12px; }
figure { flex: 0 1 160px; }
.pictures:has(.wide) { flex-direction: column; justify-content: flex-start; }
figure.wide { flex: none; }
figcaption { margin-top: 4px; text-align: center; }
.frame { position: relative; overflow: hidden; border: 1px solid var(--rule); border-radius: 14px; }
.frame img { display: block; width: 100%; height: auto; }
.frame svg { position: absolute; inset: 0; width: 100%; height: 100%; }
.frame circle { fill: var(--mark); fill-opacity: 0.3; stroke: var(--mark); stroke-width: 5; }
.frame line { stroke: var(--mark); stroke-width: 7; stroke-linecap: round; }
.frame p { padding: 28px 14px; background: var(--well); color: var(--muted); font-size: 12px; text-align: center; }
`
