// Second readings, which keep what a comparison of clusters needs. No snapshot holds them.
import type { V1Pod } from '@kubernetes/client-node';
import { getOrAdd, isKind, isRecord, type Kind, type KubeObject } from '../../engine/index.ts';
import { maskArguments, maskNamedValue, maskRandomWords } from '../../text/index.ts';
import { defineKind, readAgain } from './define-kind.ts';
import { whole } from './fields.ts';
import { Pod } from './pod.ts';
import { Secret } from './secret.ts';

/** An object of any kind, with all that was asked for in it: no metadata and no status. */
export interface AnyObject extends KubeObject {
  content: Record<string, unknown>;
}

const DEEPEST = 40;
const NOT_ASKED_FOR = ['apiVersion', 'kind', 'metadata', 'status'];

function masked(value: unknown, name: string, depth = 0): unknown {
  if (typeof value === 'string') return name === 'image' ? value : maskRandomWords(maskNamedValue(name, value));
  if (depth > DEEPEST) return undefined;
  if (Array.isArray(value)) {
    const words = value.every((item) => typeof item === 'string') ? maskArguments(value) : value;
    return words.map((item) => masked(item, name, depth + 1));
  }
  if (!isRecord(value)) return value;
  const nameOf = (key: string) => (key === 'value' && typeof value.name === 'string' ? value.name : key);
  const kept = Object.entries(value).filter(([key, inner]) => inner !== null && key !== 'caBundle');
  return Object.fromEntries(kept.map(([key, inner]) => [key, masked(inner, nameOf(key), depth + 1)]));
}

const present = (keys: readonly string[]) => Object.fromEntries(keys.map((key) => [key, 'set']));

function contentOf(kind: Kind, raw: Record<string, unknown>): AnyObject['content'] {
  if (isKind(kind, Secret)) {
    const { type = 'Opaque', keys } = Secret.reduce(raw);
    return { type, data: present(keys) };
  }
  const asked = Object.entries(raw).filter(([key]) => !NOT_ASKED_FOR.includes(key) && key !== 'binaryData');
  const content = masked(Object.fromEntries(asked), '') as AnyObject['content'];
  return isRecord(raw.binaryData) ? { ...content, binaryData: present(Object.keys(raw.binaryData)) } : content;
}

const readings = new Map<Kind, Kind<AnyObject>>();

export function asCompared(kind: Kind): Kind<AnyObject> {
  return getOrAdd(readings, kind, () => {
    const reading = defineKind<Record<string, unknown>>()({
      ...readAgain(kind, `compared.${kind.resource}`),
      keep: {},
      derive: { content: (raw) => contentOf(kind, raw) },
    });
    return reading;
  });
}

export const RunningImages = defineKind<V1Pod>()({
  id: 'images.pods',
  kind: 'Pod',
  apiVersions: ['v1'],
  plural: 'pods',
  namespaced: true,
  numerous: true,
  keep: { spec: { containers: whole('name', 'image') }, status: { containerStatuses: whole('name', 'imageID') } },
});

/** Files are read once, so each object is read in every way that a comparison may ask for. */
export const comparedReadings = (kind: Kind): Kind[] => [isKind(kind, Pod) ? RunningImages : asCompared(kind)];
