import { fieldValue, type Skipped } from '../engine/index.ts';
import {
  kubeletDomain,
  LOG_TAIL_LINES,
  logLines,
  objectNames,
  podLog,
  serverVersion,
  tlsSecretNames,
  wholeLog,
} from '../k8s/probes/reads.ts';
import { ApiError, gapOfError } from '../kube/api-error.ts';
import { METADATA_LIST, podPath } from '../kube/api.ts';
import { streamedLog } from '../logs/whole-log.ts';
import { SECOND } from '../text/index.ts';
import { nodeProxyPath } from './numbers/proxy.ts';
import { defineRunner, NotTested } from './runner.ts';

const MOST_BYTES = 1_000_000;
const LONG_LINES_MS = 30 * SECOND;

/** The last whole lines that fit. The API's own `limitBytes` keeps the start, and a crash's cause is at the end. */
async function endOf(log: AsyncIterable<Uint8Array>): Promise<string> {
  const deadline = Date.now() + LONG_LINES_MS;
  let end = Buffer.alloc(0);
  for await (const chunk of log) {
    end = Buffer.concat([end, chunk]).subarray(-MOST_BYTES);
    if (Date.now() > deadline) throw new NotTested('their last lines are too long to read in time');
  }
  return end.toString().replace(/^[^\n]*\n(?=[^])/, '');
}

const logRunner = defineRunner({
  probe: podLog,
  needs: 'get on pods/log',
  async run(request, { client, signal, redactor }) {
    const path = `${podPath(request)}/log`;
    const query = {
      tailLines: String(LOG_TAIL_LINES),
      container: request.container,
      previous: request.previous ? 'true' : undefined,
    };
    const { status, body } = await client.raw(path, {
      query,
      signal,
      timeoutMs: 5 * SECOND,
      maxBytes: MOST_BYTES,
      isRead: true,
    });
    if (status === 401) throw new ApiError('unauthorized', 'unauthorized', status);
    if (status === 403) throw new ApiError('forbidden', 'forbidden', status);
    // The container has not run yet, or its pod or log has gone.
    if (status === 400 || status === 404 || body.startsWith('unable to retrieve container logs')) return { lines: [] };
    if (status !== 200) throw new NotTested(`the API server could not get them from the node (status ${status})`);
    const isCut = Buffer.byteLength(body) >= MOST_BYTES;
    return { lines: logLines(isCut ? await endOf(client.stream(path, { query, signal })) : body, redactor) };
  },
});

const wholeLogRunner = defineRunner({
  probe: wholeLog,
  needs: 'get on pods/log',
  async run(request, { client, signal, redactor }) {
    const { pod, container, previous, sinceMs } = request;
    const sinceSeconds = sinceMs ? String(Math.ceil(sinceMs / SECOND)) : undefined;
    const query = { container, sinceSeconds, previous: previous ? 'true' : undefined, timestamps: 'true' };
    const name = `log of ${pod}/${container}${previous ? ' before its restart' : ''}`;
    const gaps: Skipped[] = [];
    // What came before a failure is still worth reading.
    async function* bytes(): AsyncIterable<Uint8Array> {
      try {
        yield* client.stream(`${podPath(request)}/log`, { query, signal });
      } catch (error) {
        if (!(error instanceof ApiError) || signal.aborted) throw error;
        gaps.push(gapOfError(`The ${name}`, error, 'get on pods/log'));
      }
    }
    const lines = new (await import('../text/lines.ts')).Lines(bytes(), `the ${name}`);
    const log = await streamedLog(lines, lines, redactor);
    log.gaps.push(...gaps);
    return log;
  },
});

const versionRunner = defineRunner({
  probe: serverVersion,
  needs: 'get on /version',
  async run(_request, { client, signal }) {
    const gitVersion = fieldValue(await client.get('/version', { signal }), 'gitVersion');
    if (typeof gitVersion !== 'string') throw new NotTested('the server gave no version');
    return { gitVersion };
  },
});

const namesRunner = defineRunner({
  probe: objectNames,
  needs: 'list on secrets and configmaps',
  async run({ resource, namespace }, { client, signal }) {
    const path = `/api/v1/namespaces/${encodeURIComponent(namespace)}/${resource}`;
    const nameOf = (item: unknown) => String(fieldValue(item, 'metadata.name'));
    return { names: (await client.list(path, nameOf, { accept: METADATA_LIST, signal })).items };
  },
});

const tlsNamesRunner = defineRunner({
  probe: tlsSecretNames,
  needs: 'list on secrets',
  async run(_request, { client, signal }) {
    const nameOf = (item: unknown) => ({
      namespace: String(fieldValue(item, 'metadata.namespace')),
      name: String(fieldValue(item, 'metadata.name')),
    });
    const options = { query: { fieldSelector: 'type=kubernetes.io/tls' }, accept: METADATA_LIST, signal };
    return { secrets: (await client.list('/api/v1/secrets', nameOf, options)).items };
  },
});

const domainRunner = defineRunner({
  probe: kubeletDomain,
  needs: 'get on nodes/proxy',
  async run({ node }, { client, signal }) {
    const settings = await client.get(`${nodeProxyPath(node)}/configz`, {
      signal,
      timeoutMs: 5 * SECOND,
    });
    const domain = fieldValue(settings, 'kubeletconfig.clusterDomain');
    if (typeof domain !== 'string' || !domain) throw new NotTested('the kubelet names none');
    return { domain: domain.toLowerCase().replace(/\.$/, '') };
  },
});

export const readRunners = [domainRunner, tlsNamesRunner, logRunner, wholeLogRunner, versionRunner, namesRunner];
