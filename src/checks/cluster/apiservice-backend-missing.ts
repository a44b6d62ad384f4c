import { availabilityOf, describeRef, doctor, fromObject, qualifiedName, ref, refOf } from '../../engine/index.ts';
import type { ProposedFix } from '../../engine/index.ts';
import { firstThatHolds, type ReasonFor } from '../../engine/reasons.ts';
import { backendTrouble, describeCall, isUninstalled } from '../../facts/api-backends.ts';
import type { BackendTrouble, ServiceAddress } from '../../facts/api-backends.ts';
import { conditionEvidence } from '../../facts/node-state.ts';
import { byHand, knownError, kubectlOn, mergePatch, quote, type KnownError } from '../../fixes/index.ts';
import { conditionOf, Service, type APIService, type Condition } from '../../k8s/kinds/index.ts';
import { MINUTE } from '../../text/index.ts';
import { apiServices } from './lib/subjects.ts';

interface Unavailable {
  api: APIService;
  condition: Condition;
  trouble: BackendTrouble | undefined;
}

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

function correct(api: APIService, meant: ServiceAddress): ProposedFix {
  const commands = [mergePatch(refOf(api), { spec: { service: meant } })];
  return {
    summary: `Make it ${describeCall(meant)}`,
    risk: 'safe',
    commands,
    isGuess: true,
    change: `make it ${describeCall(meant)}`,
  };
}

const backendMissing: ReasonFor<Unavailable> = {
  id: 'apiservice-backend-missing',
  title: 'An aggregated API is registered, but its Service is gone',
  explanation:
    'An APIService outlives the uninstall of its server. Discovery then fails for its group, which disturbs kubectl, Helm and ' +
    'garbage collection, and keeps every namespace from being deleted. Deleting it comes first only where no workload or similar ' +
    'Service is left.',
  judge(_view, { api, trouble }) {
    if (trouble?.kind !== 'missing') return undefined;
    const { service, meant, survivor, fact } = trouble;
    const remove: ProposedFix = {
      summary: 'If it was uninstalled for good, take the API out of the cluster',
      risk: 'destructive',
      commands: [kubectlOn(refOf(api), 'delete')],
      change: 'remove the APIService',
    };
    const restore = byHand(
      survivor
        ? `Create ${describeRef(service)} again, in front of ${describeRef(survivor)}`
        : 'If it is still wanted, install its server again',
    );
    return {
      confidence: 'confirmed',
      summary: `It is unavailable, because its Service ${qualifiedName(service)} is ${meant ? 'not there' : 'gone'}`,
      evidence: [fromObject(fact)],
      fixes: isUninstalled(trouble) ? [remove, restore] : [meant ? correct(api, meant) : restore, remove],
    };
  },
};

const unavailable: ReasonFor<Unavailable> = {
  id: 'apiservice-unavailable',
  title: 'An aggregated API does not answer',
  explanation:
    'The API server cannot reach the server behind this APIService, such as metrics-server. Clients of that API fail, and no ' +
    'namespace can finish being deleted. Where its Service or workload has a fault, that is reported instead.',
  judge(_view, { api, condition, trouble }) {
    const { namespace, name = '' } = api.spec?.service ?? {};
    const known = knownError(CAUSES, condition.message ?? '');
    const look: ProposedFix = {
      summary: 'Examine its Service',
      risk: 'safe',
      commands: [doctor(namespace, 'svc', name)],
    };
    const fix = trouble?.kind === 'port' && trouble.meant ? correct(api, trouble.meant) : known?.fix;
    return {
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
};

export const apiServiceChecks = firstThatHolds([backendMissing, unavailable], {
  subject: apiServices,
  aspect: 'availability',
  caseOf(view, api) {
    const [condition, address] = [conditionOf(api, 'Available'), api.spec?.service];
    if (!address || condition?.status !== 'False') return undefined;
    return { api, condition, trouble: view.optional(() => backendTrouble(view, address)) };
  },
  faultOf: (view, { api, condition }, verdict) => ({
    object: refOf(api),
    severity: 'error',
    ...verdict,
    evidence: [...verdict.evidence, conditionEvidence(view, condition)],
    grace: { since: condition.lastTransitionTime, ms: MINUTE },
  }),
}).checks;
