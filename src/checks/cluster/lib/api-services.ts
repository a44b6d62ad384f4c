import { refOf, type ProposedFix, type Symptom } from '../../../engine/index.ts';
import { backendTrouble, describeCall, type BackendTrouble, type ServiceAddress } from '../../../facts/api-backends.ts';
import { conditionEvidence } from '../../../facts/nodes/state.ts';
import { mergePatch } from '../../../actions/index.ts';
import { conditionOf, type APIService, type Condition } from '../../../k8s/kinds/index.ts';
import { MINUTE } from '../../../text/index.ts';
import { apiServices } from './subjects.ts';

interface Unavailable {
  api: APIService;
  condition: Condition;
  trouble: BackendTrouble | undefined;
}

/** An aggregated API that the API server can't reach. */
export const unavailableApi: Symptom<Unavailable, APIService> = {
  of: apiServices,
  find(view, api) {
    const [condition, address] = [conditionOf(api, 'Available'), api.spec?.service];
    if (!address || condition?.status !== 'False') return [];
    return [{ api, condition, trouble: view.optional(() => backendTrouble(view, address)) }];
  },
  complete: (view, { condition }, fault) => ({
    ...fault,
    evidence: [...fault.evidence, conditionEvidence(view, condition)],
    grace: { since: condition.lastTransitionTime, ms: MINUTE },
  }),
};

export function correctApi(api: APIService, meant: ServiceAddress): ProposedFix {
  const actions = [mergePatch(refOf(api), { spec: { service: meant } })];
  return {
    summary: `Make it ${describeCall(meant)}`,
    actions,
    isGuess: true,
    change: `make it ${describeCall(meant)}`,
  };
}
