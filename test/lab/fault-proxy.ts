import { readFileSync, rmSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { Agent, request as send } from 'node:https';
import { connect } from 'node:tls';
import type { ExecutionContext } from 'ava';
import { parse } from 'yaml';
import { serve, serverKeys, splice } from '../kube/helpers/servers.ts';
import type { Cluster } from './cluster.ts';
import { kubeconfigWith } from './users.ts';

export interface Exchange {
  url: URL;
  /** As RBAC names it, without the group: "pods", "pods/log". Empty for discovery. */
  resource: string;
  /** Counts from 1: all requests, and those for this very URL. */
  number: number;
  attempt: number;
  response: ServerResponse;
  /** Passes the request on, with the query that `url` has by then. `deliver` may spoil the answer. */
  forward(deliver?: (answer: IncomingMessage) => void): void;
}

export type Fault = (exchange: Exchange) => void;

function resourceOf(path: string) {
  const [, resource = '', subresource] =
    /^\/(?:api|apis\/[^/]+)\/[^/]+\/(?:namespaces\/[^/]+\/)?([^/]+)(?:\/[^/]+\/([^/]+))?/.exec(path) ?? [];
  return subresource ? `${resource}/${subresource}` : resource;
}

/** Stands before a cluster's API server, and leaves each request to `fault`. Gives a kubeconfig for the way through it. */
export async function faultProxy(t: ExecutionContext, cluster: Cluster, token: string, fault: Fault, upgrades = /./) {
  const { hostname: host, port } = new URL(cluster.api.server);
  const trusted = parse(readFileSync(cluster.kubeconfig, 'utf8')).clusters[0].cluster['certificate-authority-data'];
  const upstream = { host, port: Number(port), ca: Buffer.from(trusted, 'base64') };
  const agent = new Agent({ keepAlive: true });
  const attempts = new Map<string, number>();

  const proxy = await serve(t, (request, response, number) => {
    const url = new URL(request.url, cluster.api.server);
    attempts.set(request.url, (attempts.get(request.url) ?? 0) + 1);
    const passOn = (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    const forward = (deliver = passOn) => {
      const { method, headers } = request;
      const sent = send({ ...upstream, agent, method, headers, path: url.pathname + url.search }, deliver);
      request.pipe(sent.on('error', () => response.destroy()));
    };
    fault({ url, resource: resourceOf(url.pathname), number, attempt: attempts.get(request.url), response, forward });
  });
  // Port-forwards and exec pass as they are, if their protocol is among `upgrades`.
  proxy.server.on('upgrade', ({ method, url, headers }, socket) => {
    if (!upgrades.test(headers.upgrade)) return socket.end('HTTP/1.1 400 Bad Request\r\nConnection: close\r\n\r\n');
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
    const onward = connect(upstream);
    onward.write([`${method} ${url} HTTP/1.1`, ...lines, '', ''].join('\r\n'));
    splice(socket, onward);
  });

  const authority = Buffer.from(serverKeys.cert).toString('base64');
  const kubeconfig = kubeconfigWith(cluster, token, { server: proxy.url, 'certificate-authority-data': authority });
  t.teardown(() => {
    agent.destroy();
    rmSync(kubeconfig);
  });
  return kubeconfig;
}
