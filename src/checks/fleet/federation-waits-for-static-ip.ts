import { fromObject, only } from '../../engine/index.ts';
import { MINUTE } from '../../text/index.ts';
import type { Comparison } from './lib/compare.ts';
import { placed, type FleetCheck } from './lib/fault.ts';
import { contextsOf, isAnyKind } from './lib/fleet.ts';

const FIRST_CLUSTER = 'ingress.federation.kubernetes.io/first-cluster';
const AWAITED = 'kubernetes.io/ingress.global-static-ip-name';
const RESERVED = 'ingress.kubernetes.io/static-ip';

export const waitsForStaticIp: FleetCheck<Comparison> = {
  id: 'federation-waits-for-static-ip',
  title: 'Federation v1 keeps an Ingress in its first cluster until it has a static IP',
  explanation:
    `Federation v1 creates an Ingress in one cluster, and in the others only once ${AWAITED} is set. It copies ` +
    `that from the first cluster's ${RESERVED}, which Google Cloud writes only for an Ingress that serves both HTTP ` +
    'and TLS, so for any other the wait never ends. It shows in the members alone: one has the Ingress, marked ' +
    'first-cluster and without the annotation, and the rest have none. Reserve a global address and name it on ' +
    'the federated Ingress.',
  run({ ref, copies, absent }) {
    const { member, object } = only(copies) ?? {};
    if (!member || !object || isAnyKind(object) || object.kind !== 'Ingress' || absent.length === 0) return undefined;
    const { annotations = {}, creationTimestamp } = object.metadata;
    const [first, reserved] = [annotations[FIRST_CLUSTER], annotations[RESERVED]];
    if (!first || annotations[AWAITED]) return undefined;

    const address = object.status?.loadBalancer?.ingress?.[0]?.ip;
    const name = reserved ?? `${ref.namespace ?? ''}-${ref.name}`.replaceAll('.', '-');
    const reserve = `gcloud compute addresses create ${name} --global${address ? ` --addresses ${address}` : ''}`;
    const neverComes =
      !reserved && (!object.spec?.tls?.length || annotations['kubernetes.io/ingress.allow-http'] === 'false');
    const source = reserved
      ? `${RESERVED} is ${reserved}, but the federation's controller has not copied it`
      : `${RESERVED}, from which it is copied, is not set either`;
    return {
      check: waitsForStaticIp,
      member,
      object: ref,
      about: [object],
      severity: 'error',
      confidence: neverComes ? 'confirmed' : 'likely',
      summary: `It exists only in ${member.context}: Federation v1 holds it back from ${contextsOf(absent)} until it has a static IP`,
      evidence: [
        fromObject(`${FIRST_CLUSTER} is ${first}; absent from ${contextsOf(absent, Infinity)}`),
        fromObject(`${AWAITED}, which the other clusters wait for, is not set`),
        fromObject(`${source}${neverComes ? ', and never will be: that takes both HTTP and TLS' : ''}`),
      ],
      affects: absent.map((waiting) => placed(waiting, ref)),
      fixes: [
        {
          summary: 'Name a global static IP on the federated Ingress',
          risk: address || reserved ? 'safe' : 'disruptive',
          actions: [],
          steps: [
            ...(reserved ? [] : [`Reserve ${address ? 'the address that it has now' : 'an address'}: ${reserve}`]),
            `In the federation's control plane, not in a member, annotate the Ingress with ${AWAITED}=${name}`,
          ],
        },
      ],
      grace: { since: creationTimestamp, ms: 5 * MINUTE },
    };
  },
};
