import { app, backend, ingress, object, service, type Scenarios } from '../../lab/index.ts';

const web = [app('web'), service('web')];
const ingressClass = (s, controller) =>
  object('networking.k8s.io/v1', 'IngressClass', s.namespace, { spec: { controller } });
const rules = [
  { host: 'shop.example.com', http: { paths: [{ path: '/shop', pathType: 'Prefix', backend: backend('web') }] } },
];
const store = (s, annotations = {}) => ingress('store', { ingressClassName: s.namespace, rules }, { annotations });

export default {
  'no class, and no controller that takes that': {
    exclusive: true,
    objects: (s) => [...web, ingressClass(s, 'k8s.io/ingress-nginx'), ingress('store', { rules })],
    run: 'ingress store',
    finds: ['ingress-class-missing Ingress/store'],
  },
  'a class whose controller is not installed': {
    objects: (s) => [...web, ingressClass(s, 'ingress-controllers.konghq.com/kong'), store(s)],
    run: 'ingress store',
    finds: ['ingress-address-missing Ingress/store'],
    status: 0,
  },
  'a rewrite to a group that the path lacks': {
    objects: (s) => [
      ...web,
      ingressClass(s, 'k8s.io/ingress-nginx'),
      store(s, { 'nginx.ingress.kubernetes.io/rewrite-target': '/$2' }),
    ],
    setup: (s) => s.giveAddress('ingress/store'),
    run: 'ingress store',
    finds: ['ingress-rewrite-group-missing Ingress/store'],
    status: 0,
    works: (s) => s.shows('ingress/store', 'ImplementationSpecific'),
  },
  "a cloud controller's refusal": {
    objects: (s) => [...web, ingressClass(s, 'example.com/edge'), store(s)],
    setup: (s) =>
      s.warn('ingress/store', 'FailedBuildModel', "Failed build model due to couldn't auto-discover subnets"),
    run: 'ingress store',
    finds: ['ingress-rejected Ingress/store'],
    says: ['kubernetes.io/role/elb'],
  },
} satisfies Scenarios;
