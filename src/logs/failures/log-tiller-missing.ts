import { doctor } from '../../engine/index.ts';
import { byHand } from '../../fixes/index.ts';
import type { KnownFailure } from '../known-failure.ts';
import { re } from '../rule.ts';

export const tillerMissing: KnownFailure = {
  id: 'log-tiller-missing',
  title: 'Helm 2 finds no tiller',
  explanation: 'Helm 2 looks for a ready pod labelled app=helm,name=tiller in one namespace, by default kube-system.',
  signs: [['could not find tiller'], ['could not find a ready tiller', re`a (?<state>ready) tiller`]],
  recovery: [['STATUS: deployed'], ['Server: &version']],
  repeats: true,
  advise: ({ state }) => ({
    summary: state ? "Tiller's pod is not ready" : 'Helm 2 finds no tiller',
    fixes: [
      byHand(
        state
          ? "Find why tiller's pod does not start"
          : "Name tiller's namespace with --tiller-namespace, or install it",
      ),
    ],
    confirm: doctor(undefined, 'helm'),
  }),
};
