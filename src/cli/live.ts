import { catalog } from '../app/catalog.ts';
import { rulesForGate } from '../app/watch/gate.ts';
import { Diagnosis, type Question } from '../engine/index.ts';
import { gather } from '../gather/gather.ts';
import type { ApiClient } from '../kube/api.ts';
import { Lookout, type Examine } from './live-lookout.ts';
import { waitUntilWell } from './live-wait.ts';
import { watchFindings } from './live-watch.ts';
import type { Session } from './session.ts';

/** Runs `--watch` or `--wait`, and leaves nothing behind however that ends. */
export async function runLive(session: Session, prepare: (lookout: Lookout) => Examine): Promise<number> {
  const { waitMs } = session.settings;
  const lookout = new Lookout(session);
  try {
    const examine = prepare(lookout);
    session.progress.show('Reading');
    if (waitMs === undefined) return await watchFindings(session, lookout, examine);
    return await waitUntilWell(session, lookout, examine, waitMs);
  } finally {
    await lookout.close();
  }
}

export function answerLive(session: Session, client: ApiClient, asked: Question): Promise<number> {
  const question = session.settings.watch ? asked : { ...asked, ignore: rulesForGate(asked.ignore) };
  return runLive(session, (lookout) => {
    const cluster = lookout.open(client, question.scope);
    return async (patienceMs) => {
      const [outcome, pass] = await cluster.pass(async (snapshot, source) => {
        const diagnosis = new Diagnosis(snapshot, question, catalog);
        await gather(snapshot, source, () => diagnosis.advance());
        return diagnosis.conclude();
      }, patienceMs);
      return { outcome, passes: [pass], lost: pass.lost };
    };
  });
}
