export const STYLESHEET = `
:root { color-scheme: light dark; --page: #fff; --text: #1c2128; --quiet: #57606a; --line: #c9d1d9; --panel: #f4f6f8;
  --red: #b3201c; --red-panel: #fdeceb; --amber: #7d4e00; --amber-panel: #fff4d6; --green: #146c2e; --blue: #0a58b8; }
@media screen and (prefers-color-scheme: dark) {
  :root { --page: #14181d; --text: #e6edf3; --quiet: #a3adb8; --line: #3d444d; --panel: #1f252d;
    --red: #ff9088; --red-panel: #3a1d1d; --amber: #f0c060; --amber-panel: #352b14; --green: #6fd68a; --blue: #82b9ff; }
}
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body { max-width: 70rem; margin: 0 auto; padding: 1rem; background: var(--page); color: var(--text);
  font: 1rem/1.45 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin: 0.5rem 0 0; font-size: 1.5rem; }
h2 { margin: 1.5rem 0 0.5rem; font-size: 1.15rem; }
h3 { margin: 0; font-size: 1.05rem; }
h4 { margin: 0.75rem 0 0.1rem; color: var(--quiet); font-size: 0.85rem; }
p, ul, ol { margin: 0.2rem 0; }
ul, ol { padding-left: 1.5rem; }
a { color: var(--blue); }
h3 a, #index a { color: inherit; }
h3 a:not(:hover) { text-decoration: none; }
:focus-visible { outline: 2px solid var(--blue); outline-offset: 2px; }
small, time, output { color: var(--quiet); }
b { white-space: nowrap; }
code { display: block; font: 0.85rem/1.5 ui-monospace, monospace; white-space: pre-wrap; }
.error, .failed, .destructive { color: var(--red); }
.warning, .disruptive { color: var(--amber); }
.ok, .safe { color: var(--green); }
.info { color: var(--blue); }
.safe, .disruptive, .destructive { padding: 0 0.5em; border: 1px solid; border-radius: 1em; font-size: 0.8rem; }
form { display: flex; flex-wrap: wrap; gap: 0.5rem 1rem; align-items: center; margin-bottom: 0.5rem; }
input, select, button { max-width: 14rem; padding: 0.2rem 0.5rem; border: 1px solid var(--quiet); border-radius: 4px;
  background: var(--page); color: inherit; font: inherit; }
#index { max-height: 22rem; padding: 0 0.3rem; overflow-y: auto; list-style: none; }
#index li { padding: 0.2rem; content-visibility: auto; contain-intrinsic-size: auto 1.85rem; }
#skipped, .caution { padding: 0.4rem 0.8rem; border-left: 4px solid var(--amber); background: var(--amber-panel); }
#skipped { margin-top: 1.5rem; }
#skipped h2 { margin-top: 0.2rem; }
table { border-collapse: collapse; }
th, td { padding: 0.15rem 1rem 0.15rem 0; text-align: left; vertical-align: top; }
.path th { overflow-wrap: normal; }
.wide { margin-top: 0.75rem; overflow-x: auto; }
.wide th, .wide td { min-width: 7rem; padding: 0.3rem 0.6rem; border: 1px solid var(--line); }
.odd { background: var(--amber-panel); }
.odd b { color: var(--amber); font-size: 0.75rem; }
article { display: grid; grid-template-columns: auto minmax(0, 1fr); margin: 1rem 0; padding: 1rem;
  border: 1px solid var(--line); border-radius: 8px; content-visibility: auto; contain-intrinsic-size: auto 22rem; }
article:target { border-color: var(--blue); }
article > h3, article > small { grid-column: 1 / -1; }
article > div { grid-column: 2; }
.shapes { position: absolute; width: 0; height: 0; }
.chain { margin: 1rem 1.5rem 0 0; }
.chain use { fill: var(--panel); stroke: var(--quiet); }
.chain use[href='#arrow'] { fill: none; }
svg text { fill: var(--quiet); font: 12px system-ui, sans-serif; }
.chain text:last-child { fill: var(--text); font-family: ui-monospace, monospace; }
.cause use { fill: var(--red-panel); stroke: var(--red); stroke-width: 2; }
.cause use[href='#arrow'] { stroke-dasharray: 5 3; }
.cause text { fill: var(--red); font-weight: 600; }
.axis { width: 100%; }
.axis line { stroke: var(--quiet); }
.axis .end { stroke: var(--red); stroke-width: 3; }
.axis circle { fill: var(--blue); }
.axis text { text-anchor: middle; }
.axis .first { text-anchor: start; }
.axis .last { text-anchor: end; }
.plots { display: flex; flex-wrap: wrap; gap: 0 1.5rem; }
figure { width: 22.5rem; max-width: 100%; margin: 0.5rem 0 0; }
figcaption { color: var(--quiet); font-size: 0.85rem; }
.plot path, .plot line { fill: none; stroke: var(--quiet); }
.plot polyline { fill: none; stroke: var(--red); stroke-width: 2; }
.plot rect { fill: var(--red); }
.plot .other { stroke: var(--blue); stroke-dasharray: 5 3; }
.plot .end { text-anchor: end; }
.changes { padding-left: 2.2rem; }
.run { position: relative; margin: 0.3rem 0; padding: 0.5rem 0.7rem; border-radius: 6px; background: var(--panel); }
.run code + code { margin-top: 0.3rem; }
.run button { display: none; position: absolute; top: 0.3rem; right: 0.3rem; font-size: 0.8rem; cursor: pointer; }
@media screen { .scripted .run { padding-right: 5rem; } .scripted .run button { display: block; } }
@media (max-width: 42rem) { article { display: block; padding: 0.7rem; } .chain { display: block; margin-right: 0; } }
@media print {
  form { display: none; }
  #index { max-height: none; }
  #index li, article { content-visibility: visible; break-inside: avoid; }
  details::details-content { content-visibility: visible; }
}
`;
