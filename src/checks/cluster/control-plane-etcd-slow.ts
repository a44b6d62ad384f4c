import { byHand } from '../../actions/index.ts';
import { defineCheck } from '../../engine/index.ts';
import { wholeCluster } from '../../facts/rights.ts';
import { controlPlane } from '../../facts/subjects/control-plane.ts';
import { METRIC } from '../../k8s/metrics.ts';
import { formatAmount } from '../../text/index.ts';
import { slowForApiServer } from './lib/api-times.ts';

const LEAST_SECONDS = 0.1;

export const etcdSlow = defineCheck({
  id: 'control-plane-etcd-slow',
  title: 'etcd answers the API server slowly',
  explanation: `A request to etcd usually takes a few milliseconds. From a tenth of a second on average, every change is slow, and leaders
    lose their Leases. The API server's metrics are large, so only a sweep of all namespaces reads them for this.`,
  subject: controlPlane,
  aspect: 'upkeep',
  run(view) {
    const name = 'the time that a request to etcd takes';
    const slow =
      view.scope.namespace === undefined ? slowForApiServer(view, name, METRIC.etcdTime, {}, LEAST_SECONDS) : undefined;
    if (!slow?.isNow) return undefined;
    return {
      object: wholeCluster(view),
      severity: 'warning',
      confidence: 'confirmed',
      summary: `etcd is slow: a request takes ${formatAmount(slow.measurement.value, 'seconds')}`,
      measurements: [slow.measurement],
      evidence: [],
      fixes: [byHand("Check the latency of etcd's disk, and of the network between its members")],
    };
  },
});
