import { app, client, object, service, type Scenarios } from '../lab/index.ts';

const declares = (...ports) => ({ container: { ports } });
const web = app('web', declares({ containerPort: 8080 }));
const reachesWeb = (s) => s.reach('web', 80);
const headless = (name, selector = name) =>
  service(name, { clusterIP: 'None', selector: { app: selector }, ports: [{ port: 8080 }] });
const slice = (name, address, port) =>
  object('discovery.k8s.io/v1', 'EndpointSlice', name, {
    metadata: { labels: { 'kubernetes.io/service-name': name } },
    addressType: 'IPv4',
    endpoints: [{ addresses: [address] }],
    ports: [port],
  });
const onNode = (name) => ({ pod: { nodeSelector: { 'kubernetes.io/hostname': name } } });

export default {
  'a selector with a slip in it': {
    objects: [web, app('cart'), service('web', { selector: { app: 'wbe' } }), client()],
    run: 'svc web',
    finds: ['service-selector-matches-nothing Service/web'],
    says: ['app=wbe', 'Deployment'],
    works: reachesWeb,
  },
  'a selector that takes in a worker': {
    objects: [
      app('api', { labels: { part: 'shop' } }),
      app('worker', { labels: { part: 'shop' }, run: 'exec sleep 1d' }),
      service('web', { selector: { part: 'shop' } }),
      client(),
    ],
    run: 'svc',
    finds: ['service-selector-too-broad Service/web'],
    says: ['worker', 'refused'],
    works: reachesWeb,
  },
  'a wrong target port, where the pods declare none': {
    objects: [
      app('web', { run: 'echo "listening on :9123"; P=9123; exec httpd -f -p $P -h /www' }),
      service('web'),
      client(),
    ],
    run: 'svc web',
    finds: ['service-target-port-closed Service/web'],
    says: ['8080', '9123', 'refused'],
    works: reachesWeb,
  },
  'a port that only the sockets reveal': {
    objects: [app('web', { run: 'exec httpd -f -p $((9000 + 77)) -h /www' }), service('web'), client()],
    run: 'svc web --probe deep',
    finds: ['service-target-port-closed Service/web'],
    says: ['9077'],
    works: reachesWeb,
    async check(t, _diagnosis, s) {
      t.deepEqual(await s.list('pods', 'app.kubernetes.io/managed-by=kubectl-doctor'), []);
    },
  },
  'a port name that no pod has': {
    objects: [web, service('web', { ports: [{ port: 80, targetPort: 'http' }] }), client()],
    run: 'svc web',
    finds: ['service-port-name-missing Service/web'],
    works: reachesWeb,
  },
  'UDP in front of a TCP server': {
    objects: [web, service('web', { ports: [{ port: 80, targetPort: 8080, protocol: 'UDP' }] }), client()],
    run: 'tcp web:80',
    finds: ['service-protocol-mismatch Service/web'],
    works: reachesWeb,
  },
  'a listener on loopback': {
    objects: [app('web', { run: 'exec httpd -f -p 127.0.0.1:8080 -h /www' }), service('web'), client()],
    run: 'svc web --from client',
    finds: ['service-loopback-listener Deployment/web'],
    says: ['0.0.0.0'],
    works: reachesWeb,
  },
  'an IPv4 listener behind an IPv6 Service': {
    objects: [
      app('web', { run: 'exec httpd -f -p 0.0.0.0:8080 -h /www' }),
      service('web', { ipFamilies: ['IPv6'] }),
      client(),
    ],
    run: 'svc web',
    finds: ['service-ip-family-mismatch Deployment/web'],
    works: reachesWeb,
  },
  'one replica that has stopped listening': {
    objects: [app('web', { replicas: 3, run: 'httpd -p 8080 -h /www; exec sleep 1d' }), service('web'), client()],
    async setup(s) {
      await s.rollout('deploy/web');
      const [pod] = await s.pods('web');
      await s.exec(pod.metadata.name, 'until killall httpd; do sleep 0.1; done');
    },
    run: 'svc web',
    finds: ['service-replicas-deaf Deployment/web'],
    says: ['1 of 3'],
    works: async (s) => (await s.ready('deploy/web')) && reachesWeb(s),
  },
  'a workload scaled to zero': {
    objects: [app('web', { replicas: 0 }), service('web'), client()],
    run: 'svc web',
    finds: ['service-scaled-to-zero Deployment/web'],
    works: reachesWeb,
  },
  'an alias by a short name': {
    objects: (s) => [
      web,
      service('web'),
      object('v1', 'Service', 'alias', { spec: { type: 'ExternalName', externalName: `web.${s.namespace}` } }),
      client(),
    ],
    run: 'tcp alias 80 --from client',
    finds: ['service-external-name-broken Service/alias'],
    works: (s) => s.reach('alias', 80),
  },
  'endpoints whose port has another name': {
    objects: [web, service('manual', { selector: undefined, ports: [{ name: 'http', port: 80 }] }), client()],
    async setup(s) {
      await s.rollout('deploy/web');
      await s.apply(slice('manual', await s.podIP('web'), { name: 'web', port: 8080 }));
    },
    run: 'svc manual',
    finds: ['service-selectorless-without-endpoints Service/manual'],
    works: (s) => s.reach('manual', 80),
  },
  'a headless Service that expects its port to be mapped': {
    objects: [web, service('web', { clusterIP: 'None' }), client()],
    run: 'svc web --from client',
    finds: ['service-headless-port-unmapped Service/web'],
    works: async (s) => (await s.get('svc/web')).spec.ports[0].port === 8080 && s.reach('web', 8080),
  },
  "a StatefulSet whose serviceName doesn't exist": {
    objects: [app('db', { kind: 'StatefulSet', spec: { serviceName: 'db-peers' } }), headless('db'), client()],
    run: 'svc db',
    finds: ['service-governing-missing StatefulSet/db'],
    status: 0,
    works: (s) => s.reach('db-0.db-peers', 8080),
  },
  'a Local traffic policy, and a client on another node': {
    objects: [app('web', onNode('node1')), service('web', { internalTrafficPolicy: 'Local' }), client(onNode('node2'))],
    run: 'svc web --from client',
    finds: ['service-traffic-policy-local Service/web'],
    says: ['node2'],
    works: reachesWeb,
  },
  'a pod older than its namespace joining the mesh': {
    objects: [web, service('web')],
    setup: (s) => s.kubectl(['label', 'namespace', s.namespace, 'istio-injection=enabled']),
    run: 'svc web',
    finds: ['mesh-sidecar-missing Deployment/web'],
    status: 0,
  },
  'a sidecar that is not ready': {
    objects: () => {
      const meshed = app('web');
      const [main] = meshed.spec.template.spec.containers;
      const readinessProbe = { tcpSocket: { port: 15021 } };
      meshed.spec.template.spec.containers.push({
        ...main,
        name: 'istio-proxy',
        command: ['sleep', '1d'],
        readinessProbe,
      });
      return [meshed, service('web')];
    },
    settled: (s) => s.event('Readiness probe failed'),
    run: 'svc web',
    finds: ['mesh-sidecar-not-ready Deployment/web'],
  },
  'healthy: Services that are only unusual': {
    objects: (s) => [
      app('web', declares({ containerPort: 80 })),
      app('canary', { labels: { app: 'web', track: 'canary' } }),
      service('web'),
      service('six', { selector: { app: 'web' }, ipFamilies: ['IPv6'] }),
      app('picky', { run: 'exec httpd -f -p "$(hostname -i | tr " " "\\n" | grep -m1 "\\.")":8080 -h /www' }),
      service('picky'),
      app('silent', { run: 'exec nc -ll -p 7777 -e sleep 600' }),
      service('silent', { ports: [{ port: 7777 }] }),
      app('db', { kind: 'StatefulSet', spec: { serviceName: 'db' } }),
      headless('db'),
      object('v1', 'Service', 'alias', {
        spec: { type: 'ExternalName', externalName: `web.${s.namespace}.svc.cluster.local` },
      }),
      object('v1', 'Service', 'outside', { spec: { type: 'ExternalName', externalName: 'db.example.com' } }),
      service('manual', { selector: undefined, ports: [{ port: 80 }] }),
      slice('manual', '192.0.2.7', { port: 8080 }),
      app('asleep', { replicas: 0, metadata: { annotations: { 'downscaler/original-replicas': '2' } } }),
      service('asleep'),
    ],
    run: 'svc',
    notes: ['service-scaled-to-zero Deployment/asleep'],
  },
} satisfies Scenarios;
