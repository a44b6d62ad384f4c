// What was done to one object: by its timestamps, and by who last wrote its fields.
import { isKind, isRecord, only, refOf } from '../../engine/index.ts';
import type { ChangedField, KubeObject, RecordedChange, View, Write } from '../../engine/index.ts';
import { ConfigMap } from '../../k8s/kinds/index.ts';
import { isAfterCreation, valueAt } from '../../k8s/writes.ts';
import { editedSettings } from './config-edits.ts';
import { changedField, recorded } from './recorded.ts';

const MOST_FIELDS = 12;
/** Kubernetes writes these itself, as it keeps its books. */
const BOOKKEEPING =
  /^metadata\.(?:finalizers|ownerReferences)|^metadata\.annotations\.(?:.*\b(?:leader|heartbeat)\b|(?:deployment|pv|volumes?|node\.alpha|volume\.beta)\.kubernetes\.io\/)|^spec\.(?:podCIDR|claimRef|volumeName)/;

function fieldsOf(view: View, object: KubeObject, write: Write): ChangedField[] {
  const owned = write.fields.filter((path) => !BOOKKEEPING.test(path));
  const known =
    isKind(object, ConfigMap) && object.metadata.writes?.some((each) => each !== write)
      ? editedSettings(view, refOf(object)).map(({ key, from, to }) => changedField(`data.${key}`, from, to))
      : Object.entries(write.was ?? {}).map(([path, was]) => changedField(path, was, valueAt(object, path)));
  const own = known.filter(({ path }) => owned.includes(path) || owned.includes('data'));
  if (own.length > 0)
    return [
      ...own,
      ...owned.filter((path) => !own.some((field) => field.path.startsWith(path))).map((path) => ({ path })),
    ];
  // A manager that owns a single field has changed that one.
  const [path] = owned;
  const value = path !== undefined && owned.length === 1 ? valueAt(object, path) : undefined;
  if (path !== undefined && value !== undefined && !isRecord(value)) return [changedField(path, undefined, value)];
  return owned.map((each) => ({ path: each }));
}

/** `from` is the earliest time of interest: the values of older edits are not looked up. */
export function editsOf(view: View, object: KubeObject, from: number): RecordedChange[] {
  const { creationTimestamp, deletionTimestamp, writes = [] } = object.metadata;
  const at = refOf(object);
  // Times are in whole seconds, so of two managers that wrote in the first one, either may have made it.
  const maker = only(writes.filter(({ time }) => time !== undefined && time <= (creationTimestamp ?? '')));
  const edits = writes.filter((write) => isAfterCreation(object, write) && Date.parse(write.time ?? '') >= from);
  return [
    ...recorded(view, at, creationTimestamp, { type: 'created', summary: 'created', manager: maker?.manager }),
    ...view
      .each(edits, (write) => {
        const fields = fieldsOf(view, object, write).slice(0, MOST_FIELDS);
        const { manager, time } = write;
        return fields.length > 0
          ? recorded(view, at, time, { type: 'edited', summary: 'edited', manager, fields })
          : [];
      })
      .flat(),
    ...recorded(view, at, deletionTimestamp, { type: 'deleted', summary: 'marked for deletion' }),
  ];
}
