import { groupBy, type Finding } from '../engine/index.ts';
import { ageOf, count, formatDuration, printable } from '../text/index.ts';
import { type Style, wrap } from './style.ts';
import { headline } from './wording.ts';

/** So few findings need no list, and are never cut short. */
export const FEW = 3;
const MOST_LINES = 30;
/** So that a flood of one fault cannot push the others off the list. */
const MOST_OF_ONE_ID = 10;
const MOST_IDS = 8;

export interface OverviewLine {
  finding: Finding;
  text: string;
}

function oneLine(text: string, width: number): string {
  const [first = '', ...rest] = wrap(text, width - 1);
  return rest.length > 0 ? `${first}…` : first;
}

/** The findings that get a line, and a count of the rest by id. */
export function overview(findings: readonly Finding[], style: Style) {
  const { takenAt, width, full } = style;
  const isCut = !full && findings.length > MOST_LINES;
  const firsts = new Set(
    [...groupBy(findings, ({ id }) => id).values()].flatMap((same) => same.slice(0, MOST_OF_ONE_ID)),
  );
  const listed = new Set(isCut ? findings.filter((finding) => firsts.has(finding)).slice(0, MOST_LINES) : findings);
  const age = ({ since }: Finding) => (since && takenAt ? formatDuration(ageOf(since, Date.parse(takenAt))) : '');
  const ageWidth = findings.some(age) ? 6 : 0;
  const lines = [...listed].map((finding): OverviewLine => ({
    finding,
    text: age(finding).padEnd(ageWidth) + oneLine(headline(finding, style), width - 4 - ageWidth),
  }));
  const unlisted = [
    ...groupBy(
      findings.filter((finding) => !listed.has(finding)),
      ({ id }) => id,
    ),
  ];
  const rest = unlisted.slice(0, MOST_IDS).map(([id, same]) => `and ${same.length} more of ${printable(id)}`);
  const others = unlisted.slice(MOST_IDS).flatMap(([, same]) => same).length;
  if (others > 0) rest.push(`and ${others} of other kinds`);
  return {
    title: `${count(findings.length, 'finding')}, by impact${ageWidth > 0 ? ', with how long ago each began' : ''}`,
    lines,
    rest,
  };
}
