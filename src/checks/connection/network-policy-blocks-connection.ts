import { byHand, together } from '../../actions/index.ts';
import {
  availabilityOf,
  defineCheck,
  type Fault,
  fromObject,
  fromProbe,
  groupBy,
  isDefined,
  type KubeObject,
  refOf,
  unique,
  uniqueBy,
  type View,
} from '../../engine/index.ts';
import { OUTCOME_WORDS } from '../../facts/network/client.ts';
import { attempt, clientName, farEnd, type TcpConnection } from '../../facts/network/connection.ts';
import { hasNoListener, listeningOn } from '../../facts/network/listening.ts';
import { inBrief, ofMissingSidecar } from '../../facts/network/policy-fault.ts';
import { computedBlocks, isEnforced, type PolicyBlock } from '../../facts/network/policy-flows.ts';
import { admitting } from '../../facts/network/policy-repair.ts';
import { blamedClause } from '../../facts/network/policy-rule.ts';
import { whyStopped } from '../../facts/network/policy-wording.ts';
import { hostPort } from '../../k8s/network/addresses.ts';
import { listOf } from '../../text/index.ts';
import { isMeantToPass } from './lib/policy-intent.ts';
import { describeSlip, fixSlip, slipBehind } from './lib/policy-slips.ts';
import { connections } from './lib/subject.ts';

const MOST_RULES_SHOWN = 4;

function describeBlock(
  { isLookup, direction, flow }: PolicyBlock,
  { host, port }: TcpConnection,
  client: string,
): string {
  if (isLookup) return `DNS lookups from ${client}`;
  const to = flow.to.pod ? `port ${flow.port} of ${flow.to.pod.metadata.name}` : hostPort(host, port);
  return `${direction} from ${client} to ${to}`;
}

function toFault(view: View, connection: TcpConnection, policy: KubeObject, blocks: PolicyBlock[]): Fault {
  const client = clientName(view, connection);
  const { whole } = attempt(view, connection);
  const sorts = uniqueBy(blocks, ({ direction, isLookup }) => `${direction} ${String(isLookup)}`);
  const reasons = sorts.flatMap((block) => whyStopped(block, policy));
  const slips = blocks.map((block) => slipBehind(view, block));
  const slipped = unique(slips.filter(isDefined));
  const unruled = blocks.filter((_, index) => !slips[index]);
  const repairs = [...slipped.map(fixSlip), ...(unruled.length > 0 ? [admitting(unruled)] : [])];
  const leadsNowhere = ({ flow: { to, port, innerPort }, isLookup }: PolicyBlock) =>
    !isLookup && to.pod && hasNoListener(listeningOn(view, to.pod, innerPort ?? port, { suspect: true }));
  const tried =
    whole && whole !== 'open'
      ? [fromProbe(`${hostPort(connection.host, connection.port)} ${OUTCOME_WORDS[whole]} from ${client}`)]
      : [];
  return {
    object: refOf(policy),
    severity: 'error',
    confidence: blocks.some(({ outcome, isByProxy }) => outcome && (!isByProxy || outcome === 'unresolved'))
      ? 'confirmed'
      : 'likely',
    summary: `It blocks ${listOf(sorts.map((block) => describeBlock(block, connection, client)))}${inBrief(blocks[0])}`,
    unless: blocks.find(({ unless }) => unless)?.unless,
    evidence: [
      ...[...slipped.map(describeSlip), ...unique(reasons).slice(0, MOST_RULES_SHOWN)].map(fromObject),
      ...tried,
    ],
    affects: [farEnd(view, connection)],
    fixes: [together(repairs)],
    // A policy that admits the right port is not to blame for a Service that has the wrong one.
    dependsOn: connection.service && blocks.every(leadsNowhere) ? [availabilityOf(refOf(connection.service))] : [],
    ...ofMissingSidecar(view, blocks),
  };
}

function toNote(view: View, connection: TcpConnection, policy: KubeObject, blocks: PolicyBlock[]): Fault {
  const name = connection.service?.metadata.name ?? '';
  const fault = toFault(view, connection, policy, blocks);
  const summary = `It keeps ${clientName(view, connection)} from Service ${name}, and that seems to be on purpose`;
  const fixes = [
    byHand(`If it should get through, ask about the Service ${name} by name, which prints the rule to add`),
  ];
  return {
    ...fault,
    object: refOf(policy),
    sameAs: undefined,
    key: 'meant',
    severity: 'info',
    intended: true,
    summary,
    fixes,
  };
}

export const policyBlocks = defineCheck({
  id: 'network-policy-blocks-connection',
  title: 'A policy blocks the connection',
  explanation: `A policy isolates the client's egress or the target's ingress, and no rule admits this connection, or the
    DNS lookup before it. Policies see the pod's own port, not the Service's. The fix adds the one rule that is missing,
    never an allow-all, or corrects a mistyped label. In a sweep it is only a note, unless the client's settings name the
    Service or a rule was clearly written for it.

    It needs --from, to know who connects. A connection that works overrules the policies, as not every network plugin
    enforces them; a mesh's proxy accepts a connection before it refuses, so there it proves nothing. The admin and
    cluster network policies and those of Cilium, Calico, Istio and Linkerd count too. A cloud's security groups do not.`,
  subject: connections,
  aspect: 'availability',
  run(view, connection) {
    const enforced = computedBlocks(view, connection).filter((block) => isEnforced(view, block));
    const byPolicy = groupBy(enforced, (block) => slipBehind(view, block)?.policy ?? blamedClause(block)?.policy);
    return [...byPolicy].flatMap(([policy, blocks]) => {
      if (!policy) return [];
      const wrong = blocks.filter((block) => isMeantToPass(view, connection, block));
      return wrong.length > 0 ? toFault(view, connection, policy, wrong) : toNote(view, connection, policy, blocks);
    });
  },
});
