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
h1, h2, h3, h4, p, ol, ul, figure { margin: 0; padding: 0; }
h1 { font-size: 28px; letter-spacing: -0.02em; }
h2 { font-size: 19px; }
h3, code, .lines { font: 13px/1.55 ui-monospace, "SF Mono", Menlo, "DejaVu Sans Mono", monospace; }
h3 { font-weight: 600; flex: 1; }
h4, figcaption { font-size: 12px; font-weight: 600; color: var(--muted); }
h4 { margin: 14px 0 4px; }
ol, ul { list-style: none; }
a { color: inherit; text-decoration: none; }
.muted, time { color: var(--muted); }
time { white-space: nowrap; font-variant-numeric: tabular-nums; }
.passed { --tone: var(--good); }
.failure, .stopped { --tone: var(--bad); }
.error { --tone: var(--warn); }
.skipped, .not_run { --tone: var(--muted); }
.badge { padding: 2px 10px; border-radius: 99px; font-size: 13px; font-weight: 600; color: var(--tone);
  background: color-mix(in srgb, var(--tone) 13%, transparent); }
nav { display: flex; flex-wrap: wrap; gap: 8px; margin-top: 14px; }
section { margin-top: 24px; border: 1px solid var(--rule); border-radius: 14px; background: var(--card); }
section > header, section > .account, .step { padding: 16px 20px; }
.title { display: flex; align-items: baseline; gap: 10px; }
.title time { margin-left: auto; }
.title .badge { white-space: nowrap; }
.step { display: flex; flex-wrap: wrap; gap: 16px 24px; border-top: 1px solid var(--rule); }
.step.not_run { padding-block: 8px; color: var(--muted); }
.about { flex: 1 1 300px; min-width: 0; }
.about > p { margin-top: 6px; }
.number { min-width: 36px; font-weight: 600; color: var(--tone); white-space: nowrap; }
.account { border-top: 1px solid var(--rule); background: color-mix(in srgb, var(--tone) 7%, transparent); }
.account strong { color: var(--tone); white-space: pre-wrap; }
.lines { max-height: 250px; overflow: auto; padding: 8px 12px; border-radius: 8px; background: var(--well); white-space: pre-wrap; }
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
