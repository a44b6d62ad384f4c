import { doctor, qualifiedName } from '../../engine/index.ts';
import { byHand } from '../../fixes/index.ts';
import { about, objectNamed } from '../advice.ts';
import type { Names } from '../diagnosis.ts';
import type { KnownFailure } from '../known-failure.ts';
import { field, IS, named, qualified, re } from '../rule.ts';

const [ingressField, namespaceField, serviceField] = [field('ingress'), field('namespace'), field('serviceName')];

/** Traefik gives the namespace and the names as separate fields. */
function withFields(names: Names, text: string): Names {
  const namespace = namespaceField(text);
  const qualify = (name?: string) => (name && !name.includes('/') ? qualifiedName({ namespace, name }) : name);
  return { ...names, service: names.service ?? qualify(serviceField(text)), ingress: qualify(ingressField(text)) };
}

/** The Ingress, or those in the namespace of what it refers to. */
function aboutIngress(ingress: string | undefined, referred: string | undefined): ReturnType<typeof about> {
  if (ingress || !referred) return about('Ingress', ingress);
  return { confirm: doctor(objectNamed('Service', referred).namespace, 'ingress') };
}

export const ingressFailures: KnownFailure[] = [
  {
    id: 'log-ingress-class-ignored',
    title: 'An ingress controller ignores an Ingress',
    explanation:
      "The Ingress has no class, or one that is not this controller's. That is right if another controller serves it; if none does, it gets no address and answers 404.",
    signs: [['error while validating ingress class', re`\bingress${IS}${qualified('ingress')}`]],
    recovery: [
      ['found valid IngressClass', re`\bingress${IS}${qualified('ingress')}`],
      ['creating ingress', re`\bingress${IS}${qualified('ingress')}`],
    ],
    advise: ({ ingress = '' }) => ({
      severity: 'warning',
      confidence: 'likely',
      summary: `The controller ignores Ingress ${ingress}, whose class is missing or not its own`,
      fixes: [byHand("Set spec.ingressClassName to this controller's class, unless another controller serves it")],
      ...about('Ingress', ingress),
    }),
  },
  {
    id: 'log-ingress-backend-missing',
    title: 'An Ingress routes to a Service or port that does not exist',
    explanation:
      "The controller answers 503 or 404 for that path. An Ingress can name only a Service in its own namespace, by the Service's port and not the pod's.",
    signs: [
      ['error obtaining endpoints for service', re`for Service "${qualified('service')}": no object matching`],
      ['service not found', re`Cannot create service`],
      ['service port not found', re`service (?<lacking>port) not found`],
    ],
    refine: withFields,
    repeats: true,
    advise: ({ service = 'a Service', ingress, lacking }) => ({
      summary: lacking
        ? `The Ingress names a port that Service ${service} does not have`
        : `An Ingress routes to Service ${service}, which does not exist`,
      fixes: [byHand(`Correct the backend in the Ingress, or ${lacking ? 'add the port to' : 'create'} the Service`)],
      ...aboutIngress(ingress, service),
    }),
  },
  {
    id: 'log-service-without-endpoints',
    title: 'A Service has no ready pods',
    explanation:
      'Its selector matches nothing, or the pods are not ready, so an ingress controller answers 503. It is normal for a moment during a first rollout.',
    signs: [
      ['does not have any active endpoint', re`Service "?${qualified('service')}`],
      ['no endpoints available for service', re`for service "(?:https?:)?${named('service')}`],
      ['endpoints not found', re`Cannot create service|Skipping service`],
      ['subset not found', re`Cannot create service`],
      ['no endpoints found', re`Skipping service`],
    ],
    refine: (names, text) => ({ service: withFields(names, text).service }),
    repeats: true,
    advise: ({ service }) => ({
      confidence: 'likely',
      summary: `${service ? `Service ${service}` : 'A Service'} has no ready pods`,
      fixes: [byHand("Make the Service's selector match its pods, and find why they are not ready")],
      ...about('Service', service),
    }),
  },
  {
    id: 'log-ingress-certificate-unusable',
    title: 'An ingress controller serves its default certificate',
    explanation:
      "The Ingress's TLS Secret is missing from its namespace, cannot be parsed, or does not cover the host. Clients are shown a certificate that they reject.",
    signs: [
      ['error getting SSL certificate', re`certificate "${qualified('secret')}"`],
      [
        'does not contain a common name or subject alternative name',
        re`certificate "${qualified('secret')}".{0,120} for server "(?<host>[\w*.-]{1,253})"`,
      ],
      ['error configuring TLS', re`secret ${qualified('secret')} does not exist`],
    ],
    recovery: [
      ['secret', re`(?:Adding|Updating) secret (?:to|in) (?:the )?local store"? name${IS}${qualified('secret')}`],
    ],
    advise: ({ secret = '', host }) => ({
      summary: host
        ? `The certificate in Secret ${secret} does not cover ${host}`
        : `TLS Secret ${secret} is missing or unusable, so the default certificate is served`,
      object: objectNamed('Secret', secret),
      fixes: [byHand("Put a certificate for the Ingress's hosts in that Secret, or correct the secretName")],
      ...aboutIngress(undefined, secret),
    }),
  },
  {
    id: 'log-ingress-reload-failed',
    title: 'An ingress controller cannot load its configuration',
    explanation:
      'One bad snippet, annotation or plugin spoils the whole configuration. The proxy keeps its old one, so no later change to any Ingress takes effect.',
    signs: [
      ['unexpected failure reloading the backend'],
      ['could not update kong admin'],
      ['failed posting new config to /config'],
    ],
    recovery: [['backend successfully reloaded'], ['successfully synced configuration']],
    symptomWithin: 0,
    advise: () => ({
      summary: 'The ingress controller cannot load its new configuration, so no change takes effect',
      fixes: [byHand('Undo the latest change to an Ingress, its annotations or its plugins')],
      confirm: doctor(undefined, 'ingress', '-A'),
    }),
  },
  {
    id: 'log-upstream-too-slow',
    title: 'A backend answers too late for its proxy',
    explanation: "The connection opens, but no answer comes within the proxy's read time-out, and the client gets 504.",
    signs: [['upstream timed out', re`while reading.{0,40}upstream(?:.{0,80}server: ${named('server')})?`]],
    repeats: true,
    advise: ({ server }, { count }) => ({
      severity: count < 3 ? 'warning' : 'error',
      summary: `The backend${server ? ` of ${server}` : ''} answers too late, so clients get 504`,
      fixes: [byHand("Find why the backend is slow, or raise the proxy's read time-out")],
      confirm: doctor(undefined, 'ingress', '-A'),
    }),
  },
];
