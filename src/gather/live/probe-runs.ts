import type { Observation, ProbeWant, Scope } from '../../engine/index.ts';
import { dialFromOwnPod } from '../../k8s/probes/network.ts';
import type { ProbeContext } from '../../probes/runner.ts';
import { MINUTE } from '../../text/index.ts';
import { openProbeSession, type ProbeSession } from '../probe-session.ts';
import { Prober } from '../prober.ts';

/** Well short of that pod's own deadline. */
const OWN_POD_SERVES_MS = 3 * MINUTE;

export interface ProbeSetting extends Omit<ProbeContext, 'removeLater'> {
  scope: Scope;
  /** Told of what a probe made and could not remove. */
  onLeftovers: (leftovers: string[]) => void;
}

interface Lease {
  session: ProbeSession;
  until: number;
  users: number;
}

/**
 * Runs probes for as long as a watch lasts. Each batch has a session of its own, so that nothing learnt of a pod
 * outlives it. Only the pod that we dial from is shared for a while: it is slow to start.
 */
export class ProbeRuns {
  readonly #setting: ProbeSetting;
  readonly #underWay = new Set<Promise<unknown>>();
  #shared: Lease | undefined;

  constructor(setting: ProbeSetting) {
    this.#setting = setting;
  }

  async run(wants: readonly ProbeWant[], onObserved: (observation: Observation) => void): Promise<void> {
    const dials = wants.filter(({ probe }) => probe === dialFromOwnPod);
    const others = wants.filter(({ probe }) => probe !== dialFromOwnPod);
    this.retire();
    await Promise.all([
      others.length > 0 && this.#track(this.#runOn(this.#lease(0), others, onObserved)),
      dials.length > 0 &&
        this.#track(this.#runOn((this.#shared ??= this.#lease(OWN_POD_SERVES_MS)), dials, onObserved)),
    ]);
  }

  /** Gives up the shared pod, if its time is over. */
  retire(now = performance.now()): void {
    const lease = this.#shared;
    if (!lease || now < lease.until) return;
    this.#shared = undefined;
    void this.#track(this.#cleanUpIfIdle(lease));
  }

  /** Call it once the signal has ended. */
  async close(): Promise<void> {
    this.retire(Infinity);
    await Promise.allSettled(this.#underWay);
  }

  #lease(forMs: number): Lease {
    return { session: openProbeSession(this.#setting), until: performance.now() + forMs, users: 0 };
  }

  async #runOn(lease: Lease, wants: readonly ProbeWant[], onObserved: (observation: Observation) => void) {
    const addObservation = (observation: Observation) => {
      // The pod may have been deleted, or never have started.
      if (observation.gap) lease.until = 0;
      onObserved(observation);
    };
    lease.users++;
    try {
      await new Prober(lease.session.context, this.#setting.scope).probe({ addObservation }, wants);
    } finally {
      lease.users--;
      if (lease !== this.#shared) await this.#cleanUpIfIdle(lease);
    }
  }

  async #cleanUpIfIdle({ session, users }: Lease): Promise<void> {
    const leftovers = users === 0 ? await session.cleanUp() : [];
    if (leftovers.length > 0) this.#setting.onLeftovers(leftovers);
  }

  #track(work: Promise<void>): Promise<void> {
    this.#underWay.add(work);
    return work.finally(() => this.#underWay.delete(work));
  }
}
