import { isDefined, type Symptom } from '../../../engine/index.ts';
import { shortfallOf, type Shortfall } from '../../../facts/refused-creation.ts';
import { workloads } from '../../../facts/subjects/workloads.ts';
import type { Workload } from '../../../k8s/workload.ts';
import { troublesOf, type Trouble } from './trouble.ts';

/** A controller that is short of pods. */
export const missingPods: Symptom<{ workload: Workload; shortfall: Shortfall }, Workload> = {
  of: workloads,
  find: (view, workload) =>
    [shortfallOf(view, workload)].filter(isDefined).map((shortfall) => ({ workload, shortfall })),
};

/** A container that does not start, stay up or become ready. */
export const failingContainers: Symptom<{ workload: Workload; trouble: Trouble }, Workload> = {
  of: workloads,
  find: (view, workload) => troublesOf(view, workload).map((trouble) => ({ workload, trouble })),
};
