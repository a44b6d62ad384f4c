// Traefik → nginx → gunicorn and Flask → MySQL, memcached, RabbitMQ and its worker, Java with HikariCP, and PHP.
import { setting } from '../cluster.ts';
import { app, client, object, service } from '../manifests.ts';
import { variables } from '../software/databases.ts';

const JARS = ['HikariCP', 'mariadb-java-client', 'slf4j-api', 'slf4j-simple'];
const QUEUE_URL = 'amqp://guest:guest@rabbitmq:5672/%2F';
const fromSecret = (name, key) => ({ secretKeyRef: { name, key } });
const DB_PASSWORD = fromSecret('db', 'password');

/** The programs come to gigabytes, so pods mount them from the machine. */
function installed(env = {}, { mounts = [], volumes = [], ...container } = {}) {
  const shop = `${setting('LAB_ROOT')}/shop`;
  const folders = Object.entries({
    [shop]: shop,

    '/usr': '/usr',
    '/lib': '/usr/lib',
    '/lib64': '/usr/lib64',
    '/app': `${import.meta.dirname}/programs`,
  });
  const volumeMounts = folders.map(([mountPath], at) => ({ name: `host-${at}`, mountPath, readOnly: true }));
  return {
    container: {
      env: variables({
        PATH: `${shop}/lib/rabbitmq/sbin:${shop}/bin:${shop}/sbin:/bin:/usr/bin`,
        HOME: '/tmp',
        ...env,
      }),
      workingDir: '/app',
      volumeMounts: [...volumeMounts, ...mounts],
      resources: { requests: { cpu: '10m', memory: '16Mi' }, limits: { memory: '1Gi' } },
      ...container,
    },
    pod: { volumes: [...folders.map(([, path], at) => ({ name: `host-${at}`, hostPath: { path } })), ...volumes] },
  };
}

function server(name, port, run, env = {}, { replicas = 1, annotations, ...container } = {}) {
  const readinessProbe = { tcpSocket: { port }, periodSeconds: 2, failureThreshold: 30 };
  return [
    app(name, { run: `exec ${run}`, replicas, annotations, ...installed(env, { readinessProbe, ...container }) }),
    service(name, { ports: [{ port }] }),
  ];
}

const configured = (name) => ({
  mounts: [{ name: 'config', mountPath: '/config' }],
  volumes: [{ name: 'config', configMap: { name } }],
});
export const configMap = (name, data) => object('v1', 'ConfigMap', name, { data });
const secret = (name, stringData) => object('v1', 'Secret', name, { stringData });

export const FIRST = { password: 'first-s3cret-w0rd', key: 'k3y-0f-the-first-m0nth' };

export const servers = () => [
  secret('db', { password: FIRST.password }),
  ...server(
    'mysql',
    3306,
    '/app/start-mysql',
    { DB_PASSWORD },
    {
      mounts: [{ name: 'data', mountPath: '/data' }],
      volumes: [{ name: 'data', emptyDir: { medium: 'Memory', sizeLimit: '300Mi' } }],
    },
  ),
  ...server('memcached', 11211, 'memcached -m 16', {}, { securityContext: { runAsUser: 999 } }),
  configMap('rabbitmq', {
    'rabbitmq.conf': 'loopback_users = none\nlog.console = true\nlog.file = false\n',
    plugins: '[rabbitmq_prometheus].',
  }),
  ...server(
    'rabbitmq',
    5672,
    'rabbitmq-server',
    {
      RABBITMQ_CONFIG_FILE: '/config/rabbitmq.conf',
      RABBITMQ_ENABLED_PLUGINS_FILE: '/config/plugins',
      RABBITMQ_MNESIA_BASE: '/tmp/data',
      RABBITMQ_LOG_BASE: '/tmp/log',
      RABBITMQ_NODENAME: 'rabbit@localhost',
      RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS: '+S 1 +sbwt none',
    },
    { ...configured('rabbitmq'), annotations: { 'prometheus.io/scrape': 'true', 'prometheus.io/port': '15692' } },
  ),
];

export const payments = () => [
  secret('api', { key: FIRST.key }),
  ...server('payments', 8080, 'php -q -S 0.0.0.0:8080 -d error_log=/dev/stderr payments.php', {
    API_KEY: fromSecret('api', 'key'),
  }),
];

export const applications = (paymentsNamespace: string) => [
  app('worker', {
    run: 'exec python worker.py',
    ...installed(
      { QUEUE_URL },
      { resources: { requests: { cpu: '10m', memory: '16Mi' }, limits: { memory: '200Mi' } } },
    ),
  }),
  ...server(
    'pricing',
    8080,
    `java -Xmx96m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -cp ${JARS.map((jar) => `/usr/share/java/${jar}.jar`).join(':')} Pricing.java`,
    { JDBC_URL: 'jdbc:mariadb://mysql:3306/shop?allowPublicKeyRetrieval=true', DB_PASSWORD },
  ),
  secret('payments', { key: FIRST.key }),
  configMap('web', {
    DB_HOST: 'mysql',
    CACHE_HOST: 'memcached',
    PRICING_URL: 'http://pricing:8080',
    PAYMENTS_URL: `http://payments.${paymentsNamespace}:8080`,
    ROUNDING_MODE: 'off',
  }),
  ...server(
    'web',
    8000,
    'gunicorn --bind :8000 --threads 16 --access-logfile - web:app',
    { QUEUE_URL, DB_PASSWORD, PAYMENTS_KEY: fromSecret('payments', 'key') },
    {
      replicas: 3,
      envFrom: [{ configMapRef: { name: 'web' } }],
      readinessProbe: { httpGet: { port: 8000, path: '/healthz' }, periodSeconds: 1, timeoutSeconds: 5 },
    },
  ),
];

const NGINX = `daemon off;
pid /tmp/pid;
error_log stderr;
events {}
http {
  access_log /dev/stdout;
  ${['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((kind) => `${kind}_temp_path /tmp/${kind};`).join(' ')}
  server {
    listen 8080;
    location / {
      proxy_pass http://web:8000;
      proxy_connect_timeout 2s;
    }
  }
}
`;

const ROUTES = `http:
  routers:
    shop: { rule: 'PathPrefix(\`/\`)', service: edge }
  services:
    edge: { loadBalancer: { servers: [{ url: 'http://edge:8080' }] } }
`;

export function front() {
  const { mounts, volumes } = configured('traefik');
  const args = [
    '--entrypoints.web.address=:8000',
    '--providers.file.filename=/config/routes.yaml',
    '--accesslog',
    '--global.checknewversion=false',
  ];
  return [
    configMap('edge', { 'nginx.conf': NGINX }),
    ...server(
      'edge',
      8080,
      'nginx -e stderr -c /config/nginx.conf',
      {},
      { replicas: 2, securityContext: { runAsUser: 999 }, ...configured('edge') },
    ),
    configMap('traefik', { 'routes.yaml': ROUTES }),
    app('traefik', { image: 'lab.test/traefik:1', container: { args, volumeMounts: mounts }, pod: { volumes } }),
    service('traefik', { ports: [{ port: 80, targetPort: 8000 }] }),
    // Visitors do not use the cluster's DNS.
    client({ run: 'exec python visitors.py http://$TRAEFIK_SERVICE_HOST', ...installed() }),
  ];
}
