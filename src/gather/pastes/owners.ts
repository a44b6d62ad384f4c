import { groupBy } from '../../engine/index.ts';
import { controlledBy, type Draft } from './draft.ts';
import type { Shown } from './drafts.ts';

const MOST_CLAIMS = 100;

// A row names no owner, but controllers name what they make after themselves, with an ending that has no vowels.
const RANDOM = '[bcdfghjklmnpqrstvwxz2456789]';
const OF_ANY = new RegExp(`^(.+)-${RANDOM}{5}$`);
const OF_DEPLOYMENT = new RegExp(`^(.+)-(${RANDOM}{7,10})$`);
const OF_CRON_JOB = /^(.+)-\d{8}(?:\d\d)?$/;
const OF_STATEFUL_SET = /^(.+)-\d{1,3}$/;

const stemOf = (name: string) => (OF_ANY.exec(name) ?? OF_STATEFUL_SET.exec(name))?.[1];
const familyOf = (name: string) => stemOf(name)?.replace(OF_CRON_JOB, '$1');

/** Gives rows and what events imply their owners, so that the pods of one workload are one finding. */
export function addOwners(drafts: readonly Draft[]): void {
  const keyOf = (namespace: string | undefined, name = '') => `${namespace ?? ''}/${name}`;
  const [pods, controllers] = [/^Pod$/, /^(?:ReplicaSet|StatefulSet|DaemonSet|Job)$/].map((kinds) =>
    drafts.filter(({ kind }) => kinds.test(kind)),
  );
  const named = groupBy(controllers ?? [], ({ metadata }) => keyOf(metadata.namespace, metadata.name));
  const families = groupBy(pods ?? [], ({ metadata }) => keyOf(metadata.namespace, familyOf(metadata.name)));
  for (const { kind, metadata, row } of drafts) {
    const { name, namespace } = metadata;
    const [owner] = metadata.ownerReferences ?? [];
    const revision = owner?.kind === 'ReplicaSet' ? OF_DEPLOYMENT.exec(owner.name)?.[2] : undefined;
    // People cut the labels short.
    if (revision) metadata.labels = { 'pod-template-hash': revision, ...metadata.labels };
    if (!row) continue;
    const parent = (kind === 'ReplicaSet' ? OF_DEPLOYMENT : OF_CRON_JOB).exec(name)?.[1];
    if (parent && kind === 'ReplicaSet') metadata.ownerReferences = controlledBy('Deployment', parent);
    if (parent && kind === 'Job') metadata.ownerReferences = controlledBy('CronJob', parent);
    const [stem, family] = [stemOf(name), familyOf(name)];
    if (kind !== 'Pod' || !stem || !family) continue;
    const hash = OF_CRON_JOB.test(stem) ? undefined : OF_DEPLOYMENT.exec(stem)?.[2];
    const known = named.get(keyOf(namespace, stem))?.[0].kind ?? (hash && 'ReplicaSet');
    if (hash) metadata.labels = { 'pod-template-hash': hash };
    if (known) metadata.ownerReferences = controlledBy(known, stem);
    else if ((families.get(keyOf(namespace, family))?.length ?? 0) > 1)
      metadata.ownerReferences = controlledBy(OF_ANY.test(name) ? 'Workload' : 'StatefulSet', family);
  }
}

/** A row names no volume either. A Pending pod waits for the Pending claims that bear its name, or for the only one. */
export function addClaims(shown: readonly Shown[]): void {
  const pending = shown.flatMap(({ draft }) =>
    draft?.kind === 'PersistentVolumeClaim' && draft.status?.phase === 'Pending' ? draft.metadata : [],
  );
  const claims = groupBy(pending.slice(0, MOST_CLAIMS), ({ namespace }) => namespace);
  for (const { draft, events } of shown) {
    if (!draft?.row || draft.kind !== 'Pod' || !draft.spec || draft.spec.nodeName) continue;
    const near = claims.get(draft.metadata.namespace) ?? [];
    const own = near.filter(({ name }) => name.endsWith(draft.metadata.name));
    const last = events.at(-1)?.message;
    if (last !== undefined && !/unbound|PersistentVolumeClaim is not bound/.test(last)) continue;
    const used = own.length > 0 ? own : last !== undefined || near.length === 1 ? near : [];
    draft.spec.volumes = used.map(({ name }) => ({ name, persistentVolumeClaim: { claimName: name } }));
  }
}
