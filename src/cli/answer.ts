import { catalog } from '../app/catalog.ts';
import { Diagnosis, Snapshot, type Outcome } from '../engine/index.ts';
import { closedSource } from '../gather/closed-source.ts';
import { gather, type Source } from '../gather/gather.ts';
import { printable, UserError } from '../text/index.ts';
import { openInquiry, type About, type Inquiry } from './inquiry.ts';
import { isLive } from './live-flags.ts';
import { printReport, type Session } from './session.ts';

type Answer = Outcome & { snapshot: Snapshot };

export function notFound({ target, nearest }: NonNullable<Outcome['missing']>, context: string): UserError {
  const { kind, name, namespace } = target;
  const where = (namespace ? ` in namespace ${namespace}` : '') + (context ? ` on ${context}` : '');
  const otherwise = namespace ? 'Check the name, or name its namespace with -n.' : 'Check the name and the context.';
  return new UserError(`There is no ${kind} "${name}"${where}`, nearest ? `Did you mean ${nearest}?` : otherwise);
}

async function diagnose(snapshot: Snapshot, source: Source, { question }: Inquiry): Promise<Answer> {
  const diagnosis = new Diagnosis(snapshot, question, catalog);
  await gather(snapshot, source, () => diagnosis.advance());
  const outcome = diagnosis.conclude();
  if (outcome.missing) throw notFound(outcome.missing, snapshot.provenance.context);
  return { ...outcome, snapshot };
}

export function warnOfLeftovers({ terminal, progress }: Session, leftovers: readonly string[]): void {
  progress.stop();
  for (const what of leftovers)
    terminal.stderr.write(`warning: could not remove ${printable(what)}; delete it by hand\n`);
}

export async function answerOnce(session: Session, inquiry: Inquiry): Promise<Answer> {
  if ('saved' in inquiry) return diagnose(inquiry.saved, closedSource('not in the input'), inquiry);
  const { client, question } = inquiry;
  const { scope } = question;
  const { clusterSource } = await import('../gather/cluster-source.ts');
  const source = clusterSource(client, {
    scope,
    signal: session.terminal.signal,
    probeImage: session.settings.probeImage,
    onProgress: (text) => session.progress.show(text),
  });
  const takenAt = new Date().toISOString();
  const snapshot = new Snapshot({ origin: 'cluster', context: client.context, namespace: scope.namespace, takenAt });
  try {
    return await diagnose(snapshot, source, inquiry);
  } finally {
    warnOfLeftovers(session, await source.cleanUp());
    client.close();
  }
}

/** All that a diagnosing command does, once it has chosen what to ask about. */
export async function answer(session: Session, ask: About): Promise<number> {
  const live = isLive(session.settings);
  const inquiry = await openInquiry(session, ask);
  if (live && 'client' in inquiry) {
    const { answerLive } = await import('./live.ts');
    return answerLive(session, inquiry.client, inquiry.question);
  }
  const { report, blind } = await answerOnce(session, inquiry);
  return printReport(session, report, blind);
}
