import type { Catalog } from './catalog.ts';
import { chainOf } from './chain.ts';
import type { ProposedFix } from './check.ts';
import { compareText, uniqueBy } from './collections.ts';
import { doctor, withConnection, type Connection } from './connection.ts';
import { fromObject } from './evidence.ts';
import type { Cause, Judged } from './fold.ts';
import { Graph } from './graph.ts';
import { describeRef, refKey, sameRef, typeAndName, type Ref } from './ref.ts';
import type { Command, Finding, Fix, Severity } from './report.ts';
import type { Snapshot } from './snapshot.ts';

const MOST_PASSED_ON = 3;

interface Setting {
  snapshot: Snapshot;
  catalog: Catalog;
  graph: Graph;
  isEntrance: (object: Ref) => boolean;
  connection: Connection;
  /** The command that asks again, where an object was named. */
  verify?: Command;
  /** The flags without which the fault would not be seen again. */
  probeFlags?: readonly string[];
  files?: readonly string[];
}

/** What was never applied is mended where it is written, not with kubectl. */
function toEdit({ summary, risk, steps = [], change, target }: ProposedFix, object: Ref, { snapshot }: Setting): Fix {
  const edited = target ?? object;
  const place = snapshot.writtenIn.get(refKey(edited));
  const edit = `In ${describeRef(edited)}${place ? ` (${place})` : ''}: ${change ?? ''}`;
  return { summary, risk, commands: [], steps: change ? [edit, ...steps] : steps };
}

function toFix(
  { change, target, summary, risk, steps, ...fix }: ProposedFix,
  object: Ref,
  { snapshot, catalog, connection }: Setting,
): Fix {
  const caution = change && catalog.caution(snapshot.find(target ?? object), change);
  const commands = fix.commands.map((command) => withConnection(command, connection));
  return { summary, risk, commands, ...(steps && { steps }), ...(caution ? { caution } : {}) };
}

function touchedBy({ subject, fault, examined, outage }: Judged): Ref[] {
  const own = subject.abstract ? [] : [examined, fault.object];
  return [...own, ...(fault.affects ?? []), ...outage.map(({ from }) => from)];
}

/** What only threatens is broken now, once something is down because of it. */
function severityOf({ members: [{ fault }], symptoms }: Cause): Severity {
  const takesDown = symptoms.some((symptom) => symptom.fault.severity === 'error');
  return fault.severity === 'warning' && takesDown ? 'error' : fault.severity;
}

export function toFinding(cause: Cause, setting: Setting): Finding {
  const [{ check, subject, fault, examined }] = cause.members;
  const { context } = setting.snapshot.provenance;
  const affects = uniqueBy([...cause.members, ...cause.symptoms].flatMap(touchedBy), refKey)
    .filter((affected) => !sameRef(affected, fault.object))
    .sort((a, b) => compareText(refKey(a), refKey(b)));
  const passedOn = uniqueBy(
    [...cause.members.slice(1), ...cause.symptoms].flatMap((other) => other.fault.passOn ?? []),
    ({ text }) => text,
  ).filter(({ text }) => !fault.evidence.some((own) => own.text === text));
  const doubts = fault.unless ? [fromObject(`not ruled out: ${fault.unless}`)] : [];
  const isWritten = setting.snapshot.provenance.origin === 'manifests';
  const again = isWritten ? (setting.files ?? []).flatMap((file) => ['-f', file]) : (setting.probeFlags ?? []);
  const verify = setting.verify ?? subject.verify?.(examined) ?? doctor(examined.namespace, typeAndName(examined));
  return {
    id: check.id,
    severity: severityOf(cause),
    confidence: fault.fixes[0]?.isGuess || fault.unless ? 'likely' : fault.confidence,
    object: { context, ...fault.object },
    summary: fault.summary,
    evidence: [...fault.evidence, ...passedOn.slice(0, MOST_PASSED_ON), ...doubts],
    affects: affects.map((affected) => ({ context, ...affected })),
    chain: chainOf(cause, affects, setting).map((link) => ({ context, ...link })),
    ...([fault.object, ...affects].some(setting.isEntrance) && { reachedFromOutside: true }),
    fixes: fault.fixes.map((fix) => (isWritten ? toEdit : toFix)(fix, fault.object, setting)),
    verify: withConnection([...verify, ...again], setting.connection),
    ...(fault.inProgress && { inProgress: true }),
    ...(fault.table && { table: fault.table }),
  };
}
