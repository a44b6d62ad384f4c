import { byHand } from '../../fixes/index.ts';
import { about } from '../advice.ts';
import type { KnownFailure } from '../known-failure.ts';
import { named, re } from '../rule.ts';

const SERVICE = re`https://(?<name>[a-z\d][a-z\d-]{0,62})\.(?<namespace>[a-z\d][a-z\d-]{0,62})\.svc`;

const CAUSES: [sign: RegExp, cause: string, fix: string][] = [
  [/no endpoints available/, 'its Service has no ready pods', "Bring up the webhook's pods"],
  [
    /service "[^"]{1,63}" not found/,
    'its Service does not exist',
    'Install the webhook again, or delete its configuration if it was uninstalled',
  ],
  [/certificate has expired/, 'its certificate has expired', "Renew the webhook's certificate"],
  [
    /x509|tls:/,
    'its certificate is not trusted',
    "Make the configuration's caBundle fit the certificate that it serves",
  ],
  [/connection refused/, 'it refuses connections', "Bring up the webhook's pods, and check its Service's target port"],
  [
    /deadline exceeded|time(?:d )?out/i,
    'it does not answer in time',
    "Let the API server reach the webhook's port: check firewalls, security groups and NetworkPolicies. A private GKE cluster admits only ports 443 and 10250 until a firewall rule adds the pod's",
  ],
];

export const webhookUnreachable: KnownFailure = {
  id: 'log-webhook-unreachable',
  title: 'The API server cannot call a webhook',
  explanation:
    'A webhook that fails closed blocks every write that it matches. Its pods are down, its Service is gone, its certificate is not trusted, or a firewall stands in the way. One that fails open is a warning.',
  signs: [
    ['failed calling ', re`failed calling (?:admission )?webhook "${named('webhook')}"`],
    ['conversion webhook for', re`conversion webhook for \S{1,280} Kind=${named('webhook')} failed`],
  ],
  refine: ({ webhook }, text) => {
    const { name, namespace } = SERVICE.exec(text)?.groups ?? {};
    const cause = CAUSES.find(([sign]) => sign.test(text))?.[1];
    const policy = text.includes('failing open') ? 'Ignore' : undefined;
    return { webhook, service: name && namespace && `${namespace}/${name}`, cause, policy };
  },
  identity: ['webhook'],
  repeats: true,
  recovery: [['STATUS: deployed']],
  advise: ({ webhook = '', service, cause, policy }) => ({
    severity: policy ? 'warning' : 'error',
    summary: `The API server cannot call webhook ${webhook}${cause ? `: ${cause}` : ''}`,
    fixes: [byHand(CAUSES.find(([, known]) => known === cause)?.[2] ?? "Check the webhook's pods and their log")],
    ...about('Service', service),
  }),
};
