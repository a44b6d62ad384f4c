import { byHand } from '../../fixes/index.ts';
import type { KnownFailure } from '../known-failure.ts';
import { re } from '../rule.ts';

const REMEDIES: Partial<Record<string, string>> = {
  connections: "Make the clients' pools smaller, or let the server take more connections",
  memory: 'Give the server more memory, or let it evict keys',
  disk: "Free space on the server's volume, or grow it",
};

export const serverAtLimit: KnownFailure = {
  id: 'log-server-at-limit',
  title: 'A database or a cache is at its limit',
  explanation:
    'The server is up, and turns work away because its connections, its memory or its disk are used up. Each replica of a client has a pool of its own, so scaling the clients up often causes it.',
  signs: [
    ['too many clients'],
    ['remaining connection slots'],
    ['too many connections', re`too many connections(?! from)`],
    ['max_user_connections'],
    ['no more connections allowed'],
    ['max number of clients reached'],
    ['too many open connections'],
    ['maximum connections exceeded'],
    ['command not allowed when used memory', /(?<memory>OOM)/],
    ['out of memory storing object', /(?<memory>memory)/],
    ['circuit_breaking_exception', /(?<memory>circuit)/],
    ['low on memory', /(?<memory>block)/i],
    ['MISCONF ', /(?<disk>persist|AOF)/],
    ['flood-stage watermark', /(?<disk>flood)/],
    ['could not extend file', /(?<disk>No space)/],
  ],
  refine: ({ memory, disk }) => ({ limit: memory ? 'memory' : disk ? 'disk' : 'connections' }),
  repeats: true,
  advise: ({ limit = '' }) => ({
    summary: `The server has run out of ${limit === 'disk' ? 'disk space' : limit}`,
    fixes: [byHand(REMEDIES[limit] ?? '')],
  }),
};
