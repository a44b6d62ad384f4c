import type { Explanation } from '../engine/index.ts';
import { wrap } from './style.ts';

export type Catalogue = Record<string, readonly Explanation[]>;

const paragraphs = (text: string) => text.split(/\n\s*\n/).map((paragraph) => paragraph.replace(/\s+/g, ' ').trim());

export function explanationAsText({ id, title, explanation }: Explanation, width: number): string {
  const blocks = [`${id}: ${title}`, ...paragraphs(explanation)];
  return `${blocks.map((block) => wrap(block, width).join('\n')).join('\n\n')}\n`;
}

export function catalogueAsText(catalogue: Catalogue, width: number): string {
  const ids = Object.values(catalogue).flatMap((entries) => entries.map(({ id }) => id));
  const indent = Math.max(...ids.map((id) => id.length)) + 4;
  const line = ({ id, title }: Explanation) =>
    `  ${id}`.padEnd(indent) + wrap(title, width - indent).join(`\n${' '.repeat(indent)}`);
  const sections = Object.entries(catalogue).map(([heading, entries]) => [heading, ...entries.map(line)].join('\n'));
  return `${sections.join('\n\n')}\n\nFor one in full: kubectl doctor explain ID\n`;
}

export function explanationAsMarkdown({ id, title, explanation }: Explanation): string {
  return `### ${id}\n\n**${title}.** ${paragraphs(explanation).join('\n\n')}\n`;
}

export function catalogueAsMarkdown(catalogue: Catalogue): string {
  return Object.entries(catalogue)
    .map(([heading, entries]) => [`## ${heading}\n`, ...entries.map(explanationAsMarkdown)].join('\n'))
    .join('\n');
}
