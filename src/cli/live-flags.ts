import { UserError } from '../text/index.ts';
import type { Settings } from './settings.ts';

/** The flag that makes this a live run, if there is one. */
function liveFlag({ watch, waitMs }: Settings): string | undefined {
  if (watch) return '--watch';
  return waitMs === undefined ? undefined : '--wait';
}

/** For a command that diagnoses nothing, or only once. */
export function refuseLiveFlags(settings: Settings, command: string): void {
  const flag = liveFlag(settings);
  if (flag) throw new UserError(`${flag} cannot be used with ${command}`, `Leave ${flag} out.`);
}

/** Whether a diagnosing command is to run live. Throws where the flags don't go together. */
export function isLive(settings: Settings): boolean {
  const { watch, waitMs, files, format } = settings;
  const flag = liveFlag(settings);
  if (watch && waitMs !== undefined) {
    throw new UserError(
      '--watch and --wait cannot be used together',
      'Use --watch to follow findings, or --wait to end once all is well.',
    );
  }
  if (flag && files.length > 0) {
    throw new UserError(`${flag} cannot be used with -f: it follows a cluster, not files`, 'Drop one of them.');
  }
  if (watch && format !== 'text' && format !== 'json') {
    throw new UserError(`--watch has no ${format} output`, 'Use -o text, or -o json for one line per change.');
  }
  return flag !== undefined;
}
