import type { ProbeContext } from '../probes/runner.ts';

/** What a run of probes shares, and the record of what they made in the cluster. */
export interface ProbeSession {
  context: ProbeContext;
  /** Removes all that they made, and names what it could not. */
  cleanUp: () => Promise<string[]>;
}

export function openProbeSession(setting: Omit<ProbeContext, 'removeLater'>): ProbeSession {
  const made: { what: string; remove: () => Promise<unknown> }[] = [];
  return {
    context: { ...setting, removeLater: (what, remove) => made.push({ what, remove }) },
    async cleanUp() {
      const removals = made.splice(0).map(({ what, remove }) =>
        remove().then(
          () => [],
          () => [what],
        ),
      );
      return (await Promise.all(removals)).flat();
    },
  };
}
