// The map of a namespace: what calls what, with the way to each cause marked.
import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel } from '@dagrejs/dagre';
import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';
import {
  describeRef,
  type Finding,
  type MapLink,
  qualifiedName,
  type Ref,
  refKey,
  uniqueBy,
} from '../../engine/index.ts';
import { count, printable } from '../../text/index.ts';
import { relationInWords } from '../wording.ts';
import { causeLabel, namesACause } from './chain.ts';
import { type Content, markup } from './markup.ts';

const MOST_LINKS = 60;
/** A name is wrapped at so many columns. Each line is drawn to a set length, so no font can leave its box. */
const COLUMNS = 24;
const [CELL, LINE, PADDING] = [7.2, 15, 8];
const WIDEST = 1300;

type DrawnLink = MapLink & { isFailing?: boolean };
/** By the key of its object, the finding that blames it and the finding's anchor. */
type Causes = Map<string, { finding: Finding; anchor: string }>;

function failingLinks({ chain = [] }: Finding): DrawnLink[] {
  return chain.flatMap((from, at) => {
    const to = chain[at + 1];
    return to && from.relation ? { from, to, relation: from.relation, isFailing: true } : [];
  });
}

function linesOf(object: Ref, namespace: string, blamedBy: Finding | undefined): string[] {
  const name = object.namespace === namespace ? object.name : qualifiedName(object);
  const wrapped = (text: string) => wrapAnsi(printable(text), COLUMNS, { hard: true }).split('\n');
  return [...wrapped(blamedBy ? causeLabel(blamedBy) : object.kind), ...wrapped(name)];
}

function laidOut(boxes: ReadonlyMap<string, string[]>, links: readonly DrawnLink[], rankdir: 'LR' | 'TB') {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  graph.setGraph({ rankdir, nodesep: 14, ranksep: 24, marginx: 2, marginy: 2 });
  for (const [key, lines] of boxes) {
    const width = Math.max(...lines.map((line) => stringWidth(line))) * CELL + 2 * PADDING;
    graph.setNode(key, { width, height: lines.length * LINE + PADDING });
  }
  for (const { from, to, relation } of links)
    graph.setEdge(refKey(from), refKey(to), { width: relation.length * 6, height: LINE, labelpos: 'c' });
  layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  return { graph, width: Math.ceil(width), height: Math.ceil(height) };
}

function drawLinks(links: readonly DrawnLink[], namespace: string, causes: Causes, hit: ReadonlySet<string>): Content {
  const objects = uniqueBy(
    links.flatMap(({ from, to }) => [from, to]),
    refKey,
  );
  const boxes = new Map(
    objects.map((each) => [refKey(each), linesOf(each, namespace, causes.get(refKey(each))?.finding)]),
  );
  const across = laidOut(boxes, links, 'LR');
  const down = across.width > WIDEST ? laidOut(boxes, links, 'TB') : across;
  const { graph, width, height } = down.width < across.width ? down : across;
  const arrows = links.map(({ from, to, relation, isFailing }) => {
    const { points = [], x = 0, y = 0 } = graph.edge(refKey(from), refKey(to));
    return markup`
      <g class="link${isFailing && ' failing'}"><title>${describeRef(from)} ${relationInWords(relation)} ${describeRef(to)}</title>
      <polyline points="${points.map((point) => `${Math.round(point.x)},${Math.round(point.y)}`).join(' ')}"/>
      <text x="${Math.round(x)}" y="${Math.round(y) - 4}">${relationInWords(relation)}</text></g>`;
  });
  const drawn = [...boxes].map(([key, lines]) => {
    const { x = 0, y = 0, ...size } = graph.node(key);
    const cause = causes.get(key);
    const texts = lines.map(
      (line, at) =>
        markup`<text x="${PADDING}" y="${(at + 1) * LINE}" textLength="${(stringWidth(line) * CELL).toFixed(1)}">${line}</text>`,
    );
    const box = markup`
      <g class="box${cause ? ` cause ${cause.finding.severity}` : hit.has(key) && ' failing'}" transform="translate(${Math.round(x - size.width / 2)} ${Math.round(y - size.height / 2)})">
      <rect width="${size.width.toFixed(1)}" height="${size.height}" rx="6"/>${texts}</g>`;
    return cause ? markup`<a href="#${cause.anchor}">${box}</a>` : box;
  });
  return markup`
    <svg class="map" width="${width}" viewBox="0 0 ${width} ${height}">
    <marker id="tip" refX="8" refY="4" markerWidth="8" markerHeight="8" markerUnits="userSpaceOnUse" orient="auto"><path d="M0 0L8 4L0 8z"/></marker>
    ${arrows}${drawn}</svg>`;
}

export function drawMap(
  { namespace, links }: { namespace: string; links: readonly MapLink[] },
  findings: readonly Finding[],
  anchors: readonly string[],
): Content {
  const own = findings
    .map((finding, at) => ({ finding, anchor: anchors[at] ?? '' }))
    .filter(({ finding }) => namesACause(finding))
    .filter(({ finding }) => [finding.object, ...finding.affects].some((each) => each.namespace === namespace));
  const causes: Causes = new Map(own.toReversed().map((each) => [refKey(each.finding.object), each]));
  const hit = new Set(own.flatMap(({ finding }) => [finding.object, ...finding.affects].map(refKey)));
  const isHit = (object: Ref) => hit.has(refKey(object));
  const known = links.map((link): DrawnLink => ({ ...link, isFailing: isHit(link.from) && isHit(link.to) }));
  const nearness = ({ from, to }: DrawnLink) => Number(isHit(from)) + Number(isHit(to));
  const all = uniqueBy(
    [...own.flatMap(({ finding }) => failingLinks(finding)), ...known.sort((a, b) => nearness(b) - nearness(a))],
    ({ from, to }) => `${refKey(from)} ${refKey(to)}`,
  );
  if (all.length === 0) return undefined;
  const left = all.length - MOST_LINKS;
  return markup`
    ${drawLinks(all.slice(0, MOST_LINKS), namespace, causes, hit)}
    <p><small>It shows what this run read of routes, selectors, settings and logs.${own.length > 0 && ' A dashed red line leads to a cause.'}
    ${left > 0 && ` It leaves out ${count(left, 'link')}, the furthest from any fault.`}</small></p>`;
}
