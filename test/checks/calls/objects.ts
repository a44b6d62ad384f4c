import { repeatedErrorsIn } from '../../../src/logs/calls/repeated-errors.ts';
import { shapesIn } from '../../../src/logs/calls/shapes.ts';
import { Redactor } from '../../../src/redact/index.ts';
import { configProbes } from '../../support/config-probes.ts';
import { ago, diagnose, NOW } from '../../support/diagnose.ts';
import { clusterDns, withEndpoints } from '../../support/network.ts';
import { deployment } from '../workload/objects.ts';

export { commands, running, words } from '../workload/objects.ts';

/** Lines as the kubelet stamps them, that many seconds before NOW. */
export const at = (seconds, message) =>
  message
    .split('\n')
    .map((line) => `${new Date(Date.parse(NOW) - seconds * 1000).toISOString().replace('Z', '000000Z')} ${line}\n`)
    .join('');

/** A message that is logged again and again. */
export function repeating(message, { from = 120, until = 1, every = 2 } = {}) {
  let log = '';
  for (let seconds = from; seconds >= until; seconds -= every) log += at(seconds, message);
  return log;
}

export const complaints = (log, isCut?) => repeatedErrorsIn(shapesIn(log, new Redactor(), { isCut }), Date.parse(NOW));

const variables = (env) =>
  Object.entries(env).map(([name, value]) =>
    typeof value === 'string' ? { name, value } : { name, valueFrom: value },
  );

export const fromSecret = (name, key = 'password') => ({ secretKeyRef: { name, key } });

export const app = (name, env = {}, { container = {}, ...options } = {}) =>
  deployment(name, { ...options, container: { env: variables(env), ...container } });

export const ADDRESS = { db: '10.96.0.7', cache: '10.96.0.8', api: '10.96.0.9' };

export function service(name, port, spec = {}, metadata = {}) {
  const defaults = {
    selector: { app: name },
    clusterIP: ADDRESS[name] ?? '10.96.0.20',
    ports: [{ port, protocol: 'TCP' }],
  };
  return { kind: 'Service', metadata: { name, ...metadata }, spec: { ...defaults, ...spec } };
}

export const server = (name, port, env = {}, options = {}) => [app(name, env, options), service(name, port)];

/** Metadata that says when these keys were last written. */
export const edited = (seconds, ...keys) => ({
  managedFields: [
    {
      manager: 'kubectl-edit',
      time: ago(seconds),
      fieldsV1: { 'f:data': Object.fromEntries(keys.map((key) => [`f:${key}`, {}])) },
    },
  ],
});

export const configMap = (data, metadata = {}) => ({
  kind: 'ConfigMap',
  metadata: { name: 'settings', ...metadata },
  data,
});
export const secret = (name, metadata = {}) => ({
  kind: 'Secret',
  metadata: { name, ...metadata },
  data: { password: 'aHVudGVyMg==' },
});

export const takesSettings = { container: { envFrom: [{ configMapRef: { name: 'settings' } }] } };
export const mountsSettings = {
  container: { volumeMounts: [{ name: 'config', mountPath: '/config' }] },
  spec: { volumes: [{ name: 'config', configMap: { name: 'settings' } }] },
};

/** Sweeps the namespace. `logs` gives each workload's log by its name; a bare message is repeated until now. */
export function sweep(objects, logs, { probes, dns, ...options } = {}) {
  const all = withEndpoints(objects, clusterDns(dns));

  const logOf = (pod) => {
    const log = logs[pod] ?? logs[pod.replace(/-r\d+-\d+$/, '')] ?? '';
    return /^$|^2030-01-01T[\d:]+\.\d{9}Z |\n$/.test(log) ? log : repeating(log);
  };
  return diagnose(all, {
    ...options,
    probes: {
      'recent-log': ({ pod }, redactor) => shapesIn(logOf(pod), redactor, { pod }),
      ...configProbes(all),
      ...probes,
    },
  });
}
