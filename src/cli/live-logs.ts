import { describeRef, type KubeObject, type Skipped } from '../engine/index.ts';
import { chooseRuns, podsOf, streamLog, type ContainerRun } from '../gather/container-logs.ts';
import { Pod } from '../k8s/kinds/index.ts';
import { ApiError, gapOfError } from '../kube/api-error.ts';
import type { ApiClient } from '../kube/api.ts';
import { explainFailure } from '../kube/explain-failure.ts';
import { readLog, type Reading } from '../logs/read.ts';
import type { Origin } from '../logs/report.ts';
import { notFound } from './answer.ts';
import { openClient, printedConnection } from './connection.ts';
import { parseObject } from './names.ts';
import type { Session } from './session.ts';

export interface Logs {
  readings: Reading[];
  origin: Origin;
  /** The live object, whose annotation may hide findings. */
  object?: KubeObject;
}

async function readRun(session: Session, client: ApiClient, run: ContainerRun, labelled: boolean): Promise<Reading> {
  const name = `${run.pod.metadata.name}/${run.container}${run.previous ? ' before its restart' : ''}`;
  session.progress.show(`Reading the log of ${name}`);
  const gaps: Skipped[] = [];
  const bytes = streamLog(client, run, session.terminal.signal, (error) =>
    gaps.push(gapOfError(`The log of ${name}`, error, 'get on pods/log')),
  );
  const reading = await readLog(bytes, `the log of ${name}`, labelled ? name : undefined);
  reading.skipped.push(...gaps);
  if (run.outlived) for (const diagnosis of reading.diagnoses) diagnosis.over ??= 'the container has run well since';
  return reading;
}

/** Reads the logs of a pod or workload, given as TYPE/NAME. */
export async function readLiveLogs(session: Session, given: string, container: string | undefined): Promise<Logs> {
  const flags = session.settings.connection;
  const client = await openClient(session, flags);
  const { context } = client;
  try {
    const workload = parseObject(given, Pod, client.namespace);
    const origin = { name: describeRef(workload), workload, context, connection: printedConnection(flags, context) };
    const found = await podsOf(client, workload, session.terminal.signal).catch((error: unknown) => {
      if (error instanceof ApiError && error.failure === 'forbidden') return error;
      throw error instanceof ApiError ? explainFailure(error, client) : error;
    });
    if (found instanceof ApiError) {
      return {
        readings: [],
        origin: {
          ...origin,
          skipped: [
            { code: found.failure === 'forbidden' ? 'forbidden' : 'failed', what: origin.name, reason: found.message },
          ],
        },
      };
    }
    if (!found.object) throw notFound({ target: workload, nearest: undefined }, context);

    const { runs, skipped } = chooseRuns(workload, found.pods, container, Date.now());
    const labelled = runs.length > 1 || workload.kind !== 'Pod';
    const readings: Reading[] = [];
    for (const run of runs) readings.push(await readRun(session, client, run, labelled));
    return { readings, origin: { ...origin, skipped }, object: found.object };
  } finally {
    client.close();
  }
}
