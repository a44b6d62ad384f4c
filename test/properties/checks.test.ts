import { isDeepStrictEqual } from 'node:util';
import test from 'ava';
import fc from 'fast-check';
import { subjects } from '../../src/checks/index.ts';
import { ref } from '../../src/engine/index.ts';
import { kindNamed } from '../../src/k8s/kinds/index.ts';
import { runners } from '../../src/probes/index.ts';
import { compare } from '../checks/federation/fleet.ts';

import { diagnose } from '../support/diagnose.ts';
import { cases, fleets } from './cases.ts';
import { forEachCase, unlessRefused } from './for-each-case.ts';
import { optionalFields, without } from './optional-fields.ts';
import { answering, probeResults, someAnswers } from './probe-results.ts';
import { assertSound, reportOf } from './soundness.ts';

const asWritten = cases.flatMap((each) => {
  const outcome = unlessRefused(() => diagnose(each.objects, each.options));
  if (!outcome) return [];
  const asked = (pick) => [...new Set(outcome.wants.flatMap((want) => pick(want) ?? []))];
  return { ...each, outcome, kinds: asked(({ kind }) => kind?.kind), probes: asked(({ probe }) => probe?.id) };
});

/** By id and hidden kind: the finding says only what is in plain sight, and this is the excuse that can't be seen. */
const TRUE_AS_SEEN = {
  'service-selector-matches-nothing Deployment': 'The Service has no pod. A Deployment is meant to have none',
  'service-scaled-to-zero EndpointSlice':
    'The pod that the user named is refused. That is expected of a parked Service',
  'workload-not-ready Deployment': 'A pod is unready past its grace. Its rollout waits for an old pod to stop',
  'workload-not-ready ReplicaSet': 'The same, as nothing leads from the pod to its Deployment',
  'scheduling-refused Node': 'The scheduler refuses a pod. The old pod that is stopping would make room',
  'scheduling-resources-short Event': 'No node has room. Only an event says that one is being added',
  'call-requests-failing Service': 'Requests have failed in bursts, and the next is due. DNS has since come back',
  'storage-class-missing PersistentVolume': 'A claim is Pending, and its class does not exist. A volume has that class',
  'storage-no-default-class PersistentVolume': 'A claim is Pending with no class. A volume with none would take it',
};
/** The object that was asked about is well, whatever is wrong with one of these beside it. */
const BESIDE = ['HorizontalPodAutoscaler'];

const statesItsDoubt = ({ confidence, evidence }) =>
  confidence === 'likely' && evidence.some(({ text }) => text.startsWith('not ruled out'));

const some = (items, maxLength) => fc.subarray(items, { maxLength: Math.min(maxLength, items.length) });
const shuffled = (items) => fc.shuffledSubarray(items, { minLength: items.length });

/** A few things missing, so that the checks still get far; or any number. */
function gapsIn(objects) {
  const paths = [...optionalFields(objects), ...objects.map((_, index) => [index])];
  return fc.oneof({ weight: 3, arbitrary: some(paths, 4) }, { weight: 1, arbitrary: some(paths, 30) });
}

/** The case's own question, a sweep, or one of its objects by name. */
function questionsAbout(objects) {
  const named = objects
    .filter(({ kind }) => kindNamed(kind) && subjects.some(({ kinds }) => kinds.some((each) => each.kind === kind)))
    .map(({ kind, metadata: { namespace = 'shop', name } }) => ({
      target: ref(kindNamed(kind), kindNamed(kind).namespaced ? namespace : undefined, name),
    }));
  const sweeps = [false, true].map((allNamespaces) => ({ target: null, subjects: null, allNamespaces }));
  return fc.oneof(fc.constant({}), fc.constantFrom(...sweeps, ...named));
}

function hiding({ forbidden = [], ...options }, hidden) {
  const already = typeof forbidden === 'function' ? forbidden : ({ kind }) => forbidden.includes(kind);
  return { ...options, forbidden: (kind, query) => hidden.includes(kind.kind) || already(kind, query) };
}

test('every probe has results to try', (t) => {
  t.deepEqual(Object.keys(probeResults).sort(), runners.map(({ probe }) => probe.id).sort());
});

test('whatever is absent, forbidden or answered, no check throws and the report is sound', (t) => {
  const variations = ({ objects, kinds, probes }) =>
    fc.record({
      absent: gapsIn(objects),
      hidden: fc.oneof(fc.constant([]), some(kinds, 2)),
      answers: fc.oneof(fc.constant({}), someAnswers(probes)),
      question: questionsAbout(objects),
      setting: fc.oneof(
        fc.constant({}),
        fc.constantFrom({ probe: 'off' }, { probe: 'deep' }, { origin: 'manifests' }, {}),
      ),
    });
  forEachCase(t, asWritten, 4, variations, ({ objects, options }, { absent, hidden, answers, question, setting }) => {
    const probes = { ...options.probes, ...answering(answers) };
    const varied = { ...hiding(options, hidden), ...question, ...setting, probes };
    const outcome = unlessRefused(() => diagnose(without(objects, absent), varied));
    if (outcome) assertSound(outcome);
  });
});

test('the order of objects never changes a report', (t) => {
  const orders = ({ objects }) => shuffled([...objects.keys()]);
  forEachCase(t, asWritten, 1, orders, ({ objects, options, outcome }, order) => {
    const reordered = order.map((index) => objects[index]);
    assertSound(outcome);
    if (!isDeepStrictEqual(reportOf(diagnose(reordered, options)), reportOf(outcome))) throw new Error('It differs');
  });
});

test('a kind that cannot be read never invents a fault, and never passes for health', (t) => {
  const readable = asWritten.filter(({ kinds, options }) => kinds.length > 0 && options.origin !== 'manifests');
  // A kind with no objects matters only where a named object's fault may be that one is missing.
  const tells = ({ objects, options, outcome }, kind) =>
    objects.some((object) => object.kind === kind) || (options.target && outcome.found.length > 0);
  const pairs = readable.flatMap((each) =>
    each.kinds.filter((kind) => tells(each, kind)).map((kind) => ({ ...each, kind })),
  );
  const excused = new Set();
  const hiddenKind = ({ kind }) => fc.constant(kind);
  forEachCase(t, pairs, 1, hiddenKind, ({ objects, options, outcome: whole }, kind) => {
    const part = unlessRefused(() => diagnose(objects, hiding(options, [kind])));
    if (!part) return;
    const [first] = part.findings;
    if (whole.found.length === 0 && part.found.length > 0 && !statesItsDoubt(first)) {
      if (!TRUE_AS_SEEN[`${first.id} ${kind}`])
        throw new Error(`${first.id} is invented where no ${kind} can be read\n  ${first.summary}`);
      excused.add(`${first.id} ${kind}`);
    }
    if (whole.found.length === 0 || part.found.length > 0) return;
    const allWell = part.path.length > 0 && part.path.every(({ status }) => status === 'ok');
    // What is outside the namespace takes a line under `skipped`, as does a warning about something that works now.
    const isLesser = options.target
      ? whole.findings[0].severity !== 'error' || BESIDE.includes(kind)
      : !part.skipped.some(({ what }) => what.endsWith(' in shop'));
    if (part.skipped.length === 0 || (allWell && !isLesser)) {
      throw new Error(
        `${whole.findings[0].id} passes for health where no ${kind} can be read\n  ${JSON.stringify(part.path)}`,
      );
    }
  });
  t.deepEqual([...excused].sort(), Object.keys(TRUE_AS_SEEN).sort(), 'An exemption that is not needed must go');
});

test('a comparison of clusters is as sound, in any order', (t) => {
  const variations = ({ clusters }) =>
    fc.tuple(...clusters.map(([, held]) => (typeof held === 'string' ? fc.constant([]) : gapsIn(held))));
  forEachCase(t, fleets, 4, variations, ({ clusters, options }, absent) => {
    const compared = (arrange) => {
      const vary = (held, index) => (typeof held === 'string' ? held : arrange(without(held, absent[index])));
      const varied = clusters.map(([context, held], index) => [context, vary(held, index)]);
      return unlessRefused(() => reportOf(compare(Object.fromEntries(varied), options)));
    };
    const report = compared((objects) => objects);
    if (report) assertSound(report);
    if (
      !isDeepStrictEqual(
        report,
        compared((objects) => objects.reverse()),
      )
    )
      throw new Error('The order matters');
  });
});
