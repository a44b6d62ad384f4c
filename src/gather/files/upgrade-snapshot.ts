// Format 1 began without these fields. They are filled in as a snapshot is read.
import type { SkipCode, Skipped } from '../../engine/index.ts';
import { kinds } from '../../k8s/kinds/index.ts';
import type { Entry } from './snapshot-format.ts';

const versions = new Map(kinds.map(({ id, apiVersion }) => [id, apiVersion]));

export function upgradeGap(gap: Partial<Skipped> | undefined, otherwise: SkipCode): void {
  if (!gap || gap.code) return;
  const needs = /^forbidden: needs (.*)/.exec(gap.reason ?? '')?.[1];
  const isAbsent = /^(not in the input|only manifests)/.test(gap.reason ?? '');
  Object.assign(gap, needs ? { code: 'forbidden', needs } : { code: isAbsent ? 'not-in-input' : otherwise });
}

export function upgradeEntry(entry: Entry): void {
  if ('object' in entry) entry.object.apiVersion ||= versions.get(entry.of) ?? '';
  else if ('read' in entry) upgradeGap(entry.read.gap, 'failed');
  else if ('observation' in entry) upgradeGap(entry.observation.gap, 'not-tested');
}
