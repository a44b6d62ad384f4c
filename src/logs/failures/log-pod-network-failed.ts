import { byHand } from '../../fixes/index.ts';
import { SWEEP } from '../advice.ts';
import type { KnownFailure } from '../known-failure.ts';

export const podNetworkFailed: KnownFailure = {
  id: 'log-pod-network-failed',
  title: 'A pod gets no network',
  explanation: "The node's network plugin is not running, is not set up, or has no address left to give.",
  signs: [['failed to setup network for sandbox'], ['cni plugin not initialized'], ['cni config uninitialized']],
  repeats: true,
  advise: () => ({
    summary: 'The network plugin cannot give pods a network',
    fixes: [byHand("Check the network plugin's pod on that node, and its free addresses")],
    confirm: SWEEP,
  }),
};
