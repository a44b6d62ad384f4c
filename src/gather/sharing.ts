import { isRecord } from '../engine/index.ts';

// Deeper than any field that replicas share, and shallow enough for the stack whatever a file holds.
const DEEPEST = 16;

/** Gives `earlier` where the two are equal. Otherwise gives `value`, with its equal parts replaced by those of `earlier`. */
function share(value: unknown, earlier: unknown, depth: number): unknown {
  if (value === earlier) return earlier;
  if (depth > DEEPEST) return value;
  if (Array.isArray(value) && Array.isArray(earlier)) {
    let isEqual = value.length === earlier.length;
    for (let at = 0; at < value.length; at++) {
      if ((value[at] = share(value[at], earlier[at], depth + 1)) !== earlier[at]) isEqual = false;
    }
    return isEqual ? earlier : value;
  }
  if (!isRecord(value) || !isRecord(earlier)) return value;
  const earlierKeys = Object.keys(earlier);
  let isEqual = true;
  let at = 0;
  for (const key in value) {
    // The order of keys shows in a report, so it must be the same too.
    if (key !== earlierKeys[at++]) isEqual = false;
    if (!Object.hasOwn(earlier, key)) continue;
    if ((value[key] = share(value[key], earlier[key], depth + 1)) !== earlier[key]) isEqual = false;
  }
  return isEqual && at === earlierKeys.length ? earlier : value;
}

/**
 * Saves memory on a series of freshly parsed objects: each reuses the parts that equal those of the one before.
 * Replicas come one after another and differ in little. None of the objects may be changed afterwards.
 */
export function sharingParts(): <T>(object: T) => T {
  let previous: unknown;
  return <T>(object: T) => (previous = share(object, previous, 0)) as T;
}
