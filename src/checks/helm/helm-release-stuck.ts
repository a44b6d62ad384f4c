import { defineCheck, fromObject } from '../../engine/index.ts';
import { isUnderWay } from '../../k8s/helm/releases.ts';
import { ageOf, HOUR, MINUTE } from '../../text/index.ts';
import { readinessOf } from './lib/readiness.ts';
import { describeRevision, stateOf, releaseWaitEvidence } from './lib/release-state.ts';
import { releases } from './lib/release.ts';
import { verifyAfter, wayOutNote, waysOut } from './lib/ways-out.ts';

const GRACE_MS = 10 * MINUTE;
/** No --timeout in common use is longer. After it, fixing what Helm waited for would not free the release. */
const LONGEST_WAIT_MS = HOUR;

export const releaseStuck = defineCheck({
  id: 'helm-release-stuck',
  title: 'A Helm release is stuck pending or uninstalling',
  explanation:
    'Helm marks a release pending while it works, and refuses others with "another operation is in progress". A Helm that was killed leaves the mark for good, and looks like one that still runs: so this is a note for ten minutes, and likely after that. In the first hour, a fault in the object or hook that Helm waits for is reported instead. The way out is a rollback to the last good revision, or an uninstall where there is none.',
  subject: releases,
  aspect: 'availability',
  *run(view, release) {
    if (!isUnderWay(release)) return;
    const state = stateOf(view, release);
    const { since, waits, isInPlace } = state;
    const { status, number } = release.latest;
    const age = ageOf(since, view.now);
    const isYoung = Math.max(age, 0) < (view.scope.graceMs ?? GRACE_MS);
    const fixes = waysOut(view, state);
    const refusal =
      status === 'uninstalling' ? 'its name cannot be used' : 'Helm refuses with "another operation is in progress"';
    const idle = isInPlace && status !== 'uninstalling';
    yield {
      object: release.ref,
      severity: 'error',
      confidence: 'likely',
      summary: `${isYoung ? `Revision ${number} is` : `It is stuck at revision ${number} in`} ${status}, so ${refusal}`,
      evidence: [
        fromObject(describeRevision(view, state)),
        ...releaseWaitEvidence(state, 'Helm was last waiting for'),
        ...(idle ? [fromObject('Its objects are ready and no hook is running, so Helm has nothing to wait for')] : []),
      ],
      fixes,
      verify: verifyAfter(release, fixes),
      grace: { since, ms: GRACE_MS },
      ...(age < LONGEST_WAIT_MS && { dependsOn: waits.map(({ object }) => readinessOf(object)) }),
      passOn: [
        fromObject(`Helm release ${release.ref.name} is ${status}, and waits for ${waits[0]?.text ?? 'this'}`),
        ...(isYoung ? [] : wayOutNote(view, 'If that Helm no longer runs, unlock the release too', fixes)),
      ],
    };
  },
});
