import { describeRef, groupBy, type Finding, type Hop, type Skipped } from '../../../engine/index.ts';
import { count, listOf } from '../../../text/index.ts';
import { memberNotReady } from '../federation-member-not-ready.ts';
import { propagationFailed } from '../federation-propagation-failed.ts';
import type { Examined } from './examine.ts';
import { hubSystemOf } from './finding.ts';
import type { Member } from './member.ts';

const isOnHub = ({ id }: Finding) => id === memberNotReady.id || id === propagationFailed.id;

function statusOf(troubles: readonly Finding[]): Hop['status'] {
  if (troubles.length === 0) return 'ok';
  return troubles.some(({ severity }) => severity === 'error') ? 'failed' : 'warning';
}

function kindLines({ compared }: Examined, troubles: readonly Finding[]): Hop[] {
  return [...groupBy(compared, ({ ref }) => ref.kind)].map(([kind, all]) => {
    const label = kind === 'Cluster' ? 'Versions' : `${kind.replace(/s$/, 'se').replace(/(?<![aeiou])y$/, 'ie')}s`;
    const shared = all.filter(({ copies }) => copies.length > 1).length;
    const own = troubles.filter((finding) => finding.object.kind === kind && !isOnHub(finding));
    const alone = all.length > shared ? `, ${all.length - shared} in one cluster only` : '';
    const text =
      own.length > 0
        ? `${own.length} of ${all.length} different between clusters`
        : `${shared} alike in all clusters${alone}`;
    return { label, status: statusOf(own), text };
  });
}

/** The lines above the findings. */
export function fleetOverview(
  members: readonly Member[],
  examined: Examined,
  findings: readonly Finding[],
  unread: number,
): Hop[] {
  const troubles = findings.filter(({ severity }) => severity !== 'info');
  const names = members.map(({ context }) => context).join(', ');
  const hubs = members.flatMap(({ context, hubs: own }) =>
    own.map(({ system, registrations: { length } }) => ({
      label: system,
      status: statusOf(troubles.filter((finding) => isOnHub(finding) && finding.object.context === context)),
      text: length > 0 ? `${context} is the hub of ${count(length, 'member')}` : `${context} is a hub`,
    })),
  );
  return [
    {
      label: 'Contexts',
      status: unread > 0 ? 'untested' : 'ok',
      text: unread > 0 ? `${names}; ${unread} not read` : names,
    },
    ...hubs,
    ...(members.length > 1 ? kindLines(examined, troubles) : []),
  ];
}

/** What was not seen in the contexts that could be read. */
export function gapsOf(members: readonly Member[], { masked, compared, skipped }: Examined): Skipped[] {
  const unread = members.flatMap(({ context, gaps, hubs }) =>
    [...gaps, ...hubs.flatMap((hub) => hub.gaps)].map((gap) => ({ ...gap, what: `${gap.what} on ${context}` })),
  );
  const hidden = [...masked].map(([key, refs]): Skipped => ({
    code: 'not-tested',
    what: `${key} of ${listOf(refs.map(describeRef))}`,
    reason: 'it is masked, and masks that different runs made cannot be compared',
  }));
  const systems = new Set<string>(
    compared.flatMap(({ copies }) => copies.flatMap(({ object }) => hubSystemOf(object) ?? [])),
  );
  for (const { system } of members.flatMap(({ hubs }) => hubs)) systems.delete(system);
  const unseenHubs = [...systems].map((system): Skipped => ({
    code: 'not-tested',
    what: `Propagation by ${system}`,
    reason: 'no context could be read as its hub; add the hub to --contexts',
  }));
  return [...unread, ...hidden, ...unseenHubs, ...skipped];
}
