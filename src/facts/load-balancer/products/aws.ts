import { annotate, byHand } from '../../../actions/index.ts';
import {
  fromObject,
  isDefined,
  matchesSelector,
  parseSelector,
  type ProposedFix,
  type Ref,
  refOf,
  View,
} from '../../../engine/index.ts';
import { eventsOf } from '../../../k8s/events.ts';
import { Event, Ingress, type ServicePort } from '../../../k8s/kinds/index.ts';
import { addressesOf } from '../../../k8s/network/addresses.ts';
import { listOf } from '../../../text/index.ts';
import { setting } from '../../ingress/installs.ts';
import { servingOf } from '../../ingress/serving.ts';
import { flagOf, goesBy, installed } from '../../installed.ts';
import type { Balancer, BalancerProduct, Exposure, HealthCheck, Hindrance, NodeRule } from '../balancer.ts';
import { listNodes, NO_NODE_IS_TARGET, notExcluded, serviceControllerRule } from '../node-rules.ts';
import {
  askingFor,
  checkProtocol,
  isClusterIp,
  keepsTrafficLocal,
  setAnnotation,
  TO_DEFAULT_PORT,
} from '../settings.ts';
import { classOf } from '../support.ts';
import { isRefusedForNodePort } from '../targets.ts';
import { wantsAwsController } from '../wait.ts';

const OF_SERVICE = 'service.beta.kubernetes.io/aws-load-balancer-';
const OF_INGRESS = 'alb.ingress.kubernetes.io/';

/** One setting by the end of its key, with the object that has it. A Service's annotation wins over its Ingress's. */
function readerOf({ service, ingress }: Exposure) {
  const prefix = ingress ? OF_INGRESS : OF_SERVICE;
  const holderOf = (name: string) =>
    [service, ingress].find((each) => each?.metadata.annotations?.[prefix + name] !== undefined);
  return { prefix, holderOf, read: (name: string) => holderOf(name)?.metadata.annotations?.[prefix + name] };
}

function checkOf(
  exposure: Exposure,
  port: ServicePort,
  usual: Pick<HealthCheck, 'protocol' | 'port' | 'accepts'>,
): HealthCheck | undefined {
  const { service, ingress } = exposure;
  const { prefix, read, holderOf } = readerOf(exposure);
  const protocol = checkProtocol(read('healthcheck-protocol') ?? usual.protocol);
  const given = read('healthcheck-port');
  const named = given === 'traffic-port' ? port : service.spec?.ports?.find(({ name }) => name === given);
  const number = Number(given) === service.spec?.healthCheckNodePort ? 'kube-proxy' : Number(given) || undefined;
  const at = given === undefined ? usual.port : (named ?? number);
  if (!protocol || !at) return undefined;
  const set = ['protocol', 'port', 'path'].map((name) => `healthcheck-${name}`).filter(read);
  const portHolder = holderOf('healthcheck-port');
  return {
    protocol,
    port: at,
    path: read('healthcheck-path') ?? '/',
    accepts: read(ingress ? 'success-codes' : 'healthcheck-success-codes') ?? usual.accepts,
    origin:
      set.length > 0
        ? `so say ${listOf(set.map((name) => prefix + name))}`
        : `that is the default without ${prefix}healthcheck-path`,
    askFor: (path) => setAnnotation(service, `${prefix}healthcheck-path`, path, askingFor(path)),
    // On the Service, the setting leaves an Ingress's other backends alone.
    resetPort:
      portHolder &&
      setAnnotation(service, `${prefix}healthcheck-port`, ingress ? 'traffic-port' : null, TO_DEFAULT_PORT),
  };
}

function nodeRulesOf(exposure: Exposure, toPods?: ProposedFix): NodeRule[] {
  const { prefix, read } = readerOf(exposure);
  const wanted = read('target-node-labels');
  const selector = wanted === undefined ? undefined : parseSelector(wanted);
  const refusal = (summary: string, text: string, fix: ProposedFix): Hindrance => ({
    object: refOf(exposure.ingress ?? exposure.service),
    severity: 'error',
    confidence: 'confirmed',
    summary,
    evidence: [fromObject(text)],
    fixes: [fix],
  });
  const instances: NodeRule = {
    admits: ({ metadata }) => metadata.labels?.['eks.amazonaws.com/compute-type'] !== 'fargate',
    refusal: (nodes) =>
      refusal(
        "Its load balancer sends to EC2 instances, but Fargate's nodes are not instances",
        `${listNodes(nodes)} run on Fargate`,
        toPods ?? byHand('Have the AWS Load Balancer Controller take it, with the target type ip'),
      ),
  };
  const labelled: NodeRule = {
    admits: ({ metadata }) => !selector || matchesSelector(metadata.labels, selector),
    refusal: (nodes) =>
      refusal(
        'Its load balancer has no target, since no node has the labels that it asks for',
        `${prefix}target-node-labels is ${wanted ?? ''}, which none of ${listNodes(nodes)} has`,
        byHand(`Correct ${prefix}target-node-labels, or label the nodes that it means`),
      ),
  };
  return [instances, toPods ? notExcluded(NO_NODE_IS_TARGET) : serviceControllerRule, labelled];
}

function proxyProtocolOn(exposure: Exposure, type: 'controller' | 'network' | 'classic'): Balancer['proxyProtocol'] {
  const { read } = readerOf(exposure);
  const isAsked = read('proxy-protocol') === '*';
  const sends = ({ port }: ServicePort) => {
    if (type === 'classic') return /^http/.test(read('backend-protocol') ?? '') ? undefined : isAsked;
    const attribute = [`target-group-attributes.${port}`, 'target-group-attributes']
      .map((name) => /proxy_protocol_v2\.enabled=(\w+)/.exec(read(name) ?? '')?.[1])
      .find(isDefined);
    // The cloud's own controller has no such annotation for an NLB, so people turn it on in the console.
    if (type === 'network') return attribute === 'true' || undefined;
    const listed = read('proxy-protocol-per-target-group')?.split(',').map(Number);
    return isAsked || (listed?.includes(port) ?? attribute === 'true');
  };
  return { key: `${OF_SERVICE}proxy-protocol`, on: '*', sends };
}

/** The AWS Load Balancer Controller's NLB, or the cloud controller's NLB or classic load balancer. */
export const awsForService: BalancerProduct = (view, exposure) => {
  const { service } = exposure;
  const [address = ''] = addressesOf(service);
  if (!/\.elb\.(?:[\w-]+\.)?amazonaws\.com/.test(address)) return undefined;
  const { read } = readerOf(exposure);
  const isOfController = classOf(service) !== '' || wantsAwsController(service);
  const isClassic = !isOfController && read('type') !== 'nlb';
  const targetType = read('type') === 'nlb-ip' ? 'ip' : read('nlb-target-type');
  const [controller] =
    isOfController && !targetType
      ? (installed(view, (each) => goesBy(each, /aws-load-balancer-controller/)) ?? [])
      : [];
  const usualType = classOf(service).startsWith('eks.')
    ? 'ip'
    : controller && (flagOf(controller, 'default-target-type') ?? 'instance');
  const type = isOfController ? (targetType ?? usualType) : 'instance';
  const asksNodes = type !== 'ip' && keepsTrafficLocal(service);
  const toPods = isOfController
    ? {
        ...setAnnotation(service, `${OF_SERVICE}nlb-target-type`, 'ip', 'Send traffic straight to the pods'),
        risk: 'disruptive' as const,
      }
    : undefined;
  const isInternal = isOfController
    ? read('scheme') !== 'internet-facing'
    : ![undefined, 'false'].includes(read('internal'));
  return {
    name: isClassic ? "AWS's classic load balancer" : "AWS's NLB",
    sendsTo: type === 'ip' ? 'pods' : 'node ports',
    nodeRules: nodeRulesOf(exposure, toPods),
    unless: type ? undefined : "the controller's default target type is ip",
    toPods,
    healthCheck: (port) =>
      checkOf(exposure, port, {
        protocol: asksNodes ? 'HTTP' : 'TCP',
        port: asksNodes ? 'kube-proxy' : port,
        accepts: isClassic ? '200' : '200-399',
      }),
    failsOpen: !isClassic,
    proxyProtocol: proxyProtocolOn(exposure, isOfController ? 'controller' : isClassic ? 'classic' : 'network'),
    isPublic: !isInternal && !read('security-groups'),
  };
};

export function albToPods(target: Ref): ProposedFix {
  const key = `${OF_INGRESS}target-type`;
  return {
    summary: 'Send traffic straight to the pods',
    actions: [annotate(target, { [key]: 'ip' })],
    target,
    change: `set the annotation ${key} to ip`,
  };
}

/** Whether the controller has said anything of an Ingress: its word goes before a default that is only inferred. */
const hasSpoken = (view: View, ingress: Ingress) =>
  eventsOf(view, ingress).some(({ type, reason }) => type === 'Warning' || reason === 'SuccessfullyReconciled');

/** The target type, where the settings or the controller's own error show it. An IngressClassParams wins over all, and is not read. */
function albTargetType(view: View, exposure: Exposure, ingress: Ingress): string | undefined {
  const { vendor, ingressClass, installs = [] } = servingOf(view, ingress);
  const [install] = installs;
  const usual = vendor?.software ? install && (setting(install, 'default-target-type') ?? 'instance') : 'ip';
  const given = readerOf(exposure).read('target-type');
  const type = given ?? usual;
  const isPlausible = given !== undefined || !isClusterIp(exposure.service) || !hasSpoken(view, ingress);
  const isCertain = !ingressClass?.spec?.parameters && isPlausible;
  if (type === 'ip' || (type && isCertain)) return type;
  return isRefusedForNodePort(view, ingress) ? 'instance' : undefined;
}

export const awsForIngress: BalancerProduct = (view, exposure) => {
  const { service, ingress } = exposure;
  if (!ingress || `${servingOf(view, ingress).vendor?.prefix ?? ''}/` !== OF_INGRESS) return undefined;
  const { read, holderOf } = readerOf(exposure);
  const type = albTargetType(view, exposure, ingress);
  const isPlain = isClusterIp(service);
  const isAddressed = addressesOf(ingress).length > 0;
  const isInferred = !type || (!read('target-type') && !view.canRead(Event, { namespace: ingress.metadata.namespace }));
  const { installs, ingressClass } = servingOf(view, ingress);
  const isUnexplained = !isAddressed && !installs && !ingressClass?.spec?.parameters && !hasSpoken(view, ingress);
  const toPods = {
    ...albToPods(refOf(holderOf('target-type') ?? ingress)),
    ...(isAddressed && { risk: 'disruptive' as const }),
  };
  const protocol = checkProtocol(read('backend-protocol') ?? 'HTTP') ?? 'HTTP';
  const isHttp1 = (read('backend-protocol-version') ?? 'HTTP1') === 'HTTP1';
  return {
    name: "AWS's ALB",
    // Where the type is unknown, a Service without node ports is taken to be reached by its pods, unless nothing else explains a missing address.
    sendsTo: type === 'ip' || (!type && isPlain && !isUnexplained) ? 'pods' : 'node ports',
    nodeRules: nodeRulesOf(exposure, toPods),
    unless: isInferred ? 'its target type is ip by a setting that was not read' : undefined,
    unseen: type ? undefined : 'its target type',
    toPods,
    healthCheck: (port) => (isHttp1 ? checkOf(exposure, port, { protocol, port, accepts: '200' }) : undefined),
    failsOpen: true,
  };
};
