import type { Area } from '../../engine/index.ts';
import { releaseDrifted } from './helm-release-drifted.ts';
import { releaseFailed } from './helm-release-failed.ts';
import { releaseStuck } from './helm-release-stuck.ts';
import { installerWaiting } from './installer-waiting.ts';
import { overviews } from './lib/overview.ts';
import { releases } from './lib/release.ts';
import { tillers } from '../../facts/subjects/tillers.ts';
import { tillerCallerForbidden } from './tiller-caller-forbidden.ts';
import { tillerClientIncompatible } from './tiller-client-incompatible.ts';
import { tillerDown } from './tiller-down.ts';
import { tillerElsewhere } from './tiller-elsewhere.ts';
import { tillerForbidden } from './tiller-forbidden.ts';
import { tillerForwardDropped } from './tiller-forward-dropped.ts';
import { tillerForwardFailed } from './tiller-forward-failed.ts';
import { tillerForwardRefused } from './tiller-forward-refused.ts';
import { tillerNotAnswering } from './tiller-not-answering.ts';
import { tillerOpen } from './tiller-open.ts';
import { tillerVersionBad } from './tiller-version-bad.ts';
import { tillerWantsTls } from './tiller-wants-tls.ts';

export const helmArea: Area = {
  subjects: [tillers, releases, overviews],
  checks: [
    tillerDown,
    tillerElsewhere,
    tillerForwardRefused,
    tillerForwardFailed,
    tillerForwardDropped,
    tillerNotAnswering,
    tillerWantsTls,
    tillerClientIncompatible,
    tillerCallerForbidden,
    tillerForbidden,
    tillerVersionBad,
    tillerOpen,
    releaseStuck,
    releaseFailed,
    releaseDrifted,
    installerWaiting,
  ],
};
