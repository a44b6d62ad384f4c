import type { V1ConfigMap } from '@kubernetes/client-node';
import { isRecord, unique } from '../../engine/index.ts';
import { clip, isMasked, keepSetting, keepText, maskNamedValue } from '../../text/index.ts';
import { lastApplied } from '../writes.ts';
import { ConfigMap } from './configuration.ts';
import { defineKind, readAgain } from './define-kind.ts';

const MOST_KEYS = 12;
const MOST_LINES = 3;

export interface EditedSetting {
  key: string;
  /** Masked. Absent where the key was added or removed. */
  from?: string;
  to?: string;
  /** The value is a file, and these are only its lines that differ. */
  isFile?: boolean;
}

function linesOnlyIn(key: string, text: string, other: string): string {
  const shared = new Set(other.split('\n'));
  const own = text.split('\n').filter((line) => !shared.has(line) && line.trim());
  return own
    .slice(0, MOST_LINES)
    .map((line) => clip(keepText(maskNamedValue(key, line.trim())), 200))
    .join('\n');
}

function edited(key: string, from: unknown, to: unknown): EditedSetting {
  const [before, after] = [from, to].map((value) => (typeof value === 'string' ? value : undefined));
  if (before?.includes('\n') || after?.includes('\n')) {
    return {
      key,
      from: linesOnlyIn(key, before ?? '', after ?? ''),
      to: linesOnlyIn(key, after ?? '', before ?? ''),
      isFile: true,
    };
  }
  const was = before && keepSetting(key, before);
  // A key that held something harmless is no credential, so plain words are kept of its new value too.
  const now = after && keepSetting(key, after);
  return {
    key,
    from: was,
    to: after && before && was === before && isMasked(now) ? keepText(maskNamedValue(key, after)) : now,
  };
}

/** A second reading of a ConfigMap, asked for only where an edit of it is to be shown. */
export const EditedConfigMap = defineKind<V1ConfigMap>()({
  ...readAgain(ConfigMap, 'edited.configmaps'),
  keep: {},
  derive: {
    edited({ metadata, data = {} }): EditedSetting[] {
      const applied = lastApplied(metadata?.annotations)?.data;
      if (!isRecord(applied)) return [];
      const keys = unique([...Object.keys(applied), ...Object.keys(data)]).filter((key) => applied[key] !== data[key]);
      return keys.slice(0, MOST_KEYS).map((key) => edited(key, applied[key], data[key]));
    },
  },
});
