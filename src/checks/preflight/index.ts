import { defineCheck, isDefined, ownKind, type Area, type Subject, type View } from '../../engine/index.ts';
import { toHop } from '../helm/lib/hops.ts';
import { cpu, memory } from './lib/capacity.ts';
import { releases, tiller } from './lib/helm.ts';
import { untested, type Item, type Judgement } from './lib/item.ts';
import type { PreflightRef, Requirements } from './lib/requirements.ts';
import { webhooks } from './lib/webhooks.ts';
import { ingressClass } from './preflight-ingress-class.ts';
import { loadBalancer } from './preflight-load-balancer.ts';
import { nodes } from './preflight-nodes.ts';
import { acrossNodes, dns } from './preflight-pod-network.ts';
import { namespace, rights } from './preflight-rights.ts';
import { claims, storageClass } from './preflight-storage-class.ts';
import { version } from './preflight-version.ts';
import { volumes } from './preflight-volumes.ts';

/** In the order of the report's lines. */
const items: readonly Item[] = [
  ...[version, nodes, cpu, memory, storageClass, volumes, claims, dns, acrossNodes, ingressClass, loadBalancer],
  ...[webhooks, tiller, releases, namespace, rights],
];

/** What can't be read costs its own line, and no other. */
function judged(view: View, item: Item, requirements: Requirements): Judgement | undefined {
  const [judgement] = view.optional(() => [item.judge(view, requirements)]) ?? [untested('not tested: see Skipped')];
  return judgement;
}

const byRequirement = { versions: version, nodes, cpu, memory, storageClass, ingressClass, loadBalancer, rights };

/** A requirement that was stated could not be tested, or nothing at all could. */
function isInconclusive(view: View, requirements: Requirements): boolean {
  const statuses = new Map(view.each(items, (item) => [item, judged(view, item, requirements)?.verdict[0]] as const));
  const isUnanswered = ([name, item]: [string, Item]) => {
    const stated = requirements[name as keyof typeof byRequirement];
    return stated !== undefined && stated !== false && statuses.get(item) === 'untested';
  };
  return (
    Object.entries(byRequirement).some(isUnanswered) ||
    [...statuses.values()].every((status) => !status || status === 'untested')
  );
}

const preflights: Subject<Requirements> = {
  area: 'Preflight',
  kinds: [ownKind('Preflight')],
  abstract: true,
  all: () => [],
  load: (_view, { requirements }: PreflightRef) => requirements,
  isInconclusive,
  dependencies: (view, requirements) =>
    view.each(items, (item) => judged(view, item, requirements)?.follow ?? []).flat(),
  path: (view, requirements) =>
    view
      .each(items, (item) => {
        const judgement = judged(view, item, requirements);
        return judgement && toHop(item.label, judgement.verdict);
      })
      .filter(isDefined),
};

export const preflightArea: Area = {
  subjects: [preflights],
  checks: items.flatMap((item) => {
    if (!item.finding) return [];
    const run = (view: View, requirements: Requirements) => [item.judge(view, requirements)?.fault].filter(isDefined);
    return defineCheck({ ...item.finding, subject: preflights, aspect: 'availability', run });
  }),
};
