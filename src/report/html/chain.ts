import { Graph, layout, type EdgeLabel, type GraphLabel, type NodeLabel } from '@dagrejs/dagre';
import { describeRef, getOrAdd, qualifiedName, type Finding } from '../../engine/index.ts';
import { clip } from '../../text/index.ts';
import { markup, type Markup } from './markup.ts';

const BOX = { width: 240, height: 44 };
/** How many characters of the monospaced font fit a box. */
const MOST_CHARACTERS = 30;

interface Layout {
  width: number;
  height: number;
  tops: number[];
}

const layouts = new Map<number, Layout>();

/** All boxes have one size, so chains of one length share a layout. */
function layoutOf(length: number): Layout {
  return getOrAdd(layouts, length, () => {
    const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>().setGraph({ ranksep: 34, marginx: 2, marginy: 2 });
    const ids = Array.from({ length }, (_, index) => String(index));
    for (const id of ids) graph.setNode(id, { ...BOX });
    layout(graph.setDefaultEdgeLabel(() => ({})).setPath(ids));
    const { width = 0, height = 0 } = graph.graph();
    return { width, height, tops: ids.map((id) => (graph.node(id).y ?? 0) - BOX.height / 2) };
  });
}

/** The end of a name tells replicas and namesakes apart, so a long one loses its middle. */
function shortened(name: string): string {
  return name.length > MOST_CHARACTERS ? clip(name, MOST_CHARACTERS - 10) + name.slice(-10) : name;
}

/** The shapes that every drawing uses. */
export const SHAPES = markup`
  <svg class="shapes" aria-hidden="true"><defs>
    <rect id="box" x="2" width="${BOX.width}" height="${BOX.height}" rx="6"/>
    <path id="arrow" d="M30 -34v32m-5 -7l5 7l5 -7"/>
  </defs></svg>`;

/** The way from the visitor, or the outermost symptom, down to the cause. */
export function drawChain({ chain = [], object, reachedFromOutside }: Finding): Markup {
  const links = (chain.length > 0 ? chain : [object]).map((link, index) => ({
    kind: link.kind,
    name: qualifiedName(link),
    label: describeRef(link),
    relation: chain[index]?.relation,
  }));
  const visitor = { kind: 'Visitor', name: 'outside the cluster', label: 'A visitor', relation: 'reaches' };
  const boxes =
    reachedFromOutside && /^(?:Ingress|HTTPRoute|Gateway|Service)$/.test(links[0]?.kind ?? '')
      ? [visitor, ...links]
      : links;
  const { width, height, tops } = layoutOf(boxes.length);
  const drawn = boxes.map(({ kind, name }, index) => {
    const isCause = index === boxes.length - 1;
    const arrow = index > 0 && markup`<use href="#arrow"/><text x="42" y="-13">${boxes[index - 1]?.relation}</text>`;
    return markup`
      <g transform="translate(0 ${tops[index]})"${isCause && markup` class="cause"`}>
        ${arrow}<use href="#box"/>
        <text x="12" y="17">${isCause ? `✖ ${clip(kind, 22)}: cause` : clip(kind, MOST_CHARACTERS)}</text>
        <text x="12" y="35">${shortened(name)}</text>
      </g>`;
  });
  const words = boxes.flatMap(({ label, relation }) => [label, relation ?? '(the cause)']).join(' ');
  return markup`<svg class="chain" role="img" width="${width}" height="${height}"><title>${words}</title>${drawn}</svg>`;
}
