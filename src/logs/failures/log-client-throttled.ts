import { SWEEP } from '../advice.ts';
import type { KnownFailure } from '../known-failure.ts';

export const clientThrottled: KnownFailure = {
  id: 'log-client-throttled',
  title: 'A client slows its own requests',
  explanation:
    "The program's own rate limit delays its requests, most often while it lists a cluster's many APIs at start-up. Nothing fails, and the API server is not overloaded.",
  signs: [['due to client-side throttling'], ['throttling request took']],
  advise: () => ({
    severity: 'info',
    summary: 'The program slows its own API requests; this delays it but breaks nothing',
    fixes: [],
    confirm: SWEEP,
  }),
};
