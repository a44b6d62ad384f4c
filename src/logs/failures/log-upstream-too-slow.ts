import { doctor } from '../../engine/index.ts';
import { byHand } from '../../fixes/index.ts';
import type { KnownFailure } from '../known-failure.ts';
import { named, re } from '../rule.ts';

export const upstreamTooSlow: KnownFailure = {
  id: 'log-upstream-too-slow',
  title: 'A backend answers too late for its proxy',
  explanation: "The connection opens, but no answer comes within the proxy's read time-out, and the client gets 504.",
  signs: [['upstream timed out', re`while reading.{0,40}upstream(?:.{0,80}server: ${named('server')})?`]],
  repeats: true,
  advise: ({ server }, { count }) => ({
    severity: count < 3 ? 'warning' : 'error',
    summary: `The backend${server ? ` of ${server}` : ''} answers too late, so clients get 504`,
    fixes: [byHand("Find why the backend is slow, or raise the proxy's read time-out")],
    confirm: doctor(undefined, 'ingress', '-A'),
  }),
};
