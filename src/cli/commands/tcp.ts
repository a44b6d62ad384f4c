import { connectionRef } from '../../facts/network/connection.ts';
import { hostPort, parseHostPort } from '../../k8s/network/addresses.ts';
import { UserError } from '../../text/index.ts';
import { answer } from '../answer.ts';
import { text, type CommandDefinition } from '../command.ts';

function parseTarget(host: string, port: string | undefined): { host: string; port: number } {
  const bare = host.replace(/^\[(.*)\]$/, '$1');
  const given = port === undefined ? host : `${bare.includes(':') ? `[${bare}]` : bare}:${port}`;
  const target = parseHostPort(given);
  if (target) return target;
  throw new UserError(
    `"${[host, port].join(' ').trim()}" is not a host and a port`,
    'Write HOST:PORT or HOST PORT, with a port from 1 to 65535 and no scheme or path: web.shop:80',
  );
}

export const tcpCommand: CommandDefinition = {
  usage: 'tcp <host> [port]',
  describe: 'Can this be reached from inside the cluster, and which hop stops it?',
  examples: [
    ['tcp web.shop:80', 'Walk the path to a Service'],
    ['tcp db 5432 --from deploy/api', 'Connect as that workload does'],
    ['tcp example.com:443 --probe deep', 'Connect from a short-lived pod'],
  ],
  run(args, session) {
    const { host, port } = parseTarget(text(args, 'host') ?? '', text(args, 'port'));
    const { from } = session.settings;
    return answer(session, (namespace) => ({
      target: connectionRef(namespace, host, port),
      title: `TCP to ${hostPort(host, port)} from ${from ?? `namespace ${namespace}`}`,
      port,
    }));
  },
};
