import { observationKey, queryKey, uniqueBy } from '../engine/index.ts';
import type { ObjectWant, ProbeWant, Snapshot, Want } from '../engine/index.ts';

/** Where a snapshot gets what it lacks. Each call must settle every want: with what was read, or with a gap. */
export interface Source {
  read(snapshot: Snapshot, wants: readonly ObjectWant[]): Promise<void>;
  probe(snapshot: Snapshot, wants: readonly ProbeWant[]): Promise<void>;
}

export const objectKey = ({ kind, query }: ObjectWant) => `${kind.id} ${queryKey(query)}`;
export const probeKey = ({ probe, request }: ProbeWant) => observationKey(probe.id, request);

/** Fills a snapshot, in rounds, until nothing more is wanted of it: objects first, then the probes that they call for. */
export async function gather(
  snapshot: Snapshot,
  source: Source,
  nextWants: () => Want[] | Promise<Want[]>,
): Promise<void> {
  for (let wants = await nextWants(); wants.length > 0; wants = await nextWants()) {
    const objects = wants.filter((want) => 'kind' in want);
    if (objects.length > 0) {
      await source.read(snapshot, uniqueBy(objects, objectKey));
      continue;
    }
    const probes = wants.filter((want) => 'probe' in want).sort((a, b) => Number(b.suspect) - Number(a.suspect));
    await source.probe(snapshot, uniqueBy(probes, probeKey));
  }
}
