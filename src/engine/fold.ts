import { getOrAdd, groupBy, unique, uniqueBy } from './collections.ts';
import { severityRank } from './rank.ts';
import { refKey, sameRef } from './ref.ts';
import { compareFaults, failApart, identityOfFault, leadOfCycle, type WeighedFault } from './weigh.ts';

/** One root cause: the faults that are the same fault, and the symptoms that they explain. */
export interface Cause {
  members: [WeighedFault, ...WeighedFault[]];
  symptoms: WeighedFault[];
  /** Faults that fit the evidence as well. */
  alternatives?: WeighedFault[];
}

type Links = (symptom: WeighedFault) => WeighedFault[];

function canExplain({ fault }: WeighedFault): boolean {
  return fault.severity !== 'info' || fault.inProgress === true || fault.intended === true || !!fault.untilNeeded;
}

function withImpact(cause: Cause): Cause {
  const [lead, ...others] = cause.members;
  const { untilNeeded, inProgress } = lead.fault;
  if (!untilNeeded || inProgress) return cause;
  const excepted = new Set(untilNeeded.except?.map(refKey));
  const { severity } = cause.symptoms
    .filter(({ examined }) => !excepted.has(refKey(examined)))
    .reduce(
      (worst, { fault }) => (severityRank(fault.severity) < severityRank(worst.severity) ? fault : worst),
      lead.fault,
    );
  return { ...cause, members: [{ ...lead, fault: { ...lead.fault, severity } }, ...others] };
}

/** All that a fault leads to along the links, itself included. */
function reachAlong(links: Links): (start: WeighedFault) => Set<WeighedFault> {
  const reached = new Map<WeighedFault, Set<WeighedFault>>();
  return (start) =>
    getOrAdd(reached, start, () => {
      const seen = new Set([start]);
      for (const fault of seen) for (const next of links(fault)) seen.add(next);
      return seen;
    });
}

/** From each fault to those that explain it, in kind and in time. */
function linksAmong(faults: readonly WeighedFault[]): Links {
  const foundAt = groupBy(faults.filter(canExplain), ({ check, examined }) => `${check.aspect} ${refKey(examined)}`);
  const specific = faults.filter((each) => canExplain(each) && !each.fault.general);
  const foundOn = groupBy(specific, ({ fault }) => refKey(fault.object));
  const inKind = ({ fault }: WeighedFault) => [
    ...(fault.dependsOn ?? []).flatMap(({ ref, aspect, accepts, isProven }) =>
      (foundAt.get(`${aspect} ${refKey(ref)}`) ?? [])
        .filter((cause) => accepts?.(cause.fault) ?? true)
        .map((cause) => ({ cause, isProven })),
    ),
    ...(fault.general ? (foundOn.get(refKey(fault.object)) ?? []) : []).map((cause) => ({ cause, isProven: true })),
  ];
  const reach = reachAlong((symptom) => inKind(symptom).map(({ cause }) => cause));
  // A failure takes its time to go round a cycle. There the times choose the cause, and part nothing.
  return (symptom) =>
    inKind(symptom)
      .filter(({ cause, isProven }) => isProven || !failApart(symptom.fault, cause.fault) || reach(cause).has(symptom))
      .map(({ cause }) => cause);
}

/** One failing call has one cause. Where it leads to several by different ways, any of them may be it. */
function rivalsOf(symptom: WeighedFault, links: Links, rootsOf: Links): [WeighedFault, WeighedFault][] {
  const ways = symptom.fault.timing ? links(symptom).map(rootsOf) : [];
  const roots = unique(ways.flat());
  const areRivals = (a: WeighedFault, b: WeighedFault) => !ways.some((way) => way.includes(a) && way.includes(b));
  return roots.flatMap((a) => roots.filter((b) => areRivals(a, b)).map((b): [WeighedFault, WeighedFault] => [a, b]));
}

/** Follows each fault along what it depends on, to the faults that nothing else explains. */
export function fold(faults: readonly WeighedFault[]): Cause[] {
  const ordered = [...faults].sort(compareFaults);
  const links = linksAmong(ordered);
  const reach = reachAlong(links);
  const rivals = new Map<WeighedFault, WeighedFault[]>();
  const roots = new Set<WeighedFault>();
  for (const fault of ordered) {
    const others = [...reach(fault)].slice(1);
    if (!others.every((other) => reach(other).has(fault))) continue;
    const { lead, tied } = leadOfCycle([fault, ...others]);
    if (lead !== fault) continue;
    const elsewhere = tied.filter((other) => !sameRef(other.fault.object, fault.fault.object));
    roots.add(fault);
    if (elsewhere.length > 0) rivals.set(fault, elsewhere);
  }
  const isTied = new Set(rivals.keys());

  const rootsOf = (fault: WeighedFault) => [...reach(fault)].filter((each) => roots.has(each));
  const causes = new Map<string, Cause>();
  for (const [key, members] of groupBy(roots, identityOfFault)) causes.set(key, { members, symptoms: [] });
  for (const symptom of ordered.filter((fault) => !roots.has(fault))) {
    for (const key of unique(rootsOf(symptom).map(identityOfFault))) causes.get(key)?.symptoms.push(symptom);
    for (const [root, rival] of rivalsOf(symptom, links, rootsOf)) getOrAdd(rivals, root, () => []).push(rival);
  }
  const isWorthTelling = ({ members, symptoms }: Cause) =>
    [...members, ...symptoms].some(({ fault }) => !fault.untilNeeded?.isHidden);
  return [...causes]
    .filter(([, cause]) => isWorthTelling(cause))
    .map(([key, cause]) => {
      const [lead, ...others] = cause.members;
      const all = uniqueBy(
        cause.members.flatMap((member) => rivals.get(member) ?? []),
        identityOfFault,
      );
      const alternatives = all.filter((other) => identityOfFault(other) !== key);
      if (alternatives.length === 0) return withImpact(cause);
      const fault = isTied.has(lead) ? { ...lead.fault, confidence: 'likely' as const } : lead.fault;
      return withImpact({ ...cause, members: [{ ...lead, fault }, ...others], alternatives });
    });
}
