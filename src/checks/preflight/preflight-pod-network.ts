import { availabilityOf, doctor, fromObject, fromProbe, groupBy, refOf, type View } from '../../engine/index.ts';
import { CLUSTER_DNS, dnsHop } from '../../facts/network/dns.ts';
import { byHand } from '../../fixes/index.ts';
import { NetworkPolicy } from '../../k8s/kinds/index.ts';
import { networkTrial, TRIAL_HOST, type NodeTrial } from '../../k8s/probes/preflight.ts';
import { count, listOf } from '../../text/index.ts';
import { wholeCluster } from '../helm/lib/rights.ts';
import { failed, passed, trialNamespace, untested, type Item } from './lib/item.ts';
import { usableNodes } from './preflight-nodes.ts';

const MOST_NODES = 5;
const ZONE = 'topology.kubernetes.io/zone';

/** A few Linux nodes, from as many zones as there are. */
function sampledNodes(view: View): string[] {
  const linux = usableNodes(view).filter(({ metadata }) => metadata.labels?.['kubernetes.io/os'] !== 'windows');
  return [...groupBy(linux, ({ metadata }) => metadata.labels?.[ZONE]).values()]
    .flatMap((zone) => zone.map(({ metadata }, rank) => ({ name: metadata.name, rank })))
    .sort((a, b) => a.rank - b.rank)
    .slice(0, MOST_NODES)
    .map(({ name }) => name);
}

function trialsIn(view: View, namespace: string): NodeTrial[] | undefined {
  const nodes = view.scope.probe === 'deep' ? view.optional(() => sampledNodes(view)) : undefined;
  return nodes?.length ? view.observe(networkTrial, { namespace, nodes })?.trials : undefined;
}

/** A policy for all of a namespace's pods applies to ours too. Undefined where policies can't be read. */
function blanketPolicies(view: View, namespace: string): NetworkPolicy[] | undefined {
  return view
    .optional(() => view.list(NetworkPolicy, { namespace }))
    ?.filter(({ spec }) => Object.keys(spec?.podSelector?.matchLabels ?? {}).length === 0);
}

const isCut = ({ across }: NodeTrial) => across !== undefined && !['open', 'no-tool'].includes(across.outcome);

export const acrossNodes: Item = {
  label: 'Pod network',
  finding: {
    id: 'preflight-pod-network',
    title: 'Pods on different nodes cannot connect',
    explanation:
      "With --probe deep a pod is started on each of up to five nodes, and each connects to the next. Where that fails twice, the network plugin's traffic between nodes is mostly blocked by a firewall. Under a NetworkPolicy for the whole namespace, a failure proves nothing.",
  },
  judge(view, requirements) {
    const namespace = trialNamespace(view, requirements);
    const trials = trialsIn(view, namespace);
    if (!trials)
      return untested(
        `not tested: ${view.scope.probe === 'deep' ? 'see Skipped' : '--probe deep connects across nodes'}`,
      );
    if (trials.length === 1) return passed('a pod starts; there is no second node to connect to');
    if (trials.some(({ across }) => across?.outcome === 'no-tool')) return untested('not tested: the image has no nc');
    const cut = trials.filter(isCut);
    if (cut.length === 0) return passed(`pods connect across ${count(trials.length, 'node')}`);
    const policies = blanketPolicies(view, namespace);
    if (policies?.[0]) return untested(`not proven: NetworkPolicy ${policies[0].metadata.name} may stop the trial`);
    const pairs = cut.map(({ node, across }) => `${node} to ${across?.node ?? ''}`);
    return failed(`no connection from ${listOf(pairs)}`, {
      object: wholeCluster(view),
      severity: 'error',
      confidence: 'confirmed',
      unless: policies ? undefined : 'a NetworkPolicy stops the trial',
      summary: `Pods cannot connect across nodes: ${listOf(pairs)}`,
      evidence: cut.map(({ across }, index) =>
        fromProbe(`From a pod on ${pairs[index] ?? ''}: ${across?.outcome ?? ''}, twice`),
      ),
      fixes: [
        byHand(
          "Let the network plugin's traffic pass between the nodes",
          'In firewalls and security groups, open what it uses: UDP 8472 or 4789 for VXLAN, UDP 6081 for Geneve, IP protocol 4 and TCP 179 for Calico',
          "Check that its pod on each node is ready, and look at the plugin's own cluster-wide policies",
        ),
      ],
    });
  },
};

export const dns: Item = {
  label: 'DNS',
  finding: {
    id: 'preflight-dns',
    title: "A new pod cannot resolve a Service's name",
    explanation:
      "With --probe deep, pods on up to five nodes look up kubernetes.default.svc. Where the cluster's DNS is down, or pods cannot connect across nodes, that is reported instead.",
  },
  judge(view, requirements) {
    const namespace = trialNamespace(view, requirements);
    const follow = [availabilityOf(CLUSTER_DNS)];
    const { status, text } = dnsHop(view);
    const trials = trialsIn(view, namespace)?.filter(({ byName }) => byName !== 'no-tool') ?? [];
    // A lookup and a connection that both hang look the same.
    const unresolved = trials.filter(({ byName }) => byName === 'unresolved' || byName === 'timed-out');
    if (trials.length === 0) return { verdict: [status, text], follow };
    if (unresolved.length === 0) return passed(`${TRIAL_HOST} resolves on ${count(trials.length, 'node')}`);
    const where = listOf(unresolved.map(({ node }) => node));
    const line = `${TRIAL_HOST} does not answer on ${where}`;
    const [policy] = blanketPolicies(view, namespace) ?? [];
    const isCertain = unresolved.every(({ byName }) => byName === 'unresolved');
    if (!policy && trials.some(isCut)) return { verdict: ['failed', line], follow };
    if (policy && !isCertain)
      return { ...untested(`not proven: NetworkPolicy ${policy.metadata.name} may stop the trial`), follow };
    const failure = fromProbe(
      `${TRIAL_HOST} ${isCertain ? 'did not resolve' : 'timed out'}, twice, in new pods on ${where}`,
    );
    return failed(line, {
      object: policy ? refOf(policy) : wholeCluster(view),
      severity: policy ? 'warning' : 'error',
      confidence: isCertain && !policy ? 'confirmed' : 'likely',
      summary: `New pods on ${where} cannot ${isCertain ? 'resolve' : 'reach'} the cluster's own names`,
      evidence: [failure, fromObject(policy ? 'This policy applies to every pod in the namespace' : text)],
      fixes: [
        policy
          ? byHand('Allow port 53, UDP and TCP, to the cluster DNS, unless the install brings such a policy')
          : {
              summary:
                'Walk the path to the DNS Service; if it is well, check kube-proxy and clusterDNS on those nodes',
              risk: 'safe',
              commands: [doctor('kube-system', 'svc', '--probe', 'deep')],
            },
      ],
      dependsOn: follow,
      passOn: [failure],
    });
  },
};
