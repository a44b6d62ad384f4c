import { type Finding, isKind, Log, qualifiedName } from '../../engine/index.ts';
import { relationInWords } from '../wording.ts';
import { type Content, markup } from './markup.ts';

/** A note blames nothing, and a log only shows a fault. */
export const namesACause = ({ severity, object }: Finding): boolean => severity !== 'info' && !isKind(object, Log);

export const causeLabel = ({ object, confidence }: Finding): string =>
  `${object.kind}: ${confidence === 'likely' ? 'likely cause' : 'cause'}`;

/** The way from the outermost symptom down to the finding's object. One object alone is no way. */
export function drawChain(finding: Finding): Content {
  const { chain = [], severity } = finding;
  if (chain.length < 2) return undefined;
  const boxes = chain.map((link) => {
    const name = markup`<code>${qualifiedName(link)}</code>`;
    if (link.relation) return markup`<li><div>${link.kind}${name}</div><i>${relationInWords(link.relation)}</i></li>`;
    if (!namesACause(finding)) return markup`<li><div>${link.kind}${name}</div></li>`;
    return markup`<li><div class="cause ${severity}">${causeLabel(finding)}${name}</div></li>`;
  });
  return markup`<ol class="chain">${boxes}</ol>`;
}
