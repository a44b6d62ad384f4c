import { app, eventually, networkPolicy, object, service, type Scenarios } from '../../lab/index.ts';
import {
  complains,
  goClient,
  nodeClient,
  PASSWORD,
  postgres,
  pythonClient,
  succeeds,
  valkey,
} from '../../lab/software/databases.ts';
import { certificateFor, secretWith } from '../../support/certificate.ts';

const login = { PGHOST: 'orders-db', PGUSER: 'app', PGPASSWORD: PASSWORD };
const url = (rest = 'app?sslmode=disable') => `postgres://app:$(PASSWORD)@orders-db/${rest}`;
const onceUp = (server, condition) => async (s) => (await s.ready(`deploy/${server}`)) && condition(s);

const LISTS_CONFIG_MAPS = `
import logging, os, time, requests
logging.basicConfig(level=logging.INFO)
own = '/var/run/secrets/kubernetes.io/serviceaccount/'
while True:
    try:
        url = 'https://kubernetes.default.svc/api/v1/namespaces/%s/configmaps' % open(own + 'namespace').read()
        answer = requests.get(url, verify=own + 'ca.crt', headers={'Authorization': 'Bearer ' + open(own + 'token').read()})
        logging.info('call succeeded') if answer.ok else logging.error(answer.text.strip())
    except Exception:
        logging.exception('request failed')
    time.sleep(1)`;
const operator = (pod) => pythonClient('operator', {}, { command: ['python3', '-u', '-c', LISTS_CONFIG_MAPS] }, pod);

export default {
  'Python dials the wrong port': {
    objects: [...postgres(), pythonClient('api', { ...login, PGPORT: '5433' })],
    settled: onceUp('orders-db', complains('api', 'port 5433 failed')),
    finds: ['call-port-wrong Deployment/api'],
    says: ['PGPORT', '5432'],
    works: succeeds('api'),
  },

  'Node asks for a database that is not there': {
    objects: [...postgres(), nodeClient('api', { ...login, PGDATABASE: 'app_prod' })],
    settled: complains('api', 'does not exist'),
    finds: ['call-database-missing Deployment/api'],
    says: ['PGDATABASE', 'app_prod'],
    works: succeeds('api'),
  },

  "Python takes another Secret's password": {
    objects: [
      ...postgres({ env: { POSTGRES_USER: 'app', POSTGRES_PASSWORD: PASSWORD } }),
      secretWith('other', { password: 'wrong-s3cret-w0rd' }),
      pythonClient('api', { ...login, PGPASSWORD: { secretKeyRef: { name: 'other', key: 'password' } } }),
    ],
    settled: complains('api', 'password authentication failed'),
    finds: ['call-login-refused Deployment/api'],
    works: succeeds('api'),
  },

  'Go speaks plain text to a PostgreSQL that wants TLS': {
    objects: [
      secretWith('tls', { ...certificateFor(['orders-db']), hba: 'hostssl all all all scram-sha-256\n' }),
      ...postgres({
        container: {
          args: ['--ssl=on', '--ssl_cert_file=/tls/cert', '--ssl_key_file=/tls/key', '--hba_file=/tls/hba'],
          volumeMounts: [{ name: 'tls', mountPath: '/tls' }],
        },
        pod: {
          securityContext: { fsGroup: 999 },
          volumes: [{ name: 'tls', secret: { secretName: 'tls', defaultMode: 0o640 } }],
        },
      }),
      goClient('api', url(), { PASSWORD }),
    ],
    settled: complains('api', 'no encryption'),
    finds: ['call-tls-failing Deployment/api'],
    works: succeeds('api'),
  },

  'PostgreSQL has no connection left for Node': {
    objects: [
      // Three are kept for its administrator.
      ...postgres({ container: { args: ['-c', 'max_connections=4'] } }),
      app('reports', {
        image: 'lab.test/postgres:1',
        run: `until psql -h orders-db -U app -c 'select pg_sleep(86400)' 2>/dev/null; do sleep 1; done`,
        container: { env: [{ name: 'PGPASSWORD', valueFrom: PASSWORD }] },
      }),
      nodeClient('api', login),
    ],
    settled: complains('api', 'error: remaining connection slots'),
    finds: ['call-server-at-limit Deployment/orders-db'],
    says: ['max_connections', 'reports'],
  },

  'Go reaches a Service with a wrong target port, which a sweep would leave alone': {
    objects: [
      valkey()[0],
      service('cache', { ports: [{ port: 6379, targetPort: 6380 }] }),
      goClient('api', 'redis://cache:6379'),
    ],
    settled: onceUp('cache', complains('api', 'call failed')),
    finds: ['service-target-port-closed Service/cache'],
    says: ['6380', 'refused'],
    works: succeeds('api'),
  },

  'a policy drops the calls of Go': {
    objects: [
      ...valkey(),
      goClient('api', 'redis://cache:6379'),
      networkPolicy('cache', {
        podSelector: { matchLabels: { app: 'cache' } },
        ingress: [{ from: [{ podSelector: { matchLabels: { app: 'web' } } }] }],
      }),
    ],
    async setup(s) {
      await eventually(() => succeeds('api')(s));
      await s.drop('api', 'cache');
    },
    settled: complains('api', 'call failed'),
    finds: ['call-blocked-by-policy NetworkPolicy/cache'],
    says: ['app=api', '6379'],
  },

  'something that no object shows drops the calls of Python': {
    objects: [...postgres(), pythonClient('api', login)],
    async setup(s) {
      await eventually(() => succeeds('api')(s));
      await s.drop('api', 'orders-db');
    },
    settled: complains('api', 'timeout expired'),
    run: '--probe deep',
    finds: ['call-failing Service/orders-db'],
    says: ['timed out from api-'],
  },

  'Go has no search domains': {
    objects: [
      ...valkey(),
      goClient('api', 'redis://cache:6379', {}, { dnsPolicy: 'None', dnsConfig: { nameservers: ['10.96.0.10'] } }),
    ],
    settled: onceUp('cache', complains('api', 'call failed')),
    finds: ['call-without-cluster-dns Deployment/api'],
    works: succeeds('api'),
  },

  'Python may not list ConfigMaps': {
    objects: [object('v1', 'ServiceAccount', 'operator'), operator({ serviceAccountName: 'operator' })],
    settled: complains('operator', 'is forbidden'),
    finds: ['call-forbidden ServiceAccount/operator'],
    says: ['access review', 'list configmaps'],
    works: succeeds('operator'),
  },

  'Python has no token': {
    objects: [
      pythonClient(
        'api',
        {},
        { command: ['python3', '-u', '-c', LISTS_CONFIG_MAPS.replace("open(own + 'namespace').read()", "'default'")] },
        { automountServiceAccountToken: false },
      ),
    ],
    settled: complains('api', 'No such file'),
    finds: ['call-resource-lacking Deployment/api'],
    says: ['automountServiceAccountToken'],
  },

  'three clients that started before their servers': {
    objects: [
      nodeClient('web', login),
      pythonClient('jobs', { REDIS_URL: 'redis://cache:6379' }),
      goClient('api', url(), { PASSWORD }),
      postgres()[0],
    ],
    async setup(s) {
      await eventually(() => complains('api', 'call failed')(s));
      await s.apply(...postgres(), ...valkey());
    },
    async settled(s) {
      const log = (name) => s.kubectl(['logs', `deploy/${name}`, '--tail=12']);
      return (await Promise.all(['web', 'jobs', 'api'].map(log))).every(
        (text) => text.split('call succeeded').length > 12,
      );
    },
  },
} satisfies Scenarios;
