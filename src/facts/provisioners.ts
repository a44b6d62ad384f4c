import { memoized } from '../engine/index.ts';
import { allContainers } from '../k8s/pods.ts';
import { STORAGE_DRIVERS } from '../vendors/provisioners.ts';
import { goesBy, installed, type AddOn } from './installed.ts';

/** The names that a workload is told to provision under, in PROVISIONER_NAME or a flag. */
export function provisionerNamesOf(addOn: AddOn): string[] {
  return allContainers(addOn.spec?.template ?? {}).flatMap(({ command = [], args = [], env = [] }) => [
    ...env.flatMap(({ name, value }) => (/^(PROVISIONER|(CSI_)?DRIVER)_NAME$/.test(name) ? (value ?? []) : [])),
    ...[...command, ...args].flatMap(
      (word) => /(?:^|\s)--?(?:provisioner|driver)(?:-?name)?=(\S+)/i.exec(word)?.[1] ?? [],
    ),
  ]);
}

/** The workloads that run a provisioner or CSI driver; undefined where workloads can't be read. */
export const workloadsOfDriver = memoized((view, driver: string) => {
  const runsAs = STORAGE_DRIVERS.get(driver)?.runsAs;
  return installed(view, (addOn) => {
    const names = provisionerNamesOf(addOn);
    return names.length > 0 ? names.includes(driver) : runsAs !== undefined && goesBy(addOn, runsAs);
  });
});
