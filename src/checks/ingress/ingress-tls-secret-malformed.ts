import { defineCheck } from '../../engine/index.ts';
import { ingresses } from './lib/subject.ts';
import { malformedFault } from './lib/tls/faults.ts';
import { tlsUsesOf } from './lib/tls/uses.ts';

export const secretMalformed = defineCheck({
  id: 'ingress-tls-secret-malformed',
  title: "An Ingress's TLS Secret holds no usable certificate and key",
  explanation:
    'Controllers read PEM from the keys tls.crt and tls.key, and serve their default certificate if they cannot. It tells apart ' +
    "wrong key names, values encoded twice or swapped, a locked key, a key of another certificate, and a chain in the wrong order. The Secret's " +
    'type does not matter. No value is kept or shown. Store the pair again.',
  subject: ingresses,
  aspect: 'upkeep',
  onManifests: true,
  run: (view, ingress) => tlsUsesOf(view, ingress).flatMap((use) => malformedFault(view, use) ?? []),
});
