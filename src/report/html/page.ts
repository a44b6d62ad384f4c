import { createHash } from 'node:crypto';
import { compareText, refKey, unique, type Finding, type Hop, type Report } from '../../engine/index.ts';
import { FEW } from '../overview.ts';
import { type Style, styleFor } from '../style.ts';
import { verdictOfReport } from '../verdict.ts';
import { gapsToShow, HOP_MARKS, tally } from '../wording.ts';
import { findingArticle, linkedHeadline, namespacesOf } from './finding.ts';
import { bullets, openable, sideBySide } from './lists.ts';
import { drawMap } from './map.ts';
import { markup, type Content } from './markup.ts';
import { SCRIPT } from './script.ts';
import { STYLESHEET } from './stylesheet.ts';
import { timeline, timeOf } from './timeline.ts';

const HOP_NAMES = { ok: 'passed', warning: 'at risk', failed: 'failed', untested: 'not tested' };

const digest = (text: string) => createHash('sha256').update(text).digest();
const allow = (text: string) => `'sha256-${digest(text).toString('base64')}'`;

/** The same fault has the same link in a later report. */
function anchorsOf(findings: readonly Finding[]): string[] {
  const taken = new Set<string>();
  return findings.map(({ id, object }) => {
    let anchor = `f${digest(`${id} ${object.context} ${refKey(object)}`).toString('hex', 0, 4)}`;
    while (taken.has(anchor)) anchor += '-';
    taken.add(anchor);
    return anchor;
  });
}

function filters(findings: readonly Finding[]): Content {
  const namespaces = unique(findings.flatMap(namespacesOf)).sort(compareText);
  return markup`
    <form role="search" autocomplete="off" hidden>
      <label>Text <input name="text" type="search" aria-keyshortcuts="/"></label>
      <label>Severity <select name="severity">
        <option value="">All</option><option value="error">Errors</option>
        <option value="warning">Warnings</option><option value="info">Notes</option>
      </select></label>
      <label>Namespace <select name="namespace">
        <option value="">All</option>${namespaces.map((namespace) => markup`<option>${namespace}</option>`)}
      </select></label>
      <output></output>
    </form>`;
}

function hopRow({ status, label, text }: Hop): Content {
  const mark = markup`<b class="${status}" role="img" aria-label="${HOP_NAMES[status]}">${HOP_MARKS[status]}</b>`;
  return markup`<tr><th scope="row">${mark} ${label}</th><td>${text}</td></tr>`;
}

function section(title: string, content: Content, name?: string): Content {
  return content && markup`<section${name && markup` id="${name}"`}><h2>${title}</h2>${content}</section>`;
}

function header(report: Report, links: Content): Content {
  const { title, takenAt } = report;
  const verdict = verdictOfReport(report);
  const heading = verdict
    ? markup`<h1><span class="${verdict.status}">${verdict.text}</span>: ${tally(report)}</h1>`
    : markup`<h1>${tally(report)}</h1>`;
  return markup`
    <header>
      ${heading}
      <p><strong>${title}</strong>${takenAt && markup` · ${timeOf(takenAt)}`}${links}</p>
    </header>`;
}

/** The verdict, then the top finding whole. A filter never hides that one, so that the page does not jump under it. */
function body(report: Report, style: Style): Content {
  const { findings, path, table, map, appendices = [], changes = [], period } = report;
  const anchors = anchorsOf(findings);
  const index = findings.map((finding, at) => markup`<li>${linkedHeadline(finding, anchors[at] ?? '', style)}</li>`);
  const [top, ...others] = findings.map((finding, at) => findingArticle(finding, anchors[at] ?? '', style));
  const drawnMap = map && drawMap(map, findings, anchors);
  const gaps = gapsToShow(report, style);
  const links = [
    drawnMap && markup` · <a href="#map">Map</a>`,
    gaps.length > 0 && markup` · <a href="#skipped">What was skipped</a>`,
  ];
  return markup`
    ${header(report, links)}
    <main>
      ${top}
      ${table && section('Findings by context', sideBySide(table))}
      ${findings.length > FEW && section('All findings, by impact', markup`${filters(findings)}<ol id="index">${index}</ol>`)}
      ${others}
      ${map && section(`What calls what in ${map.namespace}`, drawnMap, 'map')}
      ${path.length > 0 && section('What was checked', markup`<table class="path">${path.map(hopRow)}</table>`)}
      ${changes.length > 0 && section('Changes', timeline(changes, period?.to))}
      ${section('Skipped: neither healthy nor broken', bullets(gaps.map(openable)), 'skipped')}
      ${appendices.map((appendix) => section(appendix.title, bullets(appendix.lines)))}
    </main>`;
}

/** One file that loads nothing. Its policy lets only its own style and script run. */
export function renderHtml(report: Report, style: Style): string {
  const policy = `default-src 'none'; style-src ${allow(STYLESHEET)}; script-src ${allow(SCRIPT)}; base-uri 'none'; form-action 'none'`;
  const head = markup`
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>${report.title}: ${tally(report)}</title>`;
  return [
    `<!doctype html><html lang="en"><head>${head.text}<style>${STYLESHEET}</style></head>`,
    `<body>${markup`${body(report, styleFor(report, style))}`.text}<script>${SCRIPT}</script></body></html>\n`,
  ].join('\n');
}
