import type { Ref, View } from '../../engine/index.ts';
import { EditedConfigMap, type EditedSetting } from '../../k8s/kinds/index.ts';

/** The settings of a ConfigMap that are no longer what `kubectl apply` made them. */
export function editedSettings(view: View, { namespace, name }: Ref): EditedSetting[] {
  return view.optional(() => view.get(EditedConfigMap, namespace, name))?.edited ?? [];
}
