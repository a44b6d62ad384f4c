import { heldForward, type Tunnel } from '../../k8s/probes/helm.ts';
import { ApiError } from '../../kube/api-error.ts';
import { clip, maskCredentials } from '../../text/index.ts';
import { defineRunner } from '../runner.ts';

/** These say nothing of the way to the pod. */
const INCONCLUSIVE = ['forbidden', 'unauthorized', 'not-found', 'throttled', 'cancelled'];

export const heldForwardRunner = defineRunner({
  probe: heldForward,
  needs: 'get and create on pods/portforward',
  async run({ namespace, pod, port, holdMs }, { client, signal }): Promise<Tunnel> {
    try {
      const { outcome, message, elapsedMs } = await client.portForward({ namespace, pod, port }, { holdMs, signal });
      if (outcome === 'failed') return { outcome, elapsedMs, message: clip(maskCredentials(message ?? ''), 600) };
      return { outcome: outcome === 'dropped' ? outcome : 'held', elapsedMs };
    } catch (error) {
      if (!(error instanceof ApiError) || INCONCLUSIVE.includes(error.failure)) throw error;
      return { outcome: 'unopened', elapsedMs: 0, message: clip(maskCredentials(error.message)) };
    }
  },
});
