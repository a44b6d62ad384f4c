import { ref, refOf, type Ref, type View } from '../engine/index.ts';
import { Service } from '../k8s/kinds/index.ts';
import { nearest } from '../text/index.ts';

/** What a Service that doesn't exist may have been meant for: a near name beside it, or its name in another namespace. */
export function servicesLike(view: View, { namespace, name }: Ref): Ref[] {
  const beside = view.held(Service, { namespace }).map(({ metadata }) => metadata.name);
  const near = nearest(name, beside);
  if (near) return [ref(Service, namespace, near)];
  const namesakes = view.held(Service, { fields: { 'metadata.name': name } }).map(refOf);
  const nearNamespace = nearest(
    namespace ?? '',
    namesakes.map((other) => other.namespace ?? ''),
  );
  return namesakes.filter((other) => !nearNamespace || other.namespace === nearNamespace);
}
