import { byHand } from '../../fixes/index.ts';
import { objectNamed } from '../advice.ts';
import type { KnownFailure } from '../known-failure.ts';
import { IS, qualified, re } from '../rule.ts';
import { aboutIngress } from './lib/ingress.ts';

export const ingressCertificateUnusable: KnownFailure = {
  id: 'log-ingress-certificate-unusable',
  title: 'An ingress controller serves its default certificate',
  explanation:
    "The Ingress's TLS Secret is missing from its namespace, cannot be parsed, or does not cover the host. Clients are shown a certificate that they reject.",
  signs: [
    ['error getting SSL certificate', re`certificate "${qualified('secret')}"`],
    [
      'does not contain a common name or subject alternative name',
      re`certificate "${qualified('secret')}".{0,120} for server "(?<host>[\w*.-]{1,253})"`,
    ],
    ['error configuring TLS', re`secret ${qualified('secret')} does not exist`],
  ],
  recovery: [
    ['secret', re`(?:Adding|Updating) secret (?:to|in) (?:the )?local store"? name${IS}${qualified('secret')}`],
  ],
  advise: ({ secret = '', host }) => ({
    summary: host
      ? `The certificate in Secret ${secret} does not cover ${host}`
      : `TLS Secret ${secret} is missing or unusable, so the default certificate is served`,
    object: objectNamed('Secret', secret),
    fixes: [byHand("Put a certificate for the Ingress's hosts in that Secret, or correct the secretName")],
    ...aboutIngress(undefined, secret),
  }),
};
