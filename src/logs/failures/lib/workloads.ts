import { objectNamed } from '../../advice.ts';
import type { Names } from '../../diagnosis.ts';
import { IS, named, qualified, re, type Sighting } from '../../rule.ts';

// What the scheduler, the kubelet and controllers say of other pods, in their logs or in pasted events.

export const POD = re`\bpod(?:${IS}|/| )${qualified('pod')}|\bpod/${named('bare')}|"pod": ?\{"name": ?"${named('name')}", ?"namespace": ?"${named('namespace')}`;

export function podIn(text: string): string | undefined {
  const { pod, bare, name, namespace } = POD.exec(text)?.groups ?? {};
  return pod ?? bare ?? (name && namespace && `${namespace}/${name}`);
}

export const withPod = (names: Names, text: string): Names => ({ ...names, pod: podIn(text) });
export const samePod = ({ pod }: Names, { text }: Sighting) =>
  !pod || text.split(/[^\w.-]+/).includes(objectNamed('Pod', pod).name);
export const thePod = (pod?: string) => (pod ? `Pod ${pod}` : 'A pod');
