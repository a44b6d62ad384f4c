import { byHand } from '../../fixes/index.ts';
import type { KnownFailure } from '../known-failure.ts';
import { re } from '../rule.ts';

export const unauthorizedLogged: KnownFailure = {
  id: 'log-unauthorized',
  title: 'The API server does not accept the credentials',
  explanation:
    'The token or client certificate has expired, belongs to a deleted service account, or is for another cluster. No role can fix that.',
  signs: [
    ['must be logged in to the server'],
    ['asked for the client to provide credentials'],
    [': unauthorized', re`failed to (?:list|watch) \*?v\d.{1,120}: Unauthorized`],
  ],
  repeats: true,
  advise: () => ({
    summary: "The API server does not accept the program's credentials",
    fixes: [byHand('Renew the credentials', 'A pod gets a new token when it is replaced.')],
  }),
};
