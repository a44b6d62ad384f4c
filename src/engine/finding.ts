import { removes } from './action.ts';
import type { Catalog } from './catalog.ts';
import { chainOf } from './chain.ts';
import type { ProposedFix } from './check.ts';
import { compareText, unique, uniqueBy } from './collections.ts';
import { doctor, withConnection, type Connection } from './connection.ts';
import { fromObject } from './evidence.ts';
import type { Cause } from './fold.ts';
import { Graph } from './graph.ts';
import { placeKey } from './identity.ts';
import { fromMeasurement } from './measurement.ts';
import { describeRef, refKey, sameRef, typeAndName, type Ref } from './ref.ts';
import type { Command, Finding, Fix, Severity } from './report.ts';
import type { Snapshot } from './snapshot.ts';
import type { View } from './view.ts';
import type { WeighedFault } from './weigh.ts';

const MOST_PASSED_ON = 3;

export interface FindingSetting {
  writeFix: Catalog['writeFix'];
  graph: Graph;
  isEntrance: (object: Ref) => boolean;
  connection: Connection;
  /** The command that asks again, where an object was named. */
  verify?: Command;
  view: View;
  /** The flags without which the fault would not be seen again. */
  probeFlags?: readonly string[];
  files?: readonly string[];
}

/** What was never applied is fixed where it is written, not with kubectl. */
export function asEditOfSource(fix: ProposedFix, object: Ref, { risk, riskAssumed }: Fix, snapshot: Snapshot): Fix {
  const { summary, steps = [], change, target, source } = fix;

  const edited = target ?? object;
  const place = snapshot.writtenIn.get(refKey(edited));
  const edit = `In ${describeRef(edited)}${place ? ` (${place})` : ''}: ${change ?? ''}`;
  return {
    summary,
    risk,
    ...(riskAssumed && { riskAssumed }),
    commands: [],
    steps: change ? [edit, ...steps] : steps,
    ...(source && { source }),
  };
}

function inlineCommandsIn(texts: readonly string[], { inlineCommands }: View): string[] {
  const endings = texts.flatMap((text) => [...text.matchAll(/: /g)].map(({ index }) => text.slice(index + 2)));
  return unique(endings.filter((ending) => inlineCommands.has(ending)));
}

export function touchedBy({ subject, fault, examined, outage }: WeighedFault): Ref[] {
  const own = subject.abstract ? [] : [examined, fault.object];
  return [...own, ...(fault.affects ?? []), ...outage.map(({ from }) => from)];
}

/** What only threatens is broken now, once something is down because of it. */
function severityOf({ members: [{ fault }], symptoms }: Cause): Severity {
  const takesDown = symptoms.some((symptom) => symptom.fault.severity === 'error');
  return fault.severity === 'warning' && takesDown ? 'error' : fault.severity;
}

/** A command that fails while the fault stands, and passes once it is fixed. */
function verifyOf({ members, symptoms }: Cause, { view, ...setting }: FindingSetting): Command {
  const [{ check, subject, fault, examined }] = members;
  const isWritten = view.origin === 'manifests';
  // What was stuck on its way out goes once the fault is fixed; a namespace takes all in it along.
  const leaving = [...members, ...symptoms]
    .map((each) => each.examined)
    .find((each) => (sameRef(each, fault.object) || !each.namespace) && view.find(each)?.metadata.deletionTimestamp);
  if (leaving) {
    const where = leaving.namespace ? ['-n', leaving.namespace] : [];
    return ['kubectl', ...where, 'wait', '--for=delete', typeAndName(leaving), '--timeout=10s'];
  }
  const named = setting.verify ?? subject.verify?.(examined, view) ?? doctor(examined.namespace, typeAndName(examined));
  // Asking about an object that has gone is an error.
  const isRemoved = removes(fault.fixes[0]?.actions ?? [], examined) && named.includes(typeAndName(examined));
  const sweep = view.scope.namespace ? doctor(view.scope.namespace) : doctor(undefined, '-A');
  // What a server logs is a fault only with its clients' failures, which asking about the server does not show.
  const needsClients = ['calls', 'speed'].includes(check.aspect) && fault.untilNeeded && !setting.verify;
  const asked = fault.verify ?? (isRemoved || needsClients ? sweep : named);
  if (asked[1] !== 'doctor') return asked;
  const files = isWritten ? (setting.files ?? []).flatMap((file) => ['-f', file]) : [];
  // A fix often starts the clock of a grace again, and a fault within its grace is only a note.
  const hasGrace = [...members, ...symptoms].some((each) => each.fault.grace) && !asked.includes('--grace');
  return [
    ...asked,
    ...files,
    ...(setting.probeFlags ?? []),
    ...(hasGrace && !isWritten ? ['--grace', '0s'] : []),
    ...(fault.severity === 'warning' ? ['--fail-on', 'warning'] : []),
  ];
}

export function toFinding(cause: Cause, setting: FindingSetting): Finding {
  const [{ check, fault }] = cause.members;
  const { view } = setting;
  const { context } = view;
  const keyOf = (object: Ref) => placeKey({ context, ...object });
  const affects = uniqueBy([...cause.members, ...cause.symptoms].flatMap(touchedBy), keyOf)
    .filter((affected) => keyOf(affected) !== keyOf(fault.object))
    .sort((a, b) => compareText(refKey(a), refKey(b)));
  const { measurements = [] } = fault;
  const own = [...measurements.map(fromMeasurement), ...fault.evidence];
  const passedOn = uniqueBy(
    [...cause.members.slice(1), ...cause.symptoms].flatMap((other) => other.fault.passOn ?? []),
    ({ text }) => text,
  ).filter(({ text }) => !own.some((each) => each.text === text));
  const alternatives = (cause.alternatives ?? []).map((other) => ({
    id: other.check.id,
    object: { context, ...other.fault.object },
    summary: other.fault.summary,
  }));
  const alerts = unique([...cause.members, ...cause.symptoms].flatMap((each) => each.fault.alerts ?? []))
    .map(({ name, labels, since }) => ({ name, labels, ...(since && { since }) }))
    .sort((a, b) => compareText(JSON.stringify(a), JSON.stringify(b)));
  const doubts = fault.unless ? [fromObject(`not ruled out: ${fault.unless}`)] : [];
  const fixes = fault.fixes.map((fix) => setting.writeFix(view, fix, fault.object));
  const evidence = [...own, ...passedOn.slice(0, MOST_PASSED_ON), ...doubts];
  const inlineCommands = inlineCommandsIn(
    [...evidence.map(({ text }) => text), ...fixes.flatMap(({ steps = [] }) => steps)],
    view,
  );
  return {
    id: check.id,
    severity: severityOf(cause),
    confidence: fault.fixes[0]?.isGuess || fault.unless ? 'likely' : fault.confidence,
    object: { context, ...fault.object },
    summary: fault.summary,
    evidence,
    ...(measurements.length > 0 && { measurements }),
    affects: affects.map((affected) => ({ context, ...affected })),
    chain: chainOf(cause, affects, setting).map((link) => ({ context, ...link })),
    ...([fault.object, ...affects].some(setting.isEntrance) && { reachedFromOutside: true }),
    ...(alerts.length > 0 && { alerts }),
    ...(alternatives.length > 0 && { alternatives }),
    ...(view.scope.change && { when: fault.when ?? 'at-once' }),
    ...(fault.since && { since: fault.since }),
    fixes,
    ...(inlineCommands.length > 0 && { inlineCommands }),
    verify: withConnection(verifyOf(cause, setting), setting.connection),
    ...(fault.inProgress && { inProgress: true }),
    ...(fault.table && { table: fault.table }),
  };
}
