import { uniqueBy } from '../../engine/index.ts';
import { byHand } from '../../actions/index.ts';
import { count, listOf } from '../../text/index.ts';
import { align } from './lib/align.ts';
import type { Comparison, Drift } from './lib/compare.ts';
import { placed, type FleetCheck, type FleetFix } from './lib/fault.ts';
import { contextsOf, type Copy } from './lib/fleet.ts';
import { evidenceOf, shortKey, tableOf } from './lib/side-by-side.ts';

const keysOf = (drifts: readonly Drift[]) => listOf(drifts.map(({ setting }) => shortKey(setting.key)));

function alignFix(odd: readonly Copy[], drifts: readonly Drift[], reference: string): FleetFix {
  const alignments = odd.map((copy) => ({ copy, ...align(copy, drifts) }));
  const steps = alignments.flatMap((alignment) => alignment.steps);
  return {
    summary: `Bring ${contextsOf(odd)} into line with ${reference}`,
    risk: 'disruptive',
    actions: alignments.flatMap(({ actions }) => actions),
    ...(steps.length > 0 && { steps }),
    changes: alignments
      .filter(({ keys }) => keys.length > 0)
      .map(({ copy, keys }) => ({ ...copy, change: `change ${listOf(keys.map(shortKey))}` })),
  };
}

function choosingSteps(tied: readonly Drift[]): string[] {
  const [first] = tied;
  if (!first) return [];
  const choices = uniqueBy(first.odd, ({ shape }) => shape).map(({ copy }) => `--baseline ${copy.member.context}`);
  return [
    `For the commands that settle ${keysOf(tied)}, run this again with ${listOf(choices, 4, 'or')}`,
    `If the difference is meant, add --ignore-key '${first.setting.key}'`,
  ];
}

export const drift: FleetCheck<Comparison> = {
  id: 'federation-drift',
  title: 'An object differs between clusters',
  explanation:
    'Objects of the same name differ in their annotations, class, hosts, paths, backends, TLS, type or ports; or, with --kinds, in images, settings or any other field. So ' +
    'a request is treated differently depending on the cluster that it reaches. What controllers write, what only ' +
    'looks different and what is meant to differ by cluster do not count. The reference is --baseline, or else what ' +
    'more than half of the copies have, which is only likely right: the odd one may be a canary. With no majority, ' +
    'no side is picked. The fix changes the odd clusters, and leaves their own hosts and node ports as they are.',
  run({ ref, copies, baseline, drifts }) {
    if (drifts.length === 0) return undefined;
    const settled = drifts.filter(({ reference }) => reference);
    const tied = drifts.filter(({ reference }) => !reference);
    const oddIn = (some: readonly Drift[]) =>
      copies.filter((copy) => some.some(({ odd }) => odd.some((cell) => cell.copy === copy)));
    const odd = oddIn(settled.length > 0 ? settled : tied);
    const [first = copies[0], ...others] = odd;
    const byMajority = settled.some(({ reference }) => reference?.copy !== baseline);
    const rest = copies.filter((copy) => !odd.includes(copy));
    const majority = rest.length * 2 > copies.length && rest.length <= 3 ? contextsOf(rest) : 'the majority';
    const reference = baseline && !byMajority ? baseline.member.context : majority;
    const settings = drifts.map(({ setting }) => setting);
    const aligning = settled.length > 0 ? alignFix(odd, settled, reference) : undefined;
    const canary = byMajority ? ['The majority may be wrong: first make sure that this is no canary or rollout'] : [];
    const steps = [...canary, ...(aligning?.steps ?? []), ...choosingSteps(tied)];
    const choose: FleetFix = byHand('Decide which cluster is right');
    return {
      check: drift,
      member: first.member,
      object: ref,
      about: copies.map(({ object }) => object),
      severity: 'warning',
      confidence: byMajority ? 'likely' : 'confirmed',
      summary:
        settled.length > 0
          ? `It differs in ${contextsOf(odd)} from ${reference}: ${keysOf(drifts)}`
          : `It differs between ${count(odd.length, 'cluster')}, with no majority: ${keysOf(drifts)}`,
      evidence: settings.map(evidenceOf),
      table: {
        ...tableOf(settings, copies),
        // With no majority, no side is picked.
        marked: drifts.map((each) => (each.reference ? each.odd.map(({ copy }) => copies.indexOf(copy) + 1) : [])),
      },
      affects: others.map(({ member }) => placed(member, ref)),
      fixes: [{ ...(aligning ?? choose), ...(steps.length > 0 && { steps }) }],
    };
  },
};
