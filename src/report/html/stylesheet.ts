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
h1 { margin: 0; font-size: 1.4rem; }
h2 { margin: 1.5rem 0 0.5rem; font-size: 1.1rem; break-after: avoid; }
article h2 { margin: 0; }
dl, dd { margin: 0; }
p, ul, ol { margin: 0.2rem 0; }
ul, ol { padding-left: 1.5rem; }
a { color: var(--blue); }
h2 a, #index a { color: inherit; }
summary { cursor: pointer; }
h2 a:not(:hover) { text-decoration: none; }
:focus-visible { outline: 2px solid var(--blue); outline-offset: 2px; }
small, time, output { color: var(--quiet); }
b { white-space: nowrap; }
code { display: block; font: 0.85rem/1.5 ui-monospace, monospace; white-space: pre-wrap; }
.error, .failed { color: var(--red); }
.warning { color: var(--amber); }
.ok { color: var(--green); }
.info { color: var(--blue); }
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
.path th { white-space: nowrap; }
.sides { margin-top: 0.6rem; break-inside: avoid; }
.sides dl { display: grid; grid-template-columns: repeat(auto-fit, minmax(9rem, 1fr)); gap: 0.3rem; }
.sides dl > div { padding: 0.2rem 0.6rem; border: 1px solid var(--line); border-radius: 4px; }
.sides dt { color: var(--quiet); font-size: 0.85rem; }
.sides dl > .marked { border: 2px solid var(--amber); background: var(--amber-panel); }
.marked dt { color: var(--amber); font-weight: 600; }
.marked dt::before { content: '! '; }
article { margin: 0.75rem 0; padding: 0.8rem 1rem; border: 1px solid var(--line); border-radius: 8px; }
article:nth-of-type(n + 30) { content-visibility: auto; contain-intrinsic-size: auto 22rem; }
article:target { border-color: var(--blue); }
.parts { display: grid; grid-template-columns: 5.5rem minmax(0, 1fr); gap: 0.25rem 0; margin-top: 0.6rem; }
.parts > dt { padding-top: 0.3rem; color: var(--quiet); font-size: 0.85rem; font-weight: 600; }
.item { display: list-item; margin-left: 1.1rem; }
blockquote { margin: 0.2rem 0; padding: 0.1rem 0.6rem; border-left: 3px solid var(--quiet); font: 0.85rem/1.5 ui-monospace, monospace; }
blockquote::before { content: 'from the ' attr(data-source); display: block; color: var(--quiet); font: 0.75rem system-ui, sans-serif; }
.chain, .chain li { display: flex; align-items: center; gap: 0.4rem; max-width: 100%; }
.chain { flex-wrap: wrap; margin-top: 0.6rem; padding: 0; color: var(--quiet); font-size: 0.8rem; }
.chain div { padding: 0.1rem 0.6rem; border: 1px solid; border-radius: 6px; }
.chain code { color: var(--text); }
.chain i { white-space: nowrap; }
.chain i::after { content: ' →'; }
.chain .cause { border-width: 2px; font-weight: 600; }
svg text { fill: var(--quiet); font: 12px system-ui, sans-serif; }
.map { max-width: 100%; }
.map path { fill: var(--quiet); }
.link polyline { fill: none; stroke: var(--quiet); marker-end: url(#tip); }
.link text { font-size: 11px; text-anchor: middle; }
.link.failing polyline { stroke: var(--red); stroke-width: 2; stroke-dasharray: 5 3; }
.box rect { fill: var(--panel); stroke: var(--quiet); }
.box text { fill: var(--text); font-family: ui-monospace, monospace; }
.box text:first-of-type { fill: var(--quiet); }
.box.failing rect { stroke: var(--red); }
.box.cause rect { fill: var(--red-panel); stroke: currentcolor; stroke-width: 3; }
.box.warning rect { fill: var(--amber-panel); }
.box.cause text:first-of-type { fill: currentcolor; font-weight: 600; }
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
.run { position: relative; margin: 0.15rem 0; padding: 0.35rem 0.7rem; border-radius: 6px; background: var(--panel); }
.run code + code { margin-top: 0.3rem; }
.run button { display: none; position: absolute; top: 0.2rem; right: 0.2rem; padding: 0.1rem 0.5rem; font-size: 0.8rem; cursor: pointer; }
@media screen { .scripted .run { padding-right: 5rem; } .scripted .run button { display: block; } }
@media screen and (max-width: 42rem) { article { padding: 0.7rem; } .parts { display: block; } .path th { white-space: normal; overflow-wrap: normal; } }
@media print {
  label { display: none; }
  output { color: inherit; font-weight: 600; }
  #index { max-height: none; }
  #index li, article:nth-of-type(n) { content-visibility: visible; break-inside: avoid; }
}
`;
