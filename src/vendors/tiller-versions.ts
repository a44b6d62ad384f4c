export const BAD_VERSIONS: Record<string, { flaw: string; fixedIn: string }> = {
  '2.14.0': { flaw: 'refuses valid charts with "error validating data"', fixedIn: '2.14.1' },
  '2.15.0': { flaw: 'misreads numbers in values, which breaks templates that compare them', fixedIn: '2.15.1' },
  '2.16.0': { flaw: 'fails on charts with a Job: no kind "Job" is registered', fixedIn: '2.16.1' },
  '2.16.4': { flaw: 'refuses new objects with "validation failed: ... not found"', fixedIn: '2.16.6' },
  '2.16.5': { flaw: "can crash on a nil pointer as it reads a release's objects", fixedIn: '2.16.6' },
};

// The first registry has been shut down, and the second has only the last release.
export const RETIRED_REPOSITORY = 'gcr.io/kubernetes-helm/';
export const LAST_IMAGE = 'ghcr.io/helm/tiller:v2.17.0';
