import type { Container, PodSpec } from './kinds/index.ts';
import { exact, parseQuantity } from './quantity.ts';

/** Amounts by resource name, in cores, bytes or pieces. */
export type Resources = Record<string, number>;

function parseResources(quantities: Record<string, string | number> | undefined): Resources {
  const amounts: Resources = {};
  for (const [name, text] of Object.entries(quantities ?? {})) amounts[name] = parseQuantity(text);
  return amounts;
}

/** A limit with no request is the request too; the API server writes that into pods, but not into templates. */
export function containerRequests({ resources }: Container): Resources {
  return parseResources({ ...resources?.limits, ...resources?.requests });
}

function add(total: Resources, more: Resources): Resources {
  for (const [name, amount] of Object.entries(more)) total[name] = exact((total[name] ?? 0) + amount);
  return total;
}

function raise(peak: Resources, other: Resources): Resources {
  for (const [name, amount] of Object.entries(other)) peak[name] = Math.max(peak[name] ?? 0, amount);
  return peak;
}

/** The most in use at one time: init containers run one by one, each beside the sidecars that started before it. */
function peakOfContainers(spec: PodSpec | undefined, amountsOf: (container: Container) => Resources): Resources {
  const running: Resources = {};
  const whileStarting: Resources = {};
  for (const container of spec?.initContainers ?? []) {
    if (container.restartPolicy === 'Always') add(running, amountsOf(container));
    else raise(whileStarting, add(amountsOf(container), running));
  }
  for (const container of spec?.containers ?? []) add(running, amountsOf(container));
  return raise(running, whileStarting);
}

/** What the scheduler and quotas count for a pod, or for a template's pods. */
export function podRequests(spec: PodSpec | undefined): Resources {
  const requests = {
    ...parseResources(spec?.resources?.limits),
    ...peakOfContainers(spec, containerRequests),
    ...parseResources(spec?.resources?.requests),
  };
  return add(requests, parseResources(spec?.overhead));
}
