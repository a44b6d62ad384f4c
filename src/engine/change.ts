import type { Finding } from './report.ts';

/** What `--watch` tells. With its time it is a line of the JSON output: fields may be added, never changed. */
export interface Change {
  change: 'appeared' | 'cleared';
  finding: Finding;
}
