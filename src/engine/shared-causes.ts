import type { Fault, ProposedFix } from './check.ts';
import { compareText, groupBy, unique, uniqueBy } from './collections.ts';
import type { Judged } from './fold.ts';
import { refKey } from './ref.ts';

const MOST_STEPS = 10;

const hasCommands = ({ fixes }: Fault) => Boolean(fixes[0]?.commands.length);

/** The best fix of each, as one. */
function fixForAll([lead, ...others]: [Fault, ...Fault[]]): ProposedFix[] {
  const [first, ...rest] = lead.fixes;
  if (!first) return [];
  const all = [lead, ...others].flatMap(({ object, fixes: [fix] }) => (fix ? [{ object, ...fix }] : []));
  const unlike = all
    .filter(({ summary, commands }) => summary !== first.summary || (hasCommands(lead) && commands.length === 0))
    .map(({ object, summary, steps = [] }) => `${object.kind} ${object.name}: ${[summary, ...steps].join('. ')}`);
  const steps = unique([...(first.steps ?? []), ...unlike]).slice(0, MOST_STEPS);
  const united: ProposedFix = {
    ...first,
    risk: all.find(({ risk }) => risk !== 'safe')?.risk ?? 'safe',
    commands: uniqueBy(
      all.flatMap(({ commands }) => commands),
      (command) => command.join(' '),
    ),
    ...(steps.length > 0 && { steps }),
    target: first.target ?? lead.object,
  };
  // Any other command would mend the first object alone.
  return [united, ...rest.filter(({ commands }) => commands.length === 0)];
}

/** Gives the faults that several objects of a namespace share one identity, and one fix that mends them all. */
export function unite(faults: readonly Judged[], isIgnored: (judged: Judged) => boolean): Judged[] {
  const groups = groupBy(
    faults.filter((judged) => judged.fault.shared && !isIgnored(judged)),
    ({ check, fault }) => [check.id, fault.object.namespace, fault.severity, fault.shared?.cause].join(' '),
  );
  const united = new Map<Judged, Fault>();
  for (const group of groups.values()) {
    const ordered = group
      .map(({ fault }) => fault)
      .sort(
        (a, b) => Number(hasCommands(b)) - Number(hasCommands(a)) || compareText(refKey(a.object), refKey(b.object)),
      );
    const [lead, ...others] = uniqueBy(ordered, ({ object }) => refKey(object));
    if (!lead || others.length === 0) continue;
    const { object = lead.object, summary = lead.summary, fixes = [] } = lead.shared ?? {};
    const all = [...fixes, ...fixForAll([lead, ...others])];
    const { evidence, confidence } = lead;
    const common = { object, key: lead.shared?.cause, summary, evidence, confidence, fixes: all };
    for (const judged of group) {
      const { fault } = judged;
      united.set(judged, { ...fault, ...common, affects: [fault.object, ...(fault.affects ?? [])] });
    }
  }
  return faults.map((judged) => {
    const fault = united.get(judged);
    return fault ? { ...judged, fault } : judged;
  });
}
