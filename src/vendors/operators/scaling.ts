// Checked against Argo Rollouts' pkg/apis and plugin, KEDA's controllers/keda, and Karpenter's pkg/controllers.
import { fieldValue, refOf } from '../../engine/index.ts';
import { kubectlOn, type KnownError } from '../../fixes/index.ts';
import { detailsOf, type Operators } from './operator.ts';

const keda = { authenticationRef: 'TriggerAuthentication' };

const NODE_ERRORS: KnownError[] = [
  {
    pattern: /InsufficientCapacity|insufficient capacity/,
    cause: 'the cloud has no capacity of the kinds that it may use',
    remedy: "Allow more instance types, zones or capacity types in the NodePool's requirements",
  },
  {
    pattern: /RegistrationFailed|Node not registered with cluster/,
    cause: 'its machines start, but do not join the cluster',
    remedy: "Check the node's role, its way to the API server and its user data; the machine's console log says which",
  },
];

export const scalers: Operators = {
  'Rollout.argoproj.io': {
    needs: { workloadRef: 'Deployment' },
    // A canary may take hours, and the Rollout says itself when it has missed its deadline.
    health: (_rollout, usual) => ({ ...usual, complaints: usual.complaints.filter(({ level }) => level !== 'stuck') }),
    retry(rollout) {
      if (fieldValue(detailsOf(rollout), 'status.abort') !== true) return undefined;
      const patch = ['--subresource=status', '--type=merge', '-p', '{"status":{"abort":false}}'];
      return {
        summary: 'It stays on the stable revision until its template changes. To try the same revision again',
        risk: 'disruptive',
        commands: [kubectlOn(refOf(rollout), 'patch', ...patch)],
      };
    },
  },
  'AnalysisRun.argoproj.io': { isRun: true },
  'Experiment.argoproj.io': { isRun: true },
  'ScaledObject.keda.sh': { needs: { ...keda, scaleTargetRef: 'Deployment' }, eventSaysMore: true },
  'ScaledJob.keda.sh': { needs: keda, eventSaysMore: true },
  'NodePool.karpenter.sh': { needs: { nodeClassRef: '' }, errors: NODE_ERRORS },
  'NodeClaim.karpenter.sh': { needs: { nodeClassRef: '' }, errors: NODE_ERRORS },
};
