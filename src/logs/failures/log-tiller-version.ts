import { doctor } from '../../engine/index.ts';
import { byHand } from '../../fixes/index.ts';
import type { KnownFailure } from '../known-failure.ts';
import { named, re } from '../rule.ts';

export const tillerVersion: KnownFailure = {
  id: 'log-tiller-version',
  title: "Tiller's version does not fit",
  explanation:
    'Tiller must be at least as new as its client. Tiller 2.16.0 cannot install a chart that has a Job; 2.16.1 fixes that.',
  signs: [
    ['incompatible versions client', re`client\[${named('client')}\S{0,20} server\[${named('server')}`],
    ['is registered for version', re`no kind "Job" is registered for version "batch/v1"`],
  ],
  advise: ({ client, server = '' }) => ({
    confidence: client ? 'confirmed' : 'likely',
    summary: client ? `Helm ${client} does not work with tiller ${server}` : 'Tiller 2.16.0 cannot handle Jobs',
    fixes: [byHand(client ? 'Use the same version for the client and tiller' : 'Upgrade tiller to 2.16.1 or later')],
    confirm: doctor(undefined, 'helm'),
  }),
};
