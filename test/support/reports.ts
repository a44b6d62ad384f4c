import { ago, NOW } from './diagnose.ts';

export const style = { width: 100, color: false, shell: 'posix', failing: ['error'] };

/** A finding of the usual size. */
export function finding(name, more = {}) {
  const at = (kind) => ({ context: 'prod', apiVersion: 'v1', kind, namespace: more.namespace ?? 'shop', name });
  const patch = `[{"op":"add","path":"/spec/selector","value":{"app":"${name}"}}]`;
  return {
    id: 'service-selector-matches-nothing',
    severity: 'error',
    confidence: 'likely',
    object: at('Service'),
    summary: `The selector app=${name}x matches no pod; Deployment shop/${name} was probably meant`,
    evidence: [{ source: 'object', text: `the pods of Deployment shop/${name} have app=${name}` }],
    affects: [at('Ingress')],
    chain: [{ ...at('Ingress'), relation: 'routes to' }, at('Service')],
    reachedFromOutside: true,
    since: ago(720),
    fixes: [
      { summary: `Select app=${name}`, risk: 'safe', commands: [['kubectl', 'patch', 'service', name, '-p', patch]] },
    ],
    verify: ['kubectl', 'doctor', 'svc', name, '-n', 'shop'],
    ...more,
  };
}

export const manyFindings = (amount) => Array.from({ length: amount }, (_, at) => finding(`app-${at}`));

export function report(findings, more = {}) {
  return {
    schemaVersion: 1,
    title: 'Everything in shop',
    takenAt: NOW,
    path: [],
    findings,
    skipped: [],
    ignored: 0,
    ...more,
  };
}
