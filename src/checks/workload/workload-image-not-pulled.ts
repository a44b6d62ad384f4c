import {
  availabilityOf,
  defineCheck,
  fromObject,
  ref,
  type Fault,
  type ProposedFix,
  type View,
} from '../../engine/index.ts';
import { containerEvents, failingContainers, faultOf, type Trouble } from '../../facts/containers/trouble.ts';
import { byHand, editContainer, withRollout } from '../../actions/index.ts';
import { PULL_FAILED, registryOf } from '../../k8s/images.ts';
import { Node } from '../../k8s/kinds/index.ts';
import { describePods } from '../../k8s/pods.ts';
import type { Workload } from '../../k8s/workload.ts';
import { causeOf } from '../../signatures/match.ts';
import type { CauseTrait, KnownCause } from '../../signatures/signature.ts';
import { abridge } from '../../text/index.ts';
import { isPlaceholder, whyNotInjected } from './lib/placeholder-image.ts';
import { readPullSecrets } from './lib/pull-secrets.ts';

function pullFailure({ container: { image = '' }, status }: Trouble, message: string): KnownCause | undefined {
  return causeOf(`${status.state?.waiting?.reason ?? ''} ${message}`, 'pull', {
    names: { image, registry: registryOf(image) },
  });
}

/** Why the pull failed. The status may say only "back-off", or lag behind the event. */
function pullMessage(view: View, trouble: Trouble): { text: string; source: 'object' | 'event' } | undefined {
  const { reason = '', message = '' } = trouble.status.state?.waiting ?? {};
  const hasFailed = PULL_FAILED.test(reason);
  if (!hasFailed && reason !== 'ContainerCreating' && reason !== 'PodInitializing') return undefined;
  const stated = { text: message || reason, source: 'object' } as const;
  if (hasFailed && pullFailure(trouble, message)) return stated;
  const last = containerEvents(view, trouble).find((event) => {
    return event.reason === 'Pulled' || event.message?.startsWith('Failed to pull image');
  });
  if (last?.reason === 'Failed') return { text: last.message ?? '', source: 'event' };
  return hasFailed ? stated : undefined;
}

function commandFor(workload: Workload, { container }: Trouble, trait: CauseTrait | undefined): ProposedFix[] {
  const { name, image = '' } = container;
  if (trait === 'never-pulled') {
    return [editContainer(workload, name, 'Set imagePullPolicy to IfNotPresent', { imagePullPolicy: 'IfNotPresent' })];
  }
  const tidied = image.replace(/^https?:\/\//, '').replace(/^[^@]*?(?=:[^/]*$|@|$)/, (path) => path.toLowerCase());
  const isFixed = trait === 'invalid-name' && tidied !== image && /^[a-z\d][\w./:@-]*\w$/.test(tidied);
  return isFixed ? [editContainer(workload, name, `Use the image ${tidied}`, { image: tidied })] : [];
}

export const workloadImageNotPulled = defineCheck({
  id: 'workload-image-not-pulled',
  title: 'An image cannot be pulled',
  explanation:
    "The node's own error tells the cause: no such tag or repository, access denied, a rate limit, a registry that can't be resolved, reached or trusted, no build for the node's platform, an invalid name, or imagePullPolicy Never. Where access is denied, the pull secrets are checked for their existence and type. A missing pull secret is no fault while the image can be pulled without it. The image auto is a placeholder for Istio's injector, and the finding says why that did not run.",
  subject: failingContainers,
  run(view, { workload, trouble }) {
    const message = trouble.problem === 'waiting' ? pullMessage(view, trouble) : undefined;
    if (!message) return undefined;
    const { pod, pods, container } = trouble;
    const image = container.image ?? '';
    if (isPlaceholder(image)) {
      const { why, fix } = whyNotInjected(view, workload, pod, pods);
      return {
        ...faultOf(workload, trouble),
        key: image,
        summary: `Istio's injector did not replace the placeholder image ${image}${why ? `: ${why}` : ''}`,
        evidence: [fromObject(`${describePods(pods)}, container ${container.name}: the node tries to pull ${image}`)],
        fixes: [fix],
      };
    }
    const failure = pullFailure(trouble, message.text);
    const { trait } = failure ?? {};
    const isRefused = trait === 'denied' || trait === 'rate-limited';
    // Some registries hide what is private as "not found".
    const mayNeedLogin = isRefused || Boolean(pod.spec?.imagePullSecrets?.length);
    const login = mayNeedLogin ? view.optional(() => readPullSecrets(view, workload, pod, pods)) : undefined;
    const isLogin = isRefused || failure === undefined;
    const gist = message.text.replace(/^.*(?:failed to resolve (?:reference|image) "[^"]*"|desc =):? /, '');
    const fixes = [
      ...commandFor(workload, trouble, trait),
      failure?.fix ?? byHand("Fix what the node's message names"),
    ];
    const fault: Fault = {
      ...faultOf(workload, trouble),
      key: image,
      shared:
        failure && (trait === 'of-the-registry' || trait === 'rate-limited')
          ? { cause: failure.cause, together: (many) => `${many} workloads can't pull their images: ${failure.cause}` }
          : { cause: [image, failure?.cause, isLogin && login?.text].join() },
      summary: `Image ${image} can't be pulled${failure ? `: ${failure.cause}` : ''}${isLogin && login?.isBroken ? `, and ${login.text}` : ''}`,
      evidence: [
        { source: message.source, text: `${describePods(pods)}, container ${container.name}: ${abridge(gist, 400)}` },
        ...(login && (isLogin ? !login.isBroken : login.isBroken) ? [fromObject(login.text)] : []),
      ],
      fixes: login?.fix ? fixes.toSpliced(isLogin ? 0 : fixes.length, 0, login.fix) : fixes,
      ...(trait === 'of-the-node' && { dependsOn: [availabilityOf(ref(Node, undefined, pod.spec?.nodeName ?? ''))] }),
    };
    return withRollout(view, workload, pods, fault, { waitingReason: 'ErrImagePull' });
  },
});
