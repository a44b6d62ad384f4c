import { byHand, inlineCommand } from '../../actions/index.ts';
import {
  availabilityOf,
  callsOf,
  compareText,
  defineCheck,
  type Fault,
  fromLog,
  fromProbe,
  only,
} from '../../engine/index.ts';
import { oddWorkloads } from '../../facts/calls/in-trouble.ts';
import { ON_NODE } from '../../facts/calls/waits.ts';
import { leaveNode, nodeRef, sweepAgain } from '../../facts/nodes/health.ts';
import { hosts } from '../../facts/subjects/nodes.ts';
import { nodesOf } from '../../k8s/pods.ts';
import { cutOffBy, dialledLinks, loggedLinks } from './lib/node-links.ts';
import { failingNetworkPlugins } from './node-not-ready.ts';

export const nodeCutOff = defineCheck({
  id: 'node-cut-off',
  title: 'Pods on one node and pods on the others cannot reach each other',
  explanation: `Several callers cannot connect to several Services, and each of those calls crosses into or out of one node, with no
    NetworkPolicy in the way. With --probe deep or --from, pods on each node dial pods on each node, which confirms it. Between just two nodes
    nothing shows which end is at fault.`,
  subject: hosts,
  aspect: 'calls',
  run(view, name) {
    const dialled = dialledLinks(view, view.scope);
    const links = dialled.length > 0 ? dialled : loggedLinks(view, view.scope);
    const cut = cutOffBy(links);
    // Where the twins on one of them work, the other is at fault.
    const isOdd = (node: string) =>
      oddWorkloads(view, view.scope).some(({ failing }) => only(nodesOf(failing)) === node);
    // Where every Service has pods on every node, the logs fit any node.
    if (!cut.includes(name) || cut.length > 2) return undefined;
    const lost = links.filter(({ works }) => !works);
    const lostFrom = (node: string) => lost.filter(({ from }) => from === node).length;
    const [node = name, other] = cut.toSorted(
      (a, b) => Number(isOdd(b)) - Number(isOdd(a)) || lostFrom(b) - lostFrom(a) || compareText(a, b),
    );
    const isEither = other !== undefined && lostFrom(other) > 0;
    if (!isEither && dialled.length === 0 && isOdd(node)) return undefined;
    const look = "Check the network plugin's pod on each node, their routes, and that their firewalls pass its tunnel";
    const confirm =
      dialled.length > 0
        ? []
        : [
            `Confirm it by dialling between the nodes: ${inlineCommand(view, [...sweepAgain(view), '--probe', 'deep'])}`,
          ];
    const within = links.find(({ works, from, to }) => works && only(to) === from && dialled.length > 0);
    return {
      object: nodeRef(node),
      key: ON_NODE.network,
      ...(dialled.length > 0 ? { severity: 'warning' } : { severity: 'info', untilNeeded: { isHidden: true } }),
      confidence: dialled.length > 0 ? 'confirmed' : 'likely',
      summary: `The pod network between it and ${other ?? 'the other nodes'} is broken: connections from one to the other get no answer`,
      evidence: [...lost.slice(0, 3), ...(within ? [within] : [])].map(({ text }) =>
        dialled.length > 0 ? fromProbe(text) : fromLog(text),
      ),
      fixes: [
        ...(other === undefined || isOdd(node) ? leaveNode(view, node, [], look) : []),
        byHand('Repair the network between the nodes', look, ...confirm),
      ],
      verify: sweepAgain(view),
      dependsOn: cut.flatMap((each) => [
        { ...availabilityOf(nodeRef(each)), accepts: ({ severity }: Fault) => severity === 'error' },
        {
          ...callsOf(nodeRef(each)),
          accepts: ({ key }: Fault) => key === ON_NODE.proxy || key === ON_NODE.connections,
        },
        ...failingNetworkPlugins(view, each).map(availabilityOf),
      ]),
    };
  },
});
