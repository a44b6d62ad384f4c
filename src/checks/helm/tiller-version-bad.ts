import { defineCheck, fromObject } from '../../engine/index.ts';
import { kubectlOn } from '../../fixes/index.ts';
import { versionOf } from '../../k8s/helm/tiller.ts';
import { tillers } from './lib/tiller.ts';

export const BAD_VERSIONS: Record<string, { flaw: string; mendedIn: string }> = {
  '2.14.0': { flaw: 'refuses valid charts with "error validating data"', mendedIn: '2.14.1' },
  '2.15.0': { flaw: 'misreads numbers in values, which breaks templates that compare them', mendedIn: '2.15.1' },
  '2.16.0': { flaw: 'fails on charts with a Job: no kind "Job" is registered', mendedIn: '2.16.1' },
  '2.16.4': { flaw: 'refuses new objects with "validation failed: ... not found"', mendedIn: '2.16.6' },
  '2.16.5': { flaw: "can crash on a nil pointer as it reads a release's objects", mendedIn: '2.16.6' },
};

// The first registry has been shut down, and the second has only the last release.
export const RETIRED_REPOSITORY = 'gcr.io/kubernetes-helm/';
export const LAST_IMAGE = 'ghcr.io/helm/tiller:v2.17.0';

export const tillerVersionBad = defineCheck({
  id: 'tiller-version-bad',
  title: "Tiller's version is known to be bad",
  explanation:
    "Tiller 2.14.0, 2.15.0, 2.16.0, 2.16.4 and 2.16.5 each have a fault that fails ordinary charts, and that a patch release mends. The version is read from the image's tag. A newer tiller still serves older clients.",
  subject: tillers,
  aspect: 'upkeep',
  *run(_view, tiller) {
    const version = versionOf(tiller) ?? '';
    const known = BAD_VERSIONS[version];
    if (!known || !tiller.container || !tiller.pod) return;
    const { name, image = '' } = tiller.container;
    const mended = image.startsWith(RETIRED_REPOSITORY)
      ? LAST_IMAGE
      : image.replace(/@.*/, '').replace(version, known.mendedIn);
    yield {
      object: tiller.workload,
      severity: 'warning',
      confidence: 'confirmed',
      summary: `Tiller ${version} ${known.flaw}`,
      evidence: [fromObject(`It runs ${image}; ${known.mendedIn} mends that`)],
      fixes: [
        {
          summary: `Upgrade tiller to ${known.mendedIn} or later`,
          risk: 'disruptive',
          commands: [kubectlOn(tiller.workload, 'set image', `${name}=${mended}`)],
          change: `set tiller's image to ${mended}`,
        },
      ],
    };
  },
});
