import { getOrAdd } from '../engine/index.ts';
import type { ProbeContext } from './runner.ts';

/** Shares one piece of work, such as starting a pod, among the probes of a run that ask for it by the same key. */
export function oncePerRun<T>(): (context: ProbeContext, key: string, work: () => Promise<T>) => Promise<T> {
  const runs = new WeakMap<ProbeContext, Map<string, Promise<T>>>();
  return (context, key, work) => {
    const begun = runs.get(context) ?? new Map<string, Promise<T>>();
    runs.set(context, begun);
    return getOrAdd(begun, key, work);
  };
}
