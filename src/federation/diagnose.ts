import picomatch from 'picomatch/posix.js';
import { doctor, isIgnored, ownKind, ref, toReport, typeAndName, withConnection } from '../engine/index.ts';
import type { Command, Connection, IgnoreRule, Outcome, Ref, Scope, Skipped, Snapshot } from '../engine/index.ts';
import { Namespace } from '../k8s/kinds/index.ts';
import { count, nearest, UserError } from '../text/index.ts';
import { mergeMissingNotes } from './checks/federation-object-missing.ts';
import { examine, type Focus } from './examine.ts';
import type { FleetFault } from './fault.ts';
import { createNamespacesOnce, oneWarningEach, toFinding } from './finding.ts';
import { isKnownAbsent, readMember, type Member } from './member.ts';
import { gapsOf, overview } from './overview.ts';

export const NOT_IN_FILE = 'not in the input';

/** One context: its snapshot, gathered until `memberWants` asks for no more, or why there is none. */
export type Reading = {
  context: string;
  /** The user chose it, so not reading it leaves their question open. */
  named: boolean;
} & ({ snapshot: Snapshot; connection: Connection } | { failure: string });

export interface FleetQuestion extends Pick<Focus, 'target' | 'baseline'> {
  scope: Scope;
  ignore: readonly IgnoreRule[];
  ignoreKeys: readonly string[];
  showIgnored: boolean;
  /** The flags that choose the same clusters again. */
  sources: Connection;
}

/** In these globs `*` also matches "/", which context names and annotation keys are full of. */
export function globMatcher(globs: readonly string[]): (name: string) => boolean {
  const matchers = globs.map((glob) => picomatch(glob.replaceAll('/', '\u2215'), { dot: true, nonegate: true }));
  return (name) => globs.includes(name) || matchers.some((matches) => matches(name.replaceAll('/', '\u2215')));
}

const isRead = ({ Service, Ingress, hubs }: Member) =>
  hubs.length > 0 || [Service, Ingress].some(({ complete, objects }) => complete || objects.size > 0);

function judge(reading: Reading, scope: Scope): Reading & { member?: Member } {
  if ('failure' in reading) return reading;
  const member = readMember(reading.snapshot, scope, reading.connection);
  if (isRead(member)) return { ...reading, member };
  const failure = [...new Set(member.gaps.map(({ reason }) => reason))].join('; ');
  return { context: reading.context, named: reading.named, failure };
}

/** What each file says of its own limits. */
function caveatsOf(reading: Reading): Skipped[] {
  const caveats = 'snapshot' in reading ? reading.snapshot.provenance.caveats : undefined;
  return (caveats ?? []).map((gap) => ({ ...gap, what: `${gap.what} (${reading.context})` }));
}

function tooFew(members: readonly Member[], unread: readonly Skipped[]): UserError {
  const found = members[0] ? `Only ${members[0].context} could be read, and it is no hub` : 'No context could be read';
  if (unread.length === 0) {
    return new UserError(
      `${found}: there is nothing to compare`,
      'Name two or more with --contexts, or give -f twice.',
    );
  }
  const reasons = unread.map(({ what, reason }) => `${what}: ${reason}`);
  return new UserError(
    `${found}: there is nothing to compare`,
    [...reasons, 'Mend that, or name others with --contexts.'].join('\n'),
  );
}

function verifyCommand(
  { object }: FleetFault,
  { scope, target, baseline, ignoreKeys, sources }: FleetQuestion,
): Command {
  const isCompared = object.kind === 'Service' || object.kind === 'Ingress';
  const name = isCompared ? typeAndName(object) : target?.name;
  const namespace = isCompared ? object.namespace : scope.namespace;
  const flags = [
    ...(namespace ? [] : ['-A']),
    ...(baseline ? ['--baseline', baseline] : []),
    ...ignoreKeys.flatMap((key) => ['--ignore-key', key]),
  ];
  return withConnection(doctor(namespace, 'federation', ...(name ? [name] : []), ...flags), sources);
}

function notFound(members: readonly Member[], name: string, target: Ref): Outcome['missing'] {
  const objects = members.flatMap(({ Service, Ingress }) => [...Service.objects.values(), ...Ingress.objects.values()]);
  const names = objects.map(({ metadata }) => metadata.name);
  return { target, nearest: nearest(name, names) };
}

/** Compares the clusters as their snapshots have them now. It is pure, so a watch can call it after each change. */
export function diagnoseFleet(readings: readonly Reading[], question: FleetQuestion): Outcome {
  const { scope, target, baseline } = question;
  const judged = readings.map((reading) => judge(reading, scope));
  const members = judged.flatMap(({ member }) => member ?? []);
  const unread = judged.flatMap((reading) =>
    'failure' in reading
      ? { code: 'failed' as const, what: `Context ${reading.context}`, reason: reading.failure }
      : [],
  );
  if (members.length < 2 && !members[0]?.hubs.length) throw tooFew(members, unread);

  const examined = examine(members, {
    target,
    baseline,
    selector: scope.selector,
    allNamespaces: scope.namespace === undefined,
    isIgnoredKey: globMatcher(question.ignoreKeys),
  });
  const shown = examined.faults.filter(
    ({ check: { id }, object, about }) => !isIgnored(question.ignore, id, object, [...about]),
  );
  const findings = oneWarningEach(
    mergeMissingNotes(shown).map((fault) => toFinding(fault, scope.graceMs, verifyCommand(fault, question))),
  );

  const { ignored, compared, deliveries } = examined;
  const path = overview(members, examined, findings, unread.length);
  if (ignored.length > 0 && !question.showIgnored) {
    path.push({
      label: 'Ignored',
      status: 'untested',
      text: `${count(ignored.length, 'difference')}; see them with --show-ignored`,
    });
  }
  const where = scope.namespace ?? 'all namespaces';
  const against = members.some(({ context }) => context === baseline) ? `, against ${baseline ?? ''}` : '';
  const report = toReport({
    title: `${target?.name ?? 'Ingresses and Services'} in ${where} across ${count(members.length, 'context')}${against}`,
    path,
    findings,
    skipped: [...unread, ...gapsOf(members, examined), ...judged.flatMap(caveatsOf)],
    ignored: examined.faults.length - shown.length,
    ...(question.showIgnored && { appendices: [{ title: 'Ignored', lines: ignored }] }),
  });
  report.findings = createNamespacesOnce(report.findings);
  // A file holds what it holds; only a live cluster can have kept something back.
  const isPartial = ({ member }: (typeof judged)[number]) =>
    !member || member.gaps.some(({ code }) => code !== 'not-in-input');
  const isEmpty = compared.length + deliveries + ignored.length + examined.faults.length === 0;
  const isAbsent = target && isEmpty;
  const blind = judged.some((reading) => (reading.named || isAbsent) && isPartial(reading));
  const { namespace } = scope;
  if (namespace && isEmpty && !blind && members.every((member) => isKnownAbsent(member.Namespace, namespace))) {
    return { report, blind, missing: { target: ref(Namespace, undefined, namespace), nearest: undefined } };
  }
  const missing = isAbsent && !blind && ref(ownKind(target.kind ?? 'Ingress or Service'), scope.namespace, target.name);
  return { report, blind, isEmpty, missing: missing ? notFound(members, missing.name, missing) : undefined };
}
