import type { Runner } from '../runner.ts';
import { releaseDriftRunner } from './drift.ts';
import { networkTrialRunner } from './network-trial.ts';
import { rightsRunners } from './rights.ts';
import { heldForwardRunner } from './tunnel.ts';
import { helm2ClientsRunner, tillerVersionRunner } from './versions.ts';
import { volumeTrialRunner } from './volume-trial.ts';

export const helmRunners: readonly Runner[] = [
  heldForwardRunner,
  tillerVersionRunner,
  helm2ClientsRunner,
  releaseDriftRunner,
  ...rightsRunners,
  volumeTrialRunner,
  networkTrialRunner,
];
