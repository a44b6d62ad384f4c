import { availabilityOf, defineCheck, fromLog, fromObject, only, refOf, type View } from '../../engine/index.ts';
import { blocksOf, isIsolated, lookupBlocksOf, partyOf, type Block } from '../../facts/network/policy-flows.ts';
import { appendRules, missingRule, policyToChange } from '../../facts/network/policy-rule.ts';
import { describeRule, whyNotAdmitted } from '../../facts/network/policy-wording.ts';
import { byHand, jsonPatch } from '../../fixes/index.ts';
import type { Pod, Service, ServicePort } from '../../k8s/kinds/index.ts';
import { readyPods } from '../../k8s/network/backends.ts';
import { podPortOf, protocolOf } from '../../k8s/network/ports.ts';
import { isUnresolved, networkFailure, peersOf, type Peer } from './lib/peers.ts';
import { failingContainers } from './lib/symptoms.ts';
import { named, startingGrace, type Trouble } from './lib/trouble.ts';

function blocksOnTheWay(view: View, client: Pod, service: Service | undefined, port: ServicePort | undefined): Block[] {
  const [server] = service && port ? readyPods(view, service) : [];
  const podPort = server && port && podPortOf(port, server);
  if (!port || !server || !podPort) return [];
  const flow = { from: partyOf(view, client), to: partyOf(view, server), port: podPort, protocol: protocolOf(port) };
  return blocksOf(view, flow);
}

function blocksTo(view: View, trouble: Trouble, { service, port }: Peer): Block[] {
  const { pod } = trouble;
  const ports = (service?.spec?.ports ?? []).filter((each) => protocolOf(each) === 'TCP');
  const dialled = port ? ports.find((each) => each.port === port) : only(ports);
  const mayBeLookup = !networkFailure(view, trouble) || isUnresolved(view, trouble);
  const lookup = mayBeLookup && isIsolated(view, pod, 'egress') ? lookupBlocksOf(view, partyOf(view, pod)) : [];
  // A policy on the connection itself does not explain a name that fails.
  if (lookup.length === 0 && isUnresolved(view, trouble)) return [];
  return [...lookup, ...blocksOnTheWay(view, pod, service, dialled)];
}

export const blockedByPolicy = defineCheck({
  id: 'workload-blocked-by-policy',
  title: 'A NetworkPolicy keeps a container from the Service that it needs',
  explanation:
    'A container crashes, stays unready or waits because it cannot reach a Service that has ready pods, and the policies do not admit that connection, or the DNS lookup before it. This is computed and not tried, so it is only likely: kubectl doctor tcp HOST:PORT --from POD tries it. The fix adds the missing rules alone.',
  subject: failingContainers,
  run(view, { trouble }) {
    // With a client to connect from, the connection checks judge policies by trying.
    if (trouble.problem === 'waiting' || view.scope.from) return undefined;
    for (const peer of peersOf(view, trouble).filter(({ service, isDialled }) => service && isDialled)) {
      const blocks = blocksTo(view, trouble, peer);
      const policy = blocks[0] && policyToChange(blocks[0]);
      if (!policy) continue;
      const own = blocks.filter((block) => policyToChange(block) === policy);
      const rules = (['egress', 'ingress'] as const).map((direction) => {
        const lacking = own.filter((block) => block.direction === direction);
        return { direction, missing: lacking.flatMap((block) => missingRule(policy, block) ?? []) };
      });
      const steps = rules.flatMap(({ direction, missing }) => appendRules(policy, direction, missing));
      const admitted = rules.flatMap(({ direction, missing }) =>
        missing.map((rule) => `${direction} ${direction === 'egress' ? 'to' : 'from'} ${describeRule(rule)}`),
      );
      const summary = `If it should be allowed, admit ${admitted.join('; and ') || 'this connection'}`;
      const who = `${named(trouble).toLowerCase()} of ${trouble.pod.metadata.name}`;
      const reasons = new Set(own.flatMap(({ flow, direction }) => whyNotAdmitted(policy, flow, direction)));
      return {
        object: refOf(policy),
        severity: 'error',
        confidence: 'likely',
        summary: `It keeps ${who} from ${own[0]?.isLookup ? 'looking up' : 'reaching'} ${peer.host}`,
        evidence: [...(peer.line ? [fromLog(peer.line)] : []), ...[...reasons].slice(0, 4).map(fromObject)],
        fixes: [
          steps.length > 0
            ? { summary, risk: 'safe', commands: [jsonPatch(refOf(policy), ...steps)], change: 'add the rule' }
            : byHand(summary),
        ],
        dependsOn: [availabilityOf(peer.ref)],
        ...(trouble.problem !== 'crashing' && { grace: startingGrace(trouble.pods) }),
      };
    }
    return undefined;
  },
});
