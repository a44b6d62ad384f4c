import { ref, type Ref } from '../engine/index.ts';
import { Service, type Namespace, type PodTemplate } from './kinds/index.ts';
import { allContainers } from './pods.ts';

export interface Mesh {
  name: string;
  sidecar: string;
  /** The Service that its sidecars get their configuration from, in a default install. */
  controlPlane: Ref;
  /** The setting by which a pod should have been given the sidecar, if there is one. */
  injectedBy(pod: PodTemplate, namespace: Namespace | undefined): string | undefined;
}

const istio: Mesh = {
  name: 'Istio',
  sidecar: 'istio-proxy',
  controlPlane: ref(Service, 'istio-system', 'istiod'),
  injectedBy({ metadata = {} }, namespace) {
    const { labels = {}, annotations = {} } = metadata;
    const namespaceLabels = namespace?.metadata.labels ?? {};
    const wish = labels['sidecar.istio.io/inject'] ?? annotations['sidecar.istio.io/inject'];
    const isAmbient = [labels, namespaceLabels].some((set) => set['istio.io/dataplane-mode'] === 'ambient');
    if (wish === 'false' || isAmbient || namespaceLabels['istio-injection'] === 'disabled') return undefined;
    if (namespaceLabels['istio-injection'] === 'enabled') return 'the namespace label istio-injection=enabled';
    if (namespaceLabels['istio.io/rev']) return `the namespace label istio.io/rev=${namespaceLabels['istio.io/rev']}`;
    // Without the namespace, an opt-out there can't be ruled out.
    const byLabel = namespace && labels['sidecar.istio.io/inject'] === 'true';
    return byLabel ? 'the pod label sidecar.istio.io/inject=true' : undefined;
  },
};

const linkerd: Mesh = {
  name: 'Linkerd',
  sidecar: 'linkerd-proxy',
  controlPlane: ref(Service, 'linkerd', 'linkerd-identity'),
  injectedBy({ metadata }, namespace) {
    const own = metadata?.annotations?.['linkerd.io/inject'];
    const wish = own ?? namespace?.metadata.annotations?.['linkerd.io/inject'];
    if (wish !== 'enabled' && wish !== 'ingress') return undefined;
    return `the ${own ? 'pod' : 'namespace'} annotation linkerd.io/inject=${wish}`;
  },
};

export const meshes = [istio, linkerd];

export function isMeshSidecar(containerName: string): boolean {
  return meshes.some(({ sidecar }) => sidecar === containerName);
}

/** The mesh whose sidecar a pod has. */
export function meshOf(pod: PodTemplate): Mesh | undefined {
  return meshes.find(({ sidecar }) => allContainers(pod).some(({ name }) => name === sidecar));
}
