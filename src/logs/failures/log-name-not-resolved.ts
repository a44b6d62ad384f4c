import { doctor } from '../../engine/index.ts';
import { byHand } from '../../fixes/index.ts';
import { about } from '../advice.ts';
import type { Advice, Names } from '../diagnosis.ts';
import type { KnownFailure } from '../known-failure.ts';
import { ADDRESS, HOST, PORT, re } from '../rule.ts';
import { withPort } from './lib/dns.ts';
import { untilConnected } from './lib/success.ts';

function unresolved({ host, port }: Names): Advice {
  const [, service, namespace] = /^([a-z\d-]+)\.([a-z\d-]+)\.svc(?:\.|$)/.exec(host ?? '') ?? [];
  const summary = `${host ? `The name ${host}` : 'A name'} does not resolve`;
  if (service && namespace) {
    const fix = byHand(
      `Create Service ${service} in ${namespace}, or correct the name`,
      'A headless Service resolves only while it has ready pods.',
    );
    return { summary, fixes: [fix], confirm: about('Service', `${namespace}/${service}`).confirm };
  }
  const steps = host?.includes('.') ? [] : ['A Service in another namespace needs that namespace after its name.'];
  return {
    summary,
    fixes: [byHand('Correct the name, or create what it names', ...steps)],
    confirm: host && port ? doctor(undefined, 'tcp', `${host}:${port}`) : undefined,
  };
}

export const nameNotResolved: KnownFailure = {
  id: 'log-name-not-resolved',
  title: 'A name does not resolve',
  explanation:
    'DNS answers that the name does not exist. It is misspelt, its Service is missing or in another namespace, or a headless Service has no ready pods.',
  signs: [
    ['no such host', re`lookup ${HOST}`],
    ['ENOTFOUND', re`ENOTFOUND ${HOST}`],
    ['UnknownHostException', re`UnknownHostException: ${HOST}`],
    ['could not translate host name', re`host name "${HOST}`],
    ['could not resolve host', re`resolve host:? '?(?!for )${HOST}`],
    ['host not found in', re`host not found in (?:upstream |resolver )?"${HOST}`],
    ['could not be resolved', re`(?<![\w.-])${HOST} could not be resolved \(\d`],
    ['bad address', re`bad address '${HOST}`],
    ["can't resolve", re`(?:nslookup|nc): can't resolve '${HOST}`],
    ["server can't find", re`can't find ${HOST}\.?: NXDOMAIN`],
    ['server host', re`Unknown (?:MySQL )?server host '${HOST}`],
    ['failed to resolve', re`Failed to resolve '${HOST}'`],
    ['getaddrinfo for', re`getaddrinfo for ${HOST} failed`],
    ['resolution failed for', re`failed for (?:target )?(?:dns:/*)?${HOST}(?::${PORT})?`],
    ['unable to resolve host', re`resolve host "?${HOST}`],
    ['name or service not known', re`not known \(${ADDRESS}`],
    ['name or service not known'],
    ['failed to lookup address information'],
    ['no address associated with hostname'],
    ['produced zero addresses'],
    ['no resolvable bootstrap urls'],
    ['UnresolvedAddressException'],
    ['name does not resolve'],
    ['nodename nor servname'],
  ],
  refine: withPort,
  identity: ['host'],
  repeats: true,
  ...untilConnected,
  advise: unresolved,
};
