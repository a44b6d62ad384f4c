import { availabilityOf, defineCheck, doctor, fromObject, ref, refOf, type ProposedFix } from '../../engine/index.ts';
import { knownError, quote, type KnownError } from '../../fixes/index.ts';
import { Service } from '../../k8s/kinds/index.ts';
import { correctApi, unavailableApi } from './lib/api-services.ts';

const CAUSES: KnownError[] = [
  {
    pattern: /x509/,
    cause: 'its certificate is not trusted',
    remedy: 'Renew its serving certificate, or put the right CA in spec.caBundle',
  },
  {
    pattern: /bad status .*: 40[13]/,
    cause: "it refuses the API server's request",
    remedy:
      "Check its bindings to system:auth-delegator and extension-apiserver-authentication-reader, and the API server's front-proxy certificate",
  },
  {
    pattern: /deadline exceeded|i\/o timeout|Client\.Timeout|no route to host|Address is not allowed/,
    cause: 'the API server gets no answer from it',
    remedy: 'Let the control plane reach its pods',
    steps: [
      'Check NetworkPolicies in its namespace, and the firewall between the control plane and the nodes',
      'Where the control plane is outside the pod network, run it with hostNetwork',
    ],
  },
];

export const apiUnavailable = defineCheck({
  id: 'apiservice-unavailable',
  title: 'An aggregated API does not answer',
  explanation:
    'The API server cannot reach the server behind this APIService, such as metrics-server. Clients of that API fail, and no ' +
    'namespace can finish being deleted. Where its Service or workload has a fault, that is reported instead.',
  subject: unavailableApi,
  run(_view, { api, condition, trouble }) {
    const { namespace, name = '' } = api.spec?.service ?? {};
    const known = knownError(CAUSES, condition.message ?? '');
    const look: ProposedFix = {
      summary: 'Examine its Service',
      risk: 'safe',
      commands: [doctor(namespace, 'svc', name)],
    };
    const fix = trouble?.kind === 'port' && trouble.meant ? correctApi(api, trouble.meant) : known?.fix;
    return {
      object: refOf(api),
      severity: 'error',
      confidence: 'confirmed',
      summary: `It is unavailable, because ${trouble?.fact ?? known?.cause ?? `the API server reports ${quote(condition.message ?? '')}`}`,
      evidence: [],
      fixes: [...(fix ? [fix] : []), look],
      dependsOn:
        trouble?.kind === 'down' ? trouble.dependsOn : trouble ? [] : [availabilityOf(ref(Service, namespace, name))],
      passOn: [
        fromObject(`Without it the API ${api.metadata.name} is unavailable, and no namespace can finish being deleted`),
      ],
    };
  },
});
