import { defineCheck } from '../../engine/index.ts';
import { ingresses } from './lib/subject.ts';
import { hostFault } from './lib/tls/faults.ts';
import { tlsUsesOf, uncoveredHosts } from './lib/tls/uses.ts';

export const hostMismatch = defineCheck({
  id: 'ingress-tls-host-mismatch',
  title: "An Ingress's certificate is for another host",
  explanation:
    'Clients refuse it, and most controllers serve their default certificate in its place. A wildcard covers exactly one ' +
    'label: *.example.com is valid for neither example.com nor a.b.example.com. Only hosts that the Ingress serves are judged. ' +
    'Use a certificate that names the host.',
  subject: ingresses,
  aspect: 'upkeep',
  onManifests: true,
  run: (view, ingress) =>
    tlsUsesOf(view, ingress).flatMap((use) => hostFault(view, ingress, use, uncoveredHosts(view, ingress, use)) ?? []),
});
