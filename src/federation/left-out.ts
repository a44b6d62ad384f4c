import type { Namesakes } from './fleet.ts';

const SYSTEM_NAMESPACE =
  /^(?:kube-(?:system|public|node-lease|federation-system|flannel)|(?:gke|openshift|cattle|karmada|open-cluster-management)(?:-.+)?|(?:gmp|calico|gatekeeper|app-routing|aks-istio)-system|calico-apiserver|tigera-operator|amazon-(?:cloudwatch|guardduty))$/;

/** Why an object is not compared at all. Asking for a system namespace, or a name, brings in its add-ons. */
export function whyLeftOut({ ref, copies }: Namesakes, askedFor: boolean): string | undefined {
  if (ref.kind === 'Service' && ref.namespace === 'default' && ref.name === 'kubernetes') {
    return "each cluster's own API server";
  }
  if (copies.some(({ object }) => object.metadata.labels?.['acme.cert-manager.io/http01-solver'])) {
    return 'made by cert-manager for one challenge';
  }
  if (copies.every(({ object }) => object.metadata.deletionTimestamp)) return 'being deleted';
  if (!askedFor && SYSTEM_NAMESPACE.test(ref.namespace ?? ''))
    return "one of each cluster's add-ons; compare them with -n";
  return undefined;
}
