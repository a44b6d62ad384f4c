import { doctor } from '../../engine/index.ts';
import { byHand } from '../../fixes/index.ts';
import type { KnownFailure } from '../known-failure.ts';

export const ingressReloadFailed: KnownFailure = {
  id: 'log-ingress-reload-failed',
  title: 'An ingress controller cannot load its configuration',
  explanation:
    'One bad snippet, annotation or plugin spoils the whole configuration. The proxy keeps its old one, so no later change to any Ingress takes effect.',
  signs: [
    ['unexpected failure reloading the backend'],
    ['could not update kong admin'],
    ['failed posting new config to /config'],
  ],
  recovery: [['backend successfully reloaded'], ['successfully synced configuration']],
  symptomWithin: 0,
  advise: () => ({
    summary: 'The ingress controller cannot load its new configuration, so no change takes effect',
    fixes: [byHand('Undo the latest change to an Ingress, its annotations or its plugins')],
    confirm: doctor(undefined, 'ingress', '-A'),
  }),
};
