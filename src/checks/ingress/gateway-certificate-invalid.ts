import { defineCheck } from '../../engine/index.ts';
import { certificateFault } from './lib/gateway/certificates.ts';
import { certificatesOf } from './lib/gateway/listeners.ts';
import { gateways } from './lib/gateway/subjects.ts';

export const gatewayCertificateInvalid = defineCheck({
  id: 'gateway-certificate-invalid',
  title: "A Gateway's listener has no usable certificate",
  explanation:
    "The listener's Secret is missing, malformed, expired or soon to be, for another host, or in another namespace with no " +
    "ReferenceGrant. Secrets are judged as an Ingress's are, cert-manager's time to issue included.",
  subject: gateways,
  aspect: 'upkeep',
  onManifests: true,
  run: (view, gateway) =>
    view.each(certificatesOf(view, gateway), (use) => certificateFault(view, gateway, use) ?? []).flat(),
});
