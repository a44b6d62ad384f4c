import { describeRef, type Skipped } from '../../engine/index.ts';
import { chooseRuns, podsOf, streamLog, type ContainerRun } from '../../gather/container-logs.ts';
import { Pod } from '../../k8s/kinds/index.ts';
import { ApiError, gapOfError } from '../../kube/api-error.ts';
import type { ApiClient } from '../../kube/api.ts';
import { explainFailure } from '../../kube/explain-failure.ts';
import { readLog, type Reading } from '../../logs/read.ts';
import type { Origin } from '../../logs/report.ts';
import { openClient, printedConnection } from '../connection.ts';
import { notFound, parseObject } from '../names.ts';
import type { Caller, Request } from '../request.ts';

/** `source` is a file, "-", or the TYPE/NAME of what runs in the cluster. */
export type LogRequest = Request & { source: string; container?: string };

export interface Logs {
  readings: Reading[];
  origin: Origin;
}

async function readRun(caller: Caller, client: ApiClient, run: ContainerRun, labelled: boolean): Promise<Reading> {
  const name = `${run.pod.metadata.name}/${run.container}${run.previous ? ' before its restart' : ''}`;
  caller.progress(`Reading the log of ${name}`);
  const gaps: Skipped[] = [];
  const bytes = streamLog(client, run, caller.signal, (error) =>
    gaps.push(gapOfError(`The log of ${name}`, error, 'get on pods/log')),
  );
  const reading = await readLog(bytes, `the log of ${name}`, labelled ? name : undefined);
  reading.skipped.push(...gaps);
  if (run.outlived) for (const diagnosis of reading.diagnoses) diagnosis.over ??= 'the container has run well since';
  return reading;
}

/** Reads the logs of a pod or workload, given as TYPE/NAME. */
export async function readClusterLogs(request: LogRequest, caller: Caller): Promise<Logs> {
  const { connection: flags, source, container, catalog } = request;
  const client = await openClient(caller, flags);
  const { context } = client;
  try {
    const workload = parseObject(catalog, source, Pod, client.namespace);
    const origin = { name: describeRef(workload), workload, context, connection: printedConnection(flags, context) };
    const found = await podsOf(client, workload, caller.signal).catch((error: unknown) => {
      if (error instanceof ApiError && error.failure === 'forbidden') return error;
      throw error instanceof ApiError ? explainFailure(error, client) : error;
    });
    if (found instanceof ApiError) {
      const gap: Skipped = { code: 'forbidden', what: origin.name, reason: found.message };
      return { readings: [], origin: { ...origin, skipped: [gap] } };
    }
    if (!found.object) throw notFound({ target: workload, nearest: undefined }, context);

    const { runs, skipped } = chooseRuns(workload, found.pods, container, Date.now());
    const labelled = runs.length > 1 || workload.kind !== 'Pod';
    const readings: Reading[] = [];
    for (const run of runs) readings.push(await readRun(caller, client, run, labelled));
    return { readings, origin: { ...origin, skipped, object: found.object } };
  } finally {
    client.close();
  }
}
