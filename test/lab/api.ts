import { readFileSync } from 'node:fs';
import { Agent, request } from 'node:https';
import { text } from 'node:stream/consumers';
import WebSocket from 'ws';
import { parse } from 'yaml';
import { eventually, type Result } from './process.ts';

interface Resource {
  apiVersion: string;
  kind: string;
  name: string;
  singularName: string;
  shortNames?: string[];
  namespaced: boolean;
}

/** The harness's own way to the API server: independent of the product's, and far cheaper to poll than kubectl. */
export class Api {
  readonly server: string;
  #agent: Agent;
  #resources: Promise<Resource[]> = Promise.resolve([]);

  constructor(directory: string) {
    const read = (file) => parse(readFileSync(`${directory}/${file}`, 'utf8'));
    const decode = (data) => Buffer.from(data, 'base64');
    const { cluster } = read('kubeconfig').clusters[0];
    const { user } = read('kubeconfig.inside').users[0];
    this.server = cluster.server;
    this.#agent = new Agent({
      keepAlive: true,
      ca: decode(cluster['certificate-authority-data']),
      cert: decode(user['client-certificate-data']),
      key: decode(user['client-key-data']),
    });
  }

  /** Gives JSON parsed and anything else as text. A refusal throws an error with the HTTP status as `code`. */
  request(method: string, path: string, body?: object) {
    const payload = body ? JSON.stringify(body) : '';
    const headers = {
      'content-type': method === 'PATCH' ? 'application/merge-patch+json' : 'application/json',
      'content-length': Buffer.byteLength(payload),
    };
    return new Promise<ReturnType<typeof JSON.parse>>((resolve, reject) => {
      const options = { method, headers, agent: this.#agent, signal: AbortSignal.timeout(60_000) };
      const sent = request(this.server + path, options, (response) => {
        text(response).then((reply) => {
          const code = response.statusCode ?? 0;
          const parsed = response.headers['content-type']?.includes('json') ? JSON.parse(reply) : reply;
          if (code < 300) resolve(parsed);
          else reject(Object.assign(new Error(`${method} ${path}: ${parsed.message ?? reply}`), { code }));
        }, reject);
      });
      // The server may close an idle connection just as it is used again.
      const isStale = (error) => sent.reusedSocket && error.code === 'ECONNRESET';
      sent.on('error', (error) => (isStale(error) ? resolve(this.request(method, path, body)) : reject(error)));
      sent.end(payload);
    });
  }

  /** Finds a type by any of kubectl's names for it. Waits a little, as its CRD may be new. */
  resource(type: string, apiVersion?: string) {
    const find = async () =>
      (await this.#resources).find(
        (resource) =>
          (!apiVersion || resource.apiVersion === apiVersion) &&
          [resource.kind.toLowerCase(), resource.name, ...(resource.shortNames ?? [])].includes(type.toLowerCase()),
      );
    const findOrDiscover = async () => {
      const known = await find().catch(() => undefined);
      if (known) return known;
      this.#resources = this.#discover();
      return find();
    };
    return eventually(findOrDiscover, { seconds: 20, what: `the API to serve ${type}` }) as Promise<Resource>;
  }

  async #discover() {
    const { groups } = await this.request('GET', '/apis');
    const versions = ['v1', ...groups.flatMap((group) => group.versions.map((version) => version.groupVersion))];
    const lists = versions.map(async (apiVersion) => {
      const { resources } = await this.request('GET', apiRoot(apiVersion)).catch(() => ({ resources: [] }));
      return resources.filter(({ name }) => !name.includes('/')).map((resource) => ({ ...resource, apiVersion }));
    });
    return (await Promise.all(lists)).flat();
  }

  exec(namespace: string, pod: string, command: string[], container?: string) {
    const query = new URLSearchParams({ stdout: 'true', stderr: 'true', ...(container && { container }) });
    for (const word of command) query.append('command', word);
    const url = `${this.server}/api/v1/namespaces/${namespace}/pods/${pod}/exec?${query}`;
    return new Promise<Result>((resolve, reject) => {
      const channels = ['', '', '', ''];
      new WebSocket(url, 'v4.channel.k8s.io', { agent: this.#agent })
        .on('message', (data: Buffer) => (channels[data[0]] += data.subarray(1)))
        .on('error', reject)
        .on('close', () => {
          const [, stdout, stderr, verdict] = channels;
          const { status, reason, details } = JSON.parse(verdict || '{}');
          if (status === 'Success') resolve({ status: 0, stdout, stderr });
          else if (reason === 'NonZeroExitCode') resolve({ status: Number(details.causes[0].message), stdout, stderr });
          else reject(new Error(`Could not run ${command[0]} in ${pod}: ${verdict}`));
        });
    });
  }
}

function apiRoot(apiVersion: string) {
  return apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
}

export function collectionPath({ apiVersion, namespaced, name }: Resource, namespace: string) {
  return `${apiRoot(apiVersion)}${namespaced ? `/namespaces/${namespace}` : ''}/${name}`;
}

/** For `.catch()`: an object that is not there is undefined. */
export function unlessMissing(error) {
  if (error.code !== 404) throw error;
}
