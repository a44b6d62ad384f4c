import type { Scenario } from './scenario.ts';

/** What in a scenario's text shows that it can't run on just any cluster. */
const SIGNS: [RegExp, string][] = [
  [/\.(drop|iptables|onNode|beside|auditLog|loadImage)\(|--from|\bdeep\b/, 'access to the nodes'],
  [/\b(node|zone)[12]\b|topology\.kubernetes\.io|\b10\.(0|96|244)\./, "the lab's nodes and addresses"],
  [/lab\.test\/(?!busybox:1)|install[A-Z]\w*\(/, "the lab's images"],
  [/giveAddress\(|"loadBalancer":/, 'a closed network'],
  [/networkPolicy\(|"NetworkPolicy"/, 'a network that enforces no policy'],
  [/\bhelm|tiller/i, "the lab's Helm"],
  [/IPv6/, 'IPv6'],
];

/** What a scenario needs that only the lab has; undefined if it runs on any cluster. */
export function needOfLab(scenario: Scenario): string | undefined {
  if (scenario.needsLab) return scenario.needsLab;
  if (scenario.peers) return 'further clusters';
  const text = JSON.stringify(scenario, (_, value) => (typeof value === 'function' ? String(value) : value));
  return SIGNS.find(([sign]) => sign.test(text))?.[1];
}
