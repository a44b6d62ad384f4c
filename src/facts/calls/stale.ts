// What a running container was given, and has been changed since.
import { refOf, type Ref, type View } from '../../engine/index.ts';
import { configUses, takesKey, variableOf, type ConfigUse } from '../../k8s/container-config.ts';
import type { Instance } from '../../k8s/container-state.ts';
import { ConfigMap, Secret } from '../../k8s/kinds/index.ts';
import { ageOf, formatDuration, listOf } from '../../text/index.ts';

export interface LaterEdit {
  object: Ref;
  use: ConfigUse;
  time: string;
  /** None where the object was deleted and made again. */
  manager?: string;
  /** A manager has one time for all its keys, so only some of these may have changed. */
  keys: string[];
}

/** The edits, since a container started, of the keys that it takes and whose key or variable fits. */
export function editsSinceStart(
  view: View,
  { pod, container, status }: Instance,
  fits: (name: string, use: ConfigUse) => boolean,
  kind?: ConfigUse['kind'],
): LaterEdit[] {
  const started = status.state?.running?.startedAt;
  const { namespace } = pod.metadata;
  const uses = started ? configUses(pod, container).filter((use) => use.kind === (kind ?? use.kind)) : [];
  const mayFit = (use: ConfigUse, key: string) => fits(key, use) || fits(variableOf(use, key) ?? '', use);
  // A Secret is fetched only where it may matter.
  const telling = uses.filter((use) => use.keys?.some((key) => mayFit(use, key)) ?? true);
  const edits = view.each(telling, (use): LaterEdit[] => {
    const object = view.optional(() =>
      use.kind === 'Secret' ? view.get(Secret, namespace, use.name) : view.get(ConfigMap, namespace, use.name),
    );
    if (!object) return [];
    const { creationTimestamp, writes = [] } = object.metadata;
    const written = writes.map(({ manager, time, fields }) => ({
      manager,
      time,
      keys: fields.flatMap((field) => /^(?:data|stringData|binaryData)\.(.+)$/.exec(field)?.[1] ?? []),
    }));
    const [edit] = [...written.reverse(), { time: creationTimestamp, keys: object.keys }].flatMap(
      ({ time = '', keys, ...by }) => {
        const taken = keys.filter((key) => takesKey(container, use, key) && mayFit(use, key));
        return time > (started ?? '') && taken.length > 0
          ? [{ object: refOf(object), use, time, keys: taken, ...by }]
          : [];
      },
    );
    return edit ? [edit] : [];
  });
  return edits.flat();
}

export function describeEdit(
  view: View,
  { pod, status }: Instance,
  { object, time, manager, keys }: LaterEdit,
): string {
  const ago = (then: string | undefined) => `${formatDuration(ageOf(then, view.now))} ago`;
  const what = `${object.kind} ${object.name} (${listOf(keys)}) was ${manager ? 'changed' : 'created anew'} ${ago(time)}`;
  return `${what}${manager ? ` by ${manager}` : ''}; ${pod.metadata.name} started before that, ${ago(status.state?.running?.startedAt)}`;
}
