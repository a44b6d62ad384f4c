import fc from 'fast-check';
import { UserError } from '../../src/text/index.ts';

// To search further than a quick run does: PROPERTY_SEED=7 PROPERTY_EFFORT=20 npx ava test/properties --timeout 30m
const SEED = Number(process.env.PROPERTY_SEED ?? 1);
const EFFORT = Number(process.env.PROPERTY_EFFORT ?? 1);

/** Undefined where the question is refused with a clear error, as one about a pod that has gone is. */
export function unlessRefused(ask) {
  try {
    return ask();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
  }
}

/**
 * Tries a property `runs` times on each case, and fails with one smallest example of each way in which it throws.
 * A case's seed comes from its title, so that a new test changes nothing for the others.
 */
export function forEachCase(t, cases, runs, arbitraryFor, holds) {
  const failures = new Map();
  for (const each of cases) {
    const property = fc.property(arbitraryFor(each), (value) => void holds(each, value));
    const seed = [...each.title].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) | 0, SEED);
    const parameters = { seed: seed + JSON.stringify(each.objects ?? each.clusters).length, numRuns: runs * EFFORT };
    const first = fc.check(property, { ...parameters, endOnFailure: true });
    if (!first.failed) continue;
    const [way] = first.errorInstance.message.split('\n');
    if (failures.has(way)) continue;
    const { errorInstance, counterexample } = fc.check(property, parameters);
    failures.set(way, `${errorInstance.message}\n  from "${each.title}"\n  with ${JSON.stringify(counterexample[0])}`);
  }
  if (failures.size > 0) t.fail([...failures.values()].join('\n\n'));
  t.true(cases.length > 0);
}
