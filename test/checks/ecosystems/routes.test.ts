import test from 'ava';
import { deployment, service } from '../../support/network.ts';
import { ingress, ownedBy, sweep } from './objects.ts';

const classOf = (controller) => ({ kind: 'IngressClass', metadata: { name: 'edge' }, spec: { controller } });
const inClass = (object, spec = object.spec) => ({ ...object, spec: { ...spec, ingressClassName: 'edge' } });

test('Ingresses that ask their controller for the same answer do not compete', (t) => {
  const redirect = (namespace, port) => {
    const annotations = {
      'alb.ingress.kubernetes.io/actions.go': JSON.stringify({ type: 'redirect', redirectConfig: { port } }),
    };
    const backend = { service: { name: 'go', port: { name: 'use-annotation' } } };
    return inClass(ingress('front', 'go', { namespace, annotations }), {
      rules: [{ http: { paths: [{ path: '/*', backend }] } }],
    });
  };
  const run = (port) =>
    sweep([classOf('ingress.k8s.aws/alb'), redirect('a', '443'), redirect('b', port)], { allNamespaces: true }).found;
  t.deepEqual(run('443'), []);
  t.deepEqual(run('8443'), ['ingress-route-conflict Ingress/front']);
});

test("another controller's annotation is no loss where it asks for nothing, or a controller wrote it", (t) => {
  const run = (range, metadata = {}) => {
    const annotations = { 'nginx.ingress.kubernetes.io/whitelist-source-range': range };
    const route = inClass(ingress('front', 'web', { annotations, ...metadata }));
    return sweep([classOf('traefik.io/ingress-controller'), route, deployment('web'), service('web')]).found;
  };
  t.deepEqual(run('10.0.0.0/8'), ['ingress-annotation-foreign Ingress/front']);
  t.deepEqual(run('0.0.0.0/0, ::/0'), []);
  t.deepEqual(run('10.0.0.0/8', ownedBy('example.com/v1', 'Site', 'front')), []);
});
