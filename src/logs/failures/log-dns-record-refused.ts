import { doctor } from '../../engine/index.ts';
import { byHand } from '../../fixes/index.ts';
import type { KnownFailure } from '../known-failure.ts';
import { named, re } from '../rule.ts';

export const dnsRecordRefused: KnownFailure = {
  id: 'log-dns-record-refused',
  title: 'A DNS provider refuses a record',
  explanation:
    'Google Cloud DNS takes only full names, which end in a dot, and every provider takes only names inside the zone. The controller builds the name from its own flags, so they are what to change.',
  signs: [
    [
      'entity.change.additions',
      re`Invalid value for 'entity\.change\.additions\[\d+\]\.name': '(?<record>[\w*.-]{1,254})'`,
    ],
    ['is not permitted in zone', re`DNS name (?<record>[\w*.-]{1,254}) is not permitted in zone ${named('zone')}`],
  ],
  identity: ['zone'],
  advise: ({ record = '', zone }) =>
    zone || record.endsWith('.')
      ? {
          confidence: zone ? 'confirmed' : 'likely',
          summary: `The DNS provider refuses the record ${record} as outside its zone${zone ? ` ${zone}` : ''}`,
          fixes: [byHand("Correct the name, or the controller's zone or domain filter")],
        }
      : {
          summary: `Cloud DNS refuses the record ${record} because its name lacks the trailing dot`,
          fixes: [
            byHand(
              "End the controller's DNS suffix with a dot",
              "For the federation controller manager these are --zone-name and --service-dns-suffix. Leave kube-dns's federations setting without the dot.",
            ),
          ],
          confirm: doctor(undefined, 'federation'),
        },
};
