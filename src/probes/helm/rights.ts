import { fieldValue } from '../../engine/index.ts';
import { podMay } from '../../k8s/probes/calls.ts';
import { accountMay, callerMay, callerName, type Right } from '../../k8s/probes/helm.ts';
import { ApiError } from '../../kube/api-error.ts';
import { defineRunner, NotTested, type ProbeContext } from '../runner.ts';

function attributesOf({ verb, resource: spelled, namespace }: Right): object {
  const [qualified = '', subresource] = spelled.split('/');
  const [resource, ...group] = qualified.split('.');
  return { verb, resource, subresource, namespace, group: group.join('.') };
}

/** The API server answers a review and stores nothing. */
function ask({ client, signal }: ProbeContext, apiVersion: string, kind: string, spec?: object) {
  return client.send('POST', `/apis/${apiVersion}/${kind.toLowerCase()}s`, { apiVersion, kind, spec }, { signal });
}

async function review(context: ProbeContext, kind: string, right: Right, who = {}) {
  const answer = await ask(context, 'authorization.k8s.io/v1', kind, {
    resourceAttributes: attributesOf(right),
    ...who,
  });
  const allowed = fieldValue(answer, 'status.allowed');
  if (typeof allowed !== 'boolean') throw new NotTested('the server gave no verdict');
  return { allowed };
}

function reviewAccount(context: ProbeContext, right: Right, home: string, account: string) {
  return review(context, 'SubjectAccessReview', right, {
    user: `system:serviceaccount:${home}:${account}`,
    groups: ['system:serviceaccounts', `system:serviceaccounts:${home}`, 'system:authenticated'],
  });
}

const callerMayRunner = defineRunner({
  probe: callerMay,
  needs: 'create on selfsubjectaccessreviews.authorization.k8s.io',
  run: (right, context) => review(context, 'SelfSubjectAccessReview', right),
});

const accountMayRunner = defineRunner({
  probe: accountMay,
  needs: 'create on subjectaccessreviews.authorization.k8s.io',
  run: ({ account, ...right }, context) => reviewAccount(context, right, right.namespace, account),
});

const podMayRunner = defineRunner({
  probe: podMay,
  needs: accountMayRunner.needs,
  run: ({ account, home, ...right }, context) => reviewAccount(context, right, home, account),
});

const callerNameRunner = defineRunner({
  probe: callerName,
  needs: 'create on selfsubjectreviews.authentication.k8s.io',
  async run(_request, context) {
    try {
      const answer = await ask(context, 'authentication.k8s.io/v1', 'SelfSubjectReview');
      const username = fieldValue(answer, 'status.userInfo.username');
      return typeof username === 'string' ? { username } : {};
    } catch (error) {
      if (error instanceof ApiError && ['not-found', 'forbidden'].includes(error.failure)) return {};
      throw error;
    }
  },
});

export const rightsRunners = [callerMayRunner, accountMayRunner, podMayRunner, callerNameRunner];
