import { create, editSpec, withRollout } from '../../actions/index.ts';
import { defineCheck, fromObject, ref, type Kind, type ProposedFix, type View } from '../../engine/index.ts';
import { nearestName } from '../../facts/config-names.ts';
import { creationRefusalOf } from '../../facts/refused-creation.ts';
import { ServiceAccount } from '../../k8s/kinds/index.ts';
import { missingPods } from './lib/symptoms.ts';

/** The other names of its kind, where this one is missing. Where that can't be read, the refusal must say so. */
export function othersIfMissing(view: View, kind: Kind, namespace: string | undefined, name: string, isSaid: boolean) {
  const isMissing = view.optional(() => !view.get(kind, namespace, name)) ?? isSaid;
  return isMissing ? view.held(kind, { namespace }).map(({ metadata }) => metadata.name) : undefined;
}

export const accountMissing = defineCheck({
  id: 'workload-service-account-missing',
  title: "A pod's service account does not exist",
  explanation:
    'The API server refuses a pod whose service account is not in its namespace, so the controller has no pods to show for it. Create the account, or correct its name. A new account has no permissions but those that bindings already give to its name.',
  subject: missingPods,
  run(view, { workload, shortfall: { message, evidence, retry } }) {
    const { namespace } = workload.ref;
    const name =
      workload.template.spec?.serviceAccountName ?? /serviceaccount "([a-z\d][a-z\d.-]*)" not found/.exec(message)?.[1];
    // Kubernetes makes "default" itself, moments after the namespace.
    if (!name || name === 'default') return undefined;
    const others = othersIfMissing(
      view,
      ServiceAccount,
      namespace,
      name,
      message.includes(`serviceaccount "${name}" not`),
    );
    if (!others) return undefined;
    const right = nearestName(name, others);
    const creation: ProposedFix = {
      summary: `Create service account ${name}`,
      actions: [create(ref(ServiceAccount, namespace, name)), retry],
    };
    const absent = fromObject(
      `${workload.ref.kind} ${workload.ref.name} runs as service account ${name}, which is not in ${namespace ?? ''}`,
    );
    const fault = { ...creationRefusalOf(workload), evidence: [absent, ...evidence] };
    if (!right) {
      const summary = 'It does not exist, so no pod that runs as this service account can be created';
      return { ...fault, object: ref(ServiceAccount, namespace, name), summary, fixes: [creation] };
    }
    return withRollout(view, workload, [], {
      ...fault,
      shared: { cause: name },
      confidence: 'likely',
      summary: `No pod can be created: service account ${name} does not exist; ${right} does`,
      fixes: [
        editSpec(workload, `Use service account ${right}`, { serviceAccountName: right, serviceAccount: right }),
        creation,
      ],
    });
  },
});
