import { defineCheck, refOf } from '../../engine/index.ts';
import { byHand } from '../../fixes/index.ts';
import { clip } from '../../text/index.ts';
import { certificateFault } from './lib/gateway/certificates.ts';
import { certificatesOf, complaintAbout } from './lib/gateway/listeners.ts';
import { conditionEvidence } from './lib/gateway/references.ts';
import { gateways } from './lib/gateway/subjects.ts';

const STEPS: Record<string, string> = {
  PortUnavailable:
    "Use a port that the controller listens on. For Traefik that is an entry point's own port, such as 8000, not its Service's.",
  HostnameConflict: 'Give listeners that share a port different host names.',
  ProtocolConflict: 'Give listeners of different protocols different ports.',
};

export const gatewayListenerInvalid = defineCheck({
  id: 'gateway-listener-invalid',
  title: "A Gateway's controller refuses one of its listeners",
  explanation:
    "The Gateway may be programmed while one listener is conflicted, not accepted or unresolved, and that listener's routes " +
    'do not work. Only conditions about the present generation count. Mend what the condition names.',
  subject: gateways,
  aspect: 'upkeep',
  *run(view, gateway) {
    for (const listener of gateway.spec?.listeners ?? []) {
      const complaint = complaintAbout(gateway, listener);
      if (!complaint) continue;
      const own = certificatesOf(view, gateway).filter((use) => use.listener === listener);
      if (own.some((use) => certificateFault(view, gateway, use)?.severity === 'error')) continue;
      const { reason = '', message = reason } = complaint;
      const step = Object.hasOwn(STEPS, reason) ? STEPS[reason] : undefined;
      yield {
        object: refOf(gateway),
        key: reason,
        severity: 'error',
        confidence: 'confirmed',
        summary: `Its listener ${listener.name} is refused: ${clip(message, 140)}`,
        evidence: [conditionEvidence(complaint)],
        fixes: [byHand('Mend the listener', step ?? `Change what the condition names in listener ${listener.name}.`)],
      };
    }
  },
});
