import { componentRunners } from './components.ts';
import { leftoversRunner } from './leftovers.ts';

export const clusterRunners = [leftoversRunner, ...componentRunners];
