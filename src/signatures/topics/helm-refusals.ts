import { doctor } from '../../engine/index.ts';
import { becauseOf } from '../advice.ts';
import { HELM_SUCCEEDED } from '../lib/helm.ts';
import { TILLER_ACCOUNT } from '../lib/tiller.ts';
import { during, type ErrorSignature, type OperationRow } from '../signature.ts';

const REFUSALS: (OperationRow & { cue: string; pattern: RegExp })[] = [
  {
    cue: 'no available release name found',
    pattern: /no available release name found/,
    cause: 'tiller cannot read its records, so every name seems taken',
    remedy: TILLER_ACCOUNT.summary,
    steps: [
      ...(TILLER_ACCOUNT.steps ?? []),
      'If tiller\'s log shows time-outs and not "forbidden", it cannot reach the API server',
    ],
  },
  {
    cue: 'nil pointer evaluating',
    pattern: /at <([^>]{1,200})>: nil pointer evaluating/,
    cause: 'a template reads $1, and the values lack the map that should hold that key',
    remedy: 'Set $1 in the values',
    steps: [
      "--reuse-values leaves out a newer chart's defaults: use --reset-then-reuse-values, or give your values again",
    ],
  },
  {
    cue: 'execution error at',
    pattern: /execution error at \([^)]{1,300}\): (.{1,200})/,
    cause: 'the chart rejects its values: $1',
    remedy: 'Set the values as the chart asks',
  },
  {
    cue: 'YAML parse error on',
    pattern: /YAML parse error on (\S{1,300}):/,
    cause: '$1 does not render to valid YAML',
    remedy: 'See what it renders with helm template --debug, and fix the indentation or the value there',
  },
  {
    cue: 'chart requires kubeVersion',
    pattern: /chart requires kubeVersion: (.{1,60}?) which is incompatible/i,
    cause: 'the chart needs Kubernetes $1',
    remedy: 'Use a release of the chart that fits the cluster',
    steps: ['A version such as v1.30.2-eks counts as a pre-release, and matches only a range that ends in -0'],
  },
  {
    cue: 'sh.helm.release.v1',
    pattern: /Secret "sh\.helm\.release\S+ is invalid: data: Too long/,
    cause: 'the release is larger than the 1 MiB that its Secret can hold',
    remedy: 'Leave large files out of the chart with .helmignore, or split the chart',
  },
  {
    cue: 'error validating data',
    pattern: /release manifest: .{0,80}error validating data: \[?(.{1,200})/,
    cause: 'the cluster rejects what the chart renders: $1',
    remedy:
      'Fix that field in the values or the template. If it is of a custom resource, upgrade the CRD first: Helm never does',
  },
  {
    cue: 'field not declared in schema',
    pattern: /\.([\w.[\]="-]{1,200}): field not declared in schema/,
    cause: 'the chart sets the field $1, which that kind does not have',
    remedy:
      'Correct that field in the values or the template. If it is of a custom resource, upgrade the CRD first: Helm never does',
  },
  {
    cue: 'conflict occurred while applying',
    pattern: /conflicts? with "([^"]{1,100})"/,
    cause: 'a field that it would change is managed by $1',
    remedy: 'Take the field out of the chart, or take it over with --force-conflicts',
  },
  {
    cue: 'cluster unreachable',
    pattern: /cluster unreachable.{0,80}(?:localhost|127\.0\.0\.1):8080/,
    cause: 'it found no kubeconfig, and fell back on localhost:8080',
    remedy: 'Set KUBECONFIG for the user who runs Helm; on k3s it is /etc/rancher/k3s/k3s.yaml',
  },
];

export const helmRefused: ErrorSignature = {
  id: 'log-helm-refused',
  title: 'Helm stops before it has applied the release',
  explanation:
    'The chart does not render with these values, does not fit the cluster or is too large, another manager holds a field, or Helm finds no kubeconfig. Each comes with its way out.',
  stage: 'other',
  signs: REFUSALS.map(({ cue, pattern }) => [cue, pattern]),
  wraps: 'helm',
  latestOnly: true,
  recovery: HELM_SUCCEEDED,
  advise: (_, { inner }) => ({
    ...becauseOf(inner, 'Helm stops', 'Fix what the quoted line names'),
    confirm: doctor(undefined, 'helm', '-A'),
  }),
};

export const helmErrors = during(['helm'], REFUSALS);
