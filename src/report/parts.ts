// What a finding says, part by part. Every format for people lays out these parts, and words nothing on its own.
import { type Command, doctor, type Finding, type Fix, isQuoted, type Onset } from '../engine/index.ts';
import { quoteCommand } from '../text/index.ts';
import type { Style } from './style.ts';
import { changesBefore, onsetOf } from './timeline.ts';
import { affected, alertLines, fixTitle, otherCauses, type Shortened, splitAtCommand } from './wording.ts';

export type Passage =
  | ({ as: 'sentence' | 'caution' } & Shortened)
  /** One of a list. `command` ends it, and must stay whole to be pasted. */
  | { as: 'item' | 'step'; text: string; command?: string }
  /** What a program wrote, and not we. */
  | { as: 'quote'; text: string; source: string }
  | { as: 'commands'; lines: string[] };

export interface FindingPart {
  label: string;
  blocks: Passage[];
}

const ONSETS: Record<Onset, string> = {
  'at-once': 'as soon as the change is made',
  'during-rollout': 'during the rollout',
  'next-restart': 'when a pod next starts',
};

const sentence = (text: string): Passage => ({ as: 'sentence', text });
const item = (text: string): Passage => ({ as: 'item', text });

export function partsOfFinding(finding: Finding, { shell, takenAt }: Style): FindingPart[] {
  const { id, table, when, affects, verify, severity } = finding;
  const commands = (all: readonly Command[]): Passage[] =>
    all.length > 0 ? [{ as: 'commands', lines: all.map((each) => quoteCommand(each, shell)) }] : [];
  const withCommand = (as: 'item' | 'step', whole: string): Passage => {
    const [text, command] = splitAtCommand(whole, finding);
    return { as, text, command };
  };
  const evidence = finding.evidence.flatMap((each): Passage[] => {
    if (isQuoted(each)) return [{ as: 'quote', ...each }];
    // A table stands for the evidence that was read from objects.
    return each.source !== 'object' ? [item(each.text)] : table ? [] : [withCommand('item', each.text)];
  });
  const fixPart = (fix: Fix, index: number): FindingPart => ({
    label: index === 0 ? 'Fix' : 'Or',
    blocks: [
      sentence(fixTitle(fix)),
      ...(fix.steps ?? []).map((step) => withCommand('step', step)),
      ...commands(fix.commands),
      ...(fix.caution ? [{ as: 'caution' as const, text: fix.caution }] : []),
    ],
  });
  const onset = onsetOf(finding, takenAt);
  const parts: FindingPart[] = [
    { label: 'Evidence', blocks: evidence },
    { label: 'Began', blocks: onset ? [sentence(onset)] : [] },
    { label: 'Changed', blocks: changesBefore(finding, takenAt).map(item) },
    { label: 'When', blocks: when ? [sentence(ONSETS[when])] : [] },
    { label: 'Alerts', blocks: alertLines(finding).map(item) },
    { label: 'Affects', blocks: affects.length > 0 ? [{ as: 'sentence', ...affected(finding) }] : [] },
    ...otherCauses(finding).map((other) => ({ label: 'Also fits', blocks: [sentence(other)] })),
    ...(finding.inProgress ? [] : finding.fixes.map(fixPart)),
    { label: 'Verify', blocks: commands(verify && severity !== 'info' ? [verify] : []) },
    { label: 'More', blocks: commands([doctor(undefined, 'explain', id)]) },
  ];
  return parts.filter(({ blocks }) => blocks.length > 0);
}
