import { defineCheck, describeRef, fromObject, refKey, refOf, type Fault, type View } from '../../engine/index.ts';
import type { Gateway } from '../../k8s/kinds/index.ts';
import { certificatesOf, type ListenerCertificate } from './lib/gateway/listeners.ts';
import { grantFix } from './lib/gateway/references.ts';
import { gateways } from './lib/gateway/subjects.ts';
import { expiryFault, hostFault, malformedFault, missingFault } from './lib/tls/faults.ts';

export function certificateFault(view: View, gateway: Gateway, use: ListenerCertificate): Fault | undefined {
  if (use.ungranted) {
    return {
      object: refOf(gateway),
      key: refKey(use.ref),
      severity: 'error',
      confidence: 'confirmed',
      summary: `No ReferenceGrant lets it use ${describeRef(use.ref)}`,
      evidence: [fromObject(`listener ${use.listener.name} takes its certificate from another namespace`)],
      fixes: [grantFix(gateway, use.ref)],
    };
  }
  return (
    missingFault(view, gateway, use) ??
    malformedFault(view, use) ??
    hostFault(view, gateway, use, use.uncovered) ??
    expiryFault(view, gateway, use)
  );
}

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
