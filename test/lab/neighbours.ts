import type { Finding } from '../../src/engine/index.ts';
import type { Namespace } from './namespace.ts';
import { isPodReady } from './traffic.ts';

/** What works in a namespace, as one line each: every ready pod, and every port by which a Service leads to one. */
export async function whatWorks(s: Namespace, findings: Finding[]) {
  const [pods, slices] = await Promise.all([s.list('pods'), s.list('endpointslices')]);
  const restarts = ({ status }) => status.containerStatuses.reduce((sum, each) => sum + each.restartCount, 0);
  // A pod that crashes is ready for a moment now and then, and a Job's pod ends by itself.
  const steady = pods.filter(
    (pod) =>
      isPodReady(pod) && !pod.metadata.deletionTimestamp && !restarts(pod) && pod.spec.restartPolicy === 'Always',
  );
  const uids = steady.map(({ metadata }) => metadata.uid);
  const isAtFault = (name) => findings.some(({ object }) => object.kind === 'Service' && object.name === name);
  const refuses = (pod) =>
    findings.some(({ evidence }) => evidence.some(({ text }) => text.includes(`refused on ${pod}`)));
  const routes = slices.flatMap(({ metadata, endpoints, ports }) => {
    const service = metadata.labels?.['kubernetes.io/service-name'];
    // The ports of a Service that is at fault are what its fix corrects. It must still keep its pods.
    const ways = isAtFault(service) ? [''] : (ports ?? []).map(({ port, protocol }) => ` on ${port}/${protocol}`);
    return (endpoints ?? [])
      .filter(
        ({ conditions, targetRef }) => conditions.ready && uids.includes(targetRef?.uid) && !refuses(targetRef.name),
      )
      .flatMap(({ targetRef }) => ways.map((way) => `Service ${service} leads to ${targetRef.name}${way}`));
  });
  return [...steady.map(({ metadata }) => `pod ${metadata.name} (${metadata.uid}) is ready`), ...routes];
}
