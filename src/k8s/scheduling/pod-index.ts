import { getOrAdd, groupBy } from '../../engine/index.ts';
import { claimNamesOf } from '../claims.ts';
import type { Pod } from '../kinds/index.ts';
import { hasEnded, runningContainers } from '../pods.ts';
import { LabelIndex, requirementsOf } from './label-index.ts';
import { matchesTerm, podTerms, type NamespaceLabels, type PodTerm } from './terms.ts';

export interface HostPort {
  port: number;
  protocol: string;
  address: string;
}

/** Pods that keep others away by the same anti-affinity term. */
interface Repellers {
  term: PodTerm;
  pods: Pod[];
}

const ANY_ADDRESS = '0.0.0.0';
const ANY_LABELS = '*';

export function hostPortsOf(pod: Pod): HostPort[] {
  return runningContainers(pod).flatMap(({ ports = [] }) =>
    ports.flatMap(({ hostPort, containerPort, protocol = 'TCP', hostIP = ANY_ADDRESS }) => {
      const port = pod.spec?.hostNetwork ? containerPort : hostPort;
      return port ? { port, protocol, address: hostIP || ANY_ADDRESS } : [];
    }),
  );
}

const labelsOf = (pod: Pod) => pod.metadata.labels;

/** The pods that hold a place on a node. Each index is built when first needed. */
export class PodIndex {
  readonly list: readonly Pod[];
  readonly namespaceLabels: NamespaceLabels;
  readonly anywhere: LabelIndex<Pod>;
  #byNamespace: Map<string | undefined, LabelIndex<Pod>> | undefined;
  #byPort: Map<number, { pod: Pod; held: HostPort }[]> | undefined;
  #byClaim: Map<string, { pod: Pod }[]> | undefined;
  #repellers: Map<string, Repellers[]> | undefined;

  constructor(pods: readonly Pod[], namespaceLabels: NamespaceLabels) {
    this.list = pods.filter((pod) => pod.spec?.nodeName && !hasEnded(pod));
    this.namespaceLabels = namespaceLabels;
    this.anywhere = new LabelIndex(this.list, labelsOf);
  }

  in(namespace: string | undefined): LabelIndex<Pod> {
    this.#byNamespace ??= new Map(
      [...groupBy(this.list, (pod) => pod.metadata.namespace)].map(([name, pods]) => [
        name,
        new LabelIndex(pods, labelsOf),
      ]),
    );
    return getOrAdd(this.#byNamespace, namespace, () => new LabelIndex<Pod>([], labelsOf));
  }

  /** The pods that match every one of these terms. */
  matching(terms: readonly PodTerm[]): Pod[] {
    const [first] = terms;
    if (!first) return [];
    const selected = first.namespaceSelector
      ? this.anywhere.select(first.selector)
      : first.namespaces.flatMap((namespace) => this.in(namespace).select(first.selector));
    return selected.filter((pod) => terms.every((term) => matchesTerm(pod, term, this.namespaceLabels)));
  }

  holding({ port, protocol, address }: HostPort): Pod[] {
    this.#byPort ??= groupBy(
      this.list.flatMap((pod) => hostPortsOf(pod).map((held) => ({ pod, held }))),
      ({ held }) => held.port,
    );
    const clashes = (held: HostPort) =>
      held.protocol === protocol && (address === ANY_ADDRESS || [ANY_ADDRESS, address].includes(held.address));
    return (this.#byPort.get(port) ?? []).filter(({ held }) => clashes(held)).map(({ pod }) => pod);
  }

  mounting(namespace: string | undefined, claim: string): Pod[] {
    this.#byClaim ??= groupBy(
      this.list.flatMap((pod) => claimNamesOf(pod).map((name) => ({ pod, name }))),
      ({ pod, name }) => `${pod.metadata.namespace ?? ''}/${name}`,
    );
    return (this.#byClaim.get(`${namespace ?? ''}/${claim}`) ?? []).map(({ pod }) => pod);
  }

  /** The pods whose own anti-affinity matches this one. */
  repelling(pod: Pod): Repellers[] {
    const repellers = (this.#repellers ??= this.#indexRepellers());
    const labels = Object.entries(pod.metadata.labels ?? {}).map(([key, value]) => `${key}=${value}`);
    return [ANY_LABELS, ...labels]
      .flatMap((label) => repellers.get(label) ?? [])
      .filter(({ term }) => matchesTerm(pod, term, this.namespaceLabels));
  }

  /** Files each distinct term under a label that a pod must have to match it. */
  #indexRepellers(): Map<string, Repellers[]> {
    const held = this.list.flatMap((pod) => podTerms(pod, 'podAntiAffinity').map((term) => ({ pod, term })));
    const index = new Map<string, Repellers[]>();
    for (const group of groupBy(held, ({ term }) => JSON.stringify(term)).values()) {
      const { term } = group[0];
      const needed = requirementsOf(term.selector).find(({ operator }) => operator === 'In');
      const repellers = { term, pods: group.map(({ pod }) => pod) };
      for (const label of new Set(needed?.values?.map((value) => `${needed.key}=${value}`) ?? [ANY_LABELS])) {
        getOrAdd(index, label, () => []).push(repellers);
      }
    }
    return index;
  }
}
