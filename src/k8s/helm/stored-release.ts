import { gunzipSync } from 'node:zlib';
import { parse } from 'yaml';
import { fieldValue, unlessInvalid } from '../../engine/index.ts';
import { SECOND, timestampOf } from '../../text/index.ts';
import { Message } from './protobuf.ts';

/** A release as Helm stores it, secrets and all. It must not outlive `summarise`. */
export interface StoredRelease {
  namespace: string;
  chart: string;
  description: string;
  deployedAt?: string;
  deletedAt?: string;
  /** Helm 4 applied it server-side. */
  isServerSide?: boolean;
  values: unknown;
  manifest: string;
  hooks: { manifest: string; events: string[]; phase?: string; startedAt?: string }[];
}

// A record holds at most 1 MiB, which could unpack to a thousand times that.
const MOST_UNPACKED_BYTES = 32 * 1024 * 1024;
const LONGEST_YAML = 256 * 1024;
const HELM_2_EVENTS = [
  'unknown',
  ...['install', 'delete', 'upgrade', 'rollback'].flatMap((action) => [`pre-${action}`, `post-${action}`]),
];

/** Undefined where it is no YAML, or too long to be worth the time. */
export function parseYaml(text: string): unknown {
  if (text.length > LONGEST_YAML) return undefined;
  return unlessInvalid((): unknown => parse(text, { logLevel: 'silent', uniqueKeys: false }));
}

/** The objects of a manifest; with `sign`, only of the documents that show it. */
export function objectsInManifest(manifest: string, sign = /\S/): unknown[] {
  return manifest
    .split(/^---/m)
    .filter((document) => sign.test(document))
    .map(parseYaml)
    .flatMap((object) => (textOrEmptyAt(object, 'kind').endsWith('List') ? itemsAt(object, 'items') : [object]));
}

export function textOrEmptyAt(object: unknown, path: string): string {
  const value = fieldValue(object, path);
  return typeof value === 'string' ? value : '';
}

export function itemsAt(object: unknown, path: string): unknown[] {
  const value = fieldValue(object, path);
  return Array.isArray(value) ? value : [];
}

/** Go writes a time that was never set as the year 1. */
function timestamp(ms: number): string | undefined {
  return ms > 0 ? timestampOf(ms) : undefined;
}

function fromJson(bytes: Buffer): StoredRelease {
  const release: unknown = JSON.parse(bytes.toString());
  const timeAt = (object: unknown, path: string) => timestamp(Date.parse(textOrEmptyAt(object, path)));
  return {
    namespace: textOrEmptyAt(release, 'namespace'),
    chart:
      `${textOrEmptyAt(release, 'chart.metadata.name')} ${textOrEmptyAt(release, 'chart.metadata.version')}`.trim(),
    description: textOrEmptyAt(release, 'info.description'),
    deployedAt: timeAt(release, 'info.last_deployed'),
    deletedAt: timeAt(release, 'info.deleted'),
    isServerSide: textOrEmptyAt(release, 'apply_method') === 'ssa',
    values: [fieldValue(release, 'config'), fieldValue(release, 'chart.values')],
    manifest: textOrEmptyAt(release, 'manifest'),
    hooks: itemsAt(release, 'hooks').map((hook) => ({
      manifest: textOrEmptyAt(hook, 'manifest'),
      events: itemsAt(hook, 'events').map(String),
      phase: textOrEmptyAt(hook, 'last_run.phase'),
      startedAt: timeAt(hook, 'last_run.started_at'),
    })),
  };
}

/** The numbers are those of the hapi.release and hapi.chart messages. */
function fromProtobuf(bytes: Buffer): StoredRelease {
  const release = new Message(bytes);
  const [info, chart] = [release.message(2), release.message(3)];
  const timeAt = (number: number) => timestamp((info.message(number).number(1) ?? 0) * SECOND);
  return {
    namespace: release.text(8),
    chart: `${chart.message(1).text(1)} ${chart.message(1).text(4)}`.trim(),
    description: info.text(5),
    deployedAt: timeAt(3),
    deletedAt: timeAt(4),
    values: [release.message(4), chart.message(4)].map((config) => parseYaml(config.text(1))),
    manifest: release.text(5),
    hooks: release.messages(6).map((hook) => ({
      manifest: hook.text(4),
      events: hook.enums(5).map((event) => HELM_2_EVENTS[event] ?? 'test'),
    })),
  };
}

/** Reads base64 of JSON (Helm 3 and 4) or protobuf (Helm 2), gzipped or not. Undefined where it is damaged. */
export function decodeRelease(encoded: string): StoredRelease | undefined {
  return unlessInvalid(() => {
    const packed = Buffer.from(encoded, 'base64');
    const isGzip = packed.readUInt16BE(0) === 0x1f8b;
    const bytes = isGzip ? gunzipSync(packed, { maxOutputLength: MOST_UNPACKED_BYTES }) : packed;
    return bytes.toString('latin1', 0, 1) === '{' ? fromJson(bytes) : fromProtobuf(bytes);
  });
}
