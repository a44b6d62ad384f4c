import { envoyJson, envoyLine, LINKERD } from './samples.ts';

const served = (path) => envoyLine('200 - via_upstream - "-"', undefined, { path });
const recovered = (error, success) => `${error}\n${success}`;

/** For each finding id: logs that share its words, and show no fault. They are model-written. */
export const nearMisses: Record<string, string[]> = {
  'log-mesh-denied': [served('/docs/rbac_access_denied_matched_policy')],
  'log-mesh-authorizer-failing': [envoyLine('403 UAEX ext_authz_denied - "-"'), served('/docs/ext_authz_error')],
  'log-mesh-fault-injected': [served('/docs/fault_filter_abort')],
  'log-mesh-host-blocked': [
    served('/docs/BlackHoleCluster'),
    envoyLine('200 - via_upstream - "-"', 'PassthroughCluster'),
  ],
  'log-mesh-no-listener': [served('/docs/filter_chain_not_found')],
  'log-mesh-no-cluster': [served('/docs/cluster_not_found')],
  'log-mesh-no-route': [envoyLine('404 - via_upstream - "-"'), 'sed ut perspiciatis: UF and NR are flags'],
  'log-mesh-no-healthy-upstream': [
    served('/docs/no_healthy_upstream'),
    envoyJson({ response_code: 200, response_flags: '-', response_code_details: 'via_upstream' }),
  ],
  'log-mesh-overflow': [served('/stack/overflow')],
  'log-mesh-tls-failing': [served('/docs/TLS_error/WRONG_VERSION_NUMBER')],
  'log-mesh-connect-failing': [served('/docs/remote_connection_failure')],
  'log-mesh-timeout': [served('/docs/response_timeout')],
  'log-mesh-reset': [envoyLine('0 DC downstream_remote_disconnect - "-"')],
  'log-mesh-retries-spent': [served('/URX')],
  'log-mesh-rate-limited': [envoyLine('429 - via_upstream - "-"')],
  'log-linkerd-fail-fast': [`${LINKERD} outbound: linkerd_stack::failfast: HTTP Logical service has recovered`],
  'log-linkerd-unauthorized': [
    `${LINKERD} inbound:server{port=8080}: linkerd_app_inbound::policy::http: Request authorized server.name=web-http`,
  ],
  'log-linkerd-protocol-undetected': [`${LINKERD} linkerd_detect: Detected protocol=Some(HTTP/1) elapsed=1ms`],
  'log-ztunnel-denied': [
    '2030-01-01T11:00:00.000Z info access connection complete src.addr=10.244.1.5:4000 dst.service="web.shop.svc.cluster.local" direction="inbound"',
  ],
  'log-connection-refused': [
    recovered('dial tcp 192.0.2.7:5432: connect: connection refused', 'Connected to 192.0.2.7:5432'),
    'retry policy: connection errors are tried 3 times',
  ],
  'log-connection-timed-out': ['read tcp 192.0.2.1:4->192.0.2.2:5: i/o timeout'],
  'log-server-not-serving': [
    recovered('FATAL: the database system is starting up', 'LOG: database system is ready to accept connections'),
  ],
  'log-server-at-limit': ['pool stats: 12 clients already connected, of 100'],
  'log-server-read-only': ['INFO reports run in a read-only transaction'],
  'log-schema-mismatch': [
    'NOTICE: table "orders" does not exist, skipping',
    'NOTICE: relation "orders" already exists, skipping',
  ],
  'log-lock-held': ['innodb_lock_wait_timeout is set to 50; Lock acquired'],
  'log-pool-exhausted': ['HikariPool-1 - Pool stats (total=5, active=5, idle=0, waiting=0)'],
  'log-server-alarm': [
    recovered(
      '[warning] <0.4.0> memory resource limit alarm set on node rabbit@localhost.',
      '[warning] <0.4.0> memory resource limit alarm cleared on node rabbit@localhost',
    ),
  ],
  'log-requests-failing': [`"POST /pay HTTP/1.1" 502 0\n${'"POST /pay HTTP/1.1" 200 5\n'.repeat(60)}`.trim()],
  'log-error-repeats': [`${'ERROR the ledger is out of balance\n'.repeat(40)}${'INFO shipped\n'.repeat(400)}`.trim()],
  'log-database-missing': ['NOTICE: database "orders_prod" does not exist, skipping'],
  'log-tls-required': ['TLS is required for this listener', 'LOG: pg_hba.conf was reloaded'],
  'log-host-unreachable': ['added route to host 192.0.2.1 via eth0'],
  'log-leader-election-lost': ['I0304 10:00:00.000000 1 leaderelection.go:9] successfully acquired lease shop/lock'],
  'log-etcd-full': ['etcdserver: mvcc: finished scheduled compaction; database space in use is 2 MB'],
  'log-client-throttled': ['client-side throttling is off, as the server has priority and fairness'],
  'log-dns-not-answering': ['lookup db on 192.0.2.10:53 took 2ms'],
  'log-name-not-resolved': [recovered('dial tcp: lookup db on 192.0.2.10:53: no such host', 'Connected to db')],
  'log-dns-loop': ['[INFO] plugin/loop: enabled for zone "."'],
  'log-dns-upstream-unreachable': [
    '[INFO] 192.0.2.5:4 - 2 "A IN example.com. udp 40 false 512" NXDOMAIN qr,rd,ra 115 0.001s',
  ],
  'log-dns-record-refused': ['Desired change: CREATE RRSet with DNS name a.example.com. in zone example.com.'],
  'log-certificate-expired': ['x509: the certificate is valid, and expires at 2026-01-01T00:00:00Z'],
  'log-certificate-wrong-name': ['the serving certificate is valid for a.example.com and b.example.com'],
  'log-certificate-untrusted': ['Generating self-signed certificate'],
  'log-tls-to-plain-port': [
    'http: TLS handshake error from 192.0.2.1:4: tls: first record does not look like a TLS handshake',
  ],
  'log-certificate-rejected': ['http: TLS handshake error from 192.0.2.1:4: EOF'],
  'log-forbidden': [
    'RBAC: User "system:serviceaccount:shop:sync" can list resource "pods"',
    'Watch close - *v1.Pod total 0 items received',
  ],
  'log-unauthorized': ['"GET /admin HTTP/1.1" 401 Unauthorized'],
  'log-token-not-mounted': ['using the token in /var/run/secrets/kubernetes.io/serviceaccount/token'],
  'log-login-refused': ['LOG: connection authenticated: identity="shop" method=password authentication'],
  'log-api-missing': ['watching kind "Issuer" in version "example.com/v1"'],
  'log-api-unavailable': ['Adding GroupVersion metrics.k8s.io v1beta1 to the complete list of server APIs'],
  'log-webhook-unreachable': [
    'Registering webhook "check.example.com" at /v; calling webhook servers with a 10s limit',
  ],
  'log-webhook-denied': ['admission webhook "policy.example.com" allowed the request'],
  'log-port-forward-lost': ['Forwarding from 127.0.0.1:8080 -> 80\nHandling connection for 8080'],
  'log-port-forward-failed': ['port forwarding from 127.0.0.1:4001 -> 44134 is ready'],
  'log-stream-refused': ['upgrading connection to SPDY/3.1'],
  'log-tiller-missing': [
    'Tiller (the Helm server-side component) has been installed, and a ready tiller pod was found',
  ],
  'log-tiller-version': ['compatible versions: client[v2.14.3] server[v2.14.3]'],
  'log-helm-operation-pending': ['no other operation (install/upgrade/rollback) is running'],
  'log-helm-name-taken': ['Release "shop" has been upgraded. Happy Helming!\nSTATUS: deployed'],
  'log-helm-object-exists': ['ConfigMap "prices" in namespace "shop" exists, and belongs to the current release'],
  'log-field-immutable': ['ConfigMap "prices" is marked immutable'],
  'log-cloud-refused': [
    'assumed role arn:aws:sts::000000000000:assumed-role/dns-writer/17, authorized to perform route53:ListHostedZones',
  ],
  'log-helm-refused': ['chart requires kubeVersion: >=1.29, and the cluster has v1.30.1'],
  'log-helm-waiting': [
    'wait.go:48: [debug] beginning wait for 3 resources with timeout of 5m0s\nready.go:1: [debug] Deployment is not ready: shop/web. 0 out of 1 expected pods are ready\nNAME: shop\nSTATUS: deployed',
  ],
  'log-helm-failed': ['pre-upgrade hooks succeeded\nSTATUS: deployed'],
  'log-helm-unfinished': ['Release "shop" does not exist. Installing it now.\nNAME: shop\nSTATUS: deployed'],
  'log-waiting-for-load-balancer': ['LoadBalancer Service edge/proxy has address 192.0.2.4'],
  'log-load-balancer-refused': [
    'Ensuring load balancer for service edge/proxy\nEnsured load balancer for service edge/proxy',
  ],
  'log-ingress-not-propagated': [
    'Annotation "example.com/ip" exists on ingress "shop/store" in federation. Queueing create operation',
  ],
  'log-member-cluster-unreachable': ['Finished cluster health check for cluster west: ok'],
  'log-ingress-class-ignored': ['"Found valid IngressClass" ingress="shop/store" ingressclass="nginx"'],
  'log-ingress-backend-missing': ['Obtaining Endpoints for Service "shop/web" from the local store'],
  'log-service-without-endpoints': ['Service "shop/web" has 2 active Endpoints.'],
  'log-ingress-certificate-unusable': ['"Adding secret to local store" name="shop/tls" as SSL certificate'],
  'log-ingress-reload-failed': [
    recovered(
      'E0304 10:00:00.000000 7 controller.go:1] Unexpected failure reloading the backend:',
      'I0304 10:00:05.000000 7 controller.go:1] "Backend successfully reloaded"',
    ),
  ],
  'log-upstream-too-slow': [
    '[warn] an upstream response is buffered to a temporary file while reading upstream, client: 192.0.2.1',
  ],
  'log-pod-unschedulable': [
    '"Successfully bound pod to node" pod="shop/web-0" node="a" evaluatedNodes=3; 3/3 nodes are available',
  ],
  'log-volume-not-provisioned': [
    'Normal ProvisioningSucceeded Successfully provisioned a volume of storageclass "fast"',
  ],
  'log-volume-not-mounted': [
    'MountVolume.SetUp failed for volume "conf" : failed to sync configmap cache: timed out waiting for the condition',
  ],
  'log-image-not-pulled': [
    recovered(
      'Failed to pull image "example.com/web:9": not found',
      'Successfully pulled image "example.com/web:9" in 2s',
    ),
  ],
  'log-pod-network-failed': ['cni plugin initialized, and the Network plugin is ready'],
  'log-subnet-exhausted': ['AssignPrivateIpAddresses: assigned 1 prefix, and 14 free cidr blocks are left'],
  'log-pod-refused': [
    'Warning: would violate PodSecurity "restricted:latest"',
    'pods "web-1" fits the quota compute, requested: cpu=1',
  ],
  'log-variable-not-set': [
    'LOG_LEVEL is not set, using info',
    'WARN: SENTRY_DSN not set',
    'ReferenceError: API_URL is not defined',
  ],
  'log-wrong-architecture': ['exec /app: the format of errors is JSON'],
  'log-port-unavailable': ['listen tcp :8080: bound, address in use by this server'],
  'log-file-not-writable': ['the root is a Read-only file system, so /tmp is used for the cache'],
  'log-disk-full': [
    '20Gi of space left on device /data',
    'flood stage disk watermark [95%] no longer exceeded on [es-0]',
  ],
  'log-out-of-memory': ['Picked up JAVA_TOOL_OPTIONS: -XX:+ExitOnOutOfMemoryError -XX:+HeapDumpOnOutOfMemoryError'],
  'log-crash': ['recovery from a panic is on; 1 goroutine is running'],
  'log-task-unfinished': [
    'TASK [db : Restore backup] ****\nok: [a]\nPLAY RECAP ****\na : ok=1 changed=0 unreachable=0 failed=0',
  ],
  'log-task-failed': ['TASK [Copy files] ****\nfatal: [a]: FAILED! => {"msg": "bad mode"}\n...ignoring'],
  'log-affinity-unmet': ['PodAntiAffinityViolated{.pod_id = "web"} +1\nPodAntiAffinityViolated{.pod_id = "web"} -1'],
  'log-affinity-flagged-without-terms': ['PodAffinityTermSatisfied{.pod_id = "web", .terms = []} +1'],
  'log-request-unfinished': [
    '10:00:00 request started request_id=a1\n10:00:01 request completed request_id=a1\n10:05:00 tick',
    'job nightly started\njob nightly finished\nstarting job cleanup\nfinished job cleanup',
    'Starting job controller\nStarting task manager',
  ],
  'log-endless-wait': [
    'waiting for messages\nwaiting for messages\nwaiting for messages\nwaiting for messages',
    'Waiting for caches to sync for a\nWaiting for caches to sync for a\nWaiting for caches to sync for a',
  ],
};
