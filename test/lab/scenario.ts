import type { ExecutionContext } from 'ava';
import type { Finding } from '../../src/engine/index.ts';
import type { Args, Diagnosis } from './doctor.ts';
import type { Manifest } from './manifests.ts';
import type { Stage } from './stage.ts';

/** A value, or a function for one that needs the namespace's name or an address. */
type Staged<T> = T | ((stage: Stage) => T | Promise<T>);
type Step = (stage: Stage) => unknown;

/** A fault, or a healthy near miss. The fields are in the order in which they are used. */
export interface Scenario {
  /** It changes or reads the whole cluster, so it runs alone: after the others, or first. */
  exclusive?: boolean | 'first';
  /** What it needs that only the lab has, where portable.ts can't tell. */
  needsLab?: string;
  /** Contexts of further control planes, each with the same namespace, as `stage.peers.NAME`. */
  peers?: string[];
  objects?: Staged<Manifest[]>;
  /** Runs once, when the objects exist and the pod named "client", if there is one, is ready. */
  setup?: Step;
  /** Polled until the fault shows. By default: every workload in `objects` is ready. */
  settled?: Step;
  /** The doctor's arguments. By default it sweeps the namespace. */
  run?: Staged<Args>;
  /** RBAC rules that the doctor needs here beyond those in rbac/ for its probe level, as to impersonate someone. */
  rights?: object[];
  /** It is also diagnosed as a user who has rights in this namespace alone, who must find the same. */
  asTenant?: boolean;
  /** Every error and warning, as "ID Kind/name", or "ID Kind/namespace/name" in another namespace. `*` is a wildcard. */
  finds?: Staged<string[]>;
  /** Notes that must be among the findings, in the same form. */
  notes?: Staged<string[]>;
  /** What the expected findings' summaries, evidence and fixes must say. A string is plain text, in any case. */
  says?: Staged<(string | RegExp)[]>;
  /** By default 1 where it finds something, else 0. So a warning alone needs `status: 0`. */
  status?: number;
  /** Further assertions. */
  check?: (t: ExecutionContext, diagnosis: Diagnosis, stage: Stage) => unknown;
  /** False while broken. If given, each finding's first fix is run as printed, and this must come true. */
  works?: Step;
  /** The Helm that runs the printed commands; 3 by default. */
  helm?: 2 | 3 | 4;
  /** Repairs it in place of the printed commands, where the fix is steps to take by hand. */
  repair?: (stage: Stage, findings: Finding[]) => unknown;
  /** Runs after the fix, to play the part of a controller that the lab lacks. */
  afterFix?: Step;
  /** What is still found once it works. By default, nothing. */
  remains?: Staged<string[]>;
  /** Further assertions, once it is fixed. */
  checkAfter?: (t: ExecutionContext, stage: Stage) => unknown;
  /** Always runs at the end. Only for what the stage does not undo by itself. */
  undo?: Step;
}

export type Scenarios = Record<string, Scenario>;

// Tests are not type-checked, so a misspelt key would otherwise assert nothing.
const KEYS =
  'exclusive needsLab peers objects setup settled run rights asTenant finds notes says status check works helm repair afterFix remains checkAfter undo'.split(
    ' ',
  );

export function refuseUnknownKeys(title: string, scenario: object): void {
  const unknown = Object.keys(scenario).filter((key) => !KEYS.includes(key));
  if (unknown.length > 0) throw new Error(`"${title}" has an unknown key: ${unknown.join(', ')}`);
}
