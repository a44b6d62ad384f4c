import { byHand, jsonPatch, pointer } from '../../actions/index.ts';
import {
  availabilityOf,
  defineCheck,
  describeRef,
  type Fault,
  fromObject,
  type ProposedFix,
  refOf,
  sameRef,
  View,
} from '../../engine/index.ts';
import { destinationRulesFor, hostOfRule } from '../../facts/mesh/destination-rules.ts';
import { serviceOfMeshHost } from '../../facts/mesh/names.ts';
import { DestinationRule, Service, type ServicePort } from '../../k8s/kinds/index.ts';
import { meshAround, SIDECAR_MISSING } from '../../k8s/mesh.ts';
import { type Backend, backendsOf } from '../../k8s/network/backends.ts';
import { selectorOf, targetOf } from '../../k8s/network/ports.ts';
import { listOf } from '../../text/index.ts';
import { whileApplied } from './lib/faults.ts';
import { destinationRules } from './lib/subjects.ts';

const PLAIN_PROTOCOL = /^(?:http2?|grpc(?:-web)?|kubernetes\.io\/h2c)(?:-|$)/i;

/** A port's own settings replace the rule's, and inherit nothing from them. */
function modeAt({ spec }: DestinationRule, number: number) {
  const { tls, portLevelSettings = [] } = spec?.trafficPolicy ?? {};
  const index = portLevelSettings.findIndex(({ port }) => port?.number === number);
  const at = ['spec', 'trafficPolicy', ...(index < 0 ? [] : ['portLevelSettings', index]), 'tls'];
  return { mode: (index < 0 ? tls : portLevelSettings[index]?.tls)?.mode, at };
}

function isOutsideMesh(view: View, { template }: Backend): boolean {
  const { labels, annotations } = template.metadata ?? {};
  if (meshAround(template) || labels?.['security.istio.io/tlsMode'] === 'istio') return false;
  // A manifest shows no sidecar before it is applied.
  return view.origin !== 'manifests' || { ...annotations, ...labels }['sidecar.istio.io/inject'] === 'false';
}

/** Why the pods can't answer what a mode sends to a port. */
function mismatch(view: View, service: Service, port: ServicePort, mode: string | undefined) {
  if (mode === 'ISTIO_MUTUAL') {
    const bare = backendsOf(view, service).filter((backend) => isOutsideMesh(view, backend));
    const names = listOf(bare.map(({ owner }) => describeRef(owner)));
    return bare.length > 0 ? { why: `the pods of ${names} have no sidecar to answer it`, bare } : undefined;
  }
  const declared = port.appProtocol ?? port.name ?? '';
  // A port that ends TLS itself is often named for what is inside.
  const mayBeTls =
    /443$/.test(`${port.port}`) || /443$/.test(`${targetOf(port)}`) || /tls|ssl|secure|^grpc|^http2/i.test(declared);
  const isPlain = PLAIN_PROTOCOL.test(declared) && !mayBeTls && selectorOf(service);
  return (mode === 'SIMPLE' || mode === 'MUTUAL') && isPlain
    ? { why: `port ${port.port} is declared as plain ${declared}`, bare: [] }
    : undefined;
}

export const tlsModeWrong = defineCheck({
  id: 'mesh-tls-mode-wrong',
  title: "A DestinationRule's TLS mode can't work with the pods behind it",
  explanation: `ISTIO_MUTUAL needs a proxy at the other end, and SIMPLE and MUTUAL need a server that speaks TLS itself. Otherwise
callers get 503 with the flag UF, often with WRONG_VERSION_NUMBER. With no mode, Istio picks the right one for each pod. Rules for
wildcard hosts, and the policies of subsets, are not judged.`,
  subject: destinationRules,
  aspect: 'availability',
  onManifests: true,
  *run(view, rule) {
    const { metadata, spec } = rule;
    const target = spec?.trafficPolicy && serviceOfMeshHost(spec.host, metadata.namespace);
    const service = target && view.get(Service, target.namespace, target.name);
    if (!service) return;
    // Of rules that merge, only the first with a policy has a say.
    const applied = destinationRulesFor(view, hostOfRule(rule), target.namespace, metadata.namespace);
    const first = applied.find((each) => each.spec?.trafficPolicy);
    if (first && !sameRef(refOf(first), refOf(rule)) && !spec.workloadSelector) return;
    for (const port of service.spec?.ports ?? []) {
      const { mode, at } = modeAt(rule, port.port);
      const found = mismatch(view, service, port, mode);
      if (!found) continue;
      const isProven = found.bare.length > 0;
      const unset: ProposedFix = {
        summary:
          'Remove the TLS setting: Istio then uses mutual TLS with pods that have a sidecar, and plain text with others',
        change: `remove ${at.join('.')}`,
        actions: [jsonPatch(refOf(rule), { op: 'remove', path: pointer(...at) })],
        risk: 'disruptive',
      };
      const asksForSidecar = ({ key }: Fault) => key === SIDECAR_MISSING;
      yield {
        object: refOf(rule),
        key: at.join('.'),
        severity: isProven ? 'error' : 'warning',
        confidence: isProven ? 'confirmed' : 'likely',
        summary: `It has callers use the TLS mode ${mode ?? ''} with Service ${target.name}, but ${found.why}`,
        evidence: [fromObject(`${at.join('.')}.mode is ${mode ?? ''}`)],
        fixes: isProven
          ? [unset, byHand('Give those pods a sidecar, if their traffic must be encrypted')]
          : [
              byHand(
                "Remove the TLS setting, unless the server speaks TLS on that port: Istio's own mutual TLS needs none",
              ),
            ],
        affects: [target],
        grace: whileApplied(rule),
        dependsOn: [{ ...availabilityOf(target), accepts: asksForSidecar }],
      };
    }
  },
});
