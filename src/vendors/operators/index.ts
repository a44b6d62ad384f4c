import { groupOf, type TypeMeta } from '../../engine/index.ts';
import { typeKey } from '../../k8s/custom/details.ts';
import { isKubernetesOwn, type ServedKind } from '../../k8s/kinds/index.ts';
import { certManager } from './cert-manager.ts';
import { gitOps } from './gitops.ts';
import type { Operator } from './operator.ts';
import { scalers } from './scaling.ts';
import { secretMakers } from './secrets.ts';

const OPERATORS = new Map(Object.entries({ ...certManager, ...gitOps, ...secretMakers, ...scalers }));

export const operatorOf = (type: TypeMeta): Operator | undefined => OPERATORS.get(typeKey(type));

/** There is one of these for each pod, or they hold the values of Secrets. */
const NOT_WORTH_READING = /^(?:CiliumEndpoint|CiliumIdentity)\.cilium\.io$|\.types\.kubefed\.io$/;
const HOLDS_CREDENTIALS = /(?:Secret|Token|Password|Credentials?|Key|Code|Session|Sessions|Client)$/;

/** A sweep leaves these out. They can still be named. */
export function isNeverSwept(kind: ServedKind): boolean {
  if (isKubernetesOwn(kind) || NOT_WORTH_READING.test(typeKey(kind))) return true;
  return kind.hasStatus === false && !operatorOf(kind) && HOLDS_CREDENTIALS.test(kind.kind);
}

/** Istio's kinds declare a status that it writes only when asked to. */
export const writesNoStatus = ({ apiVersion }: TypeMeta): boolean => groupOf(apiVersion).endsWith('.istio.io');
