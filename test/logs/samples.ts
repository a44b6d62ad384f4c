/** A line of Istio's access log. */
export const envoyLine = (
  said,
  cluster = 'outbound|80||web.shop.svc.cluster.local',
  { path = '/cart', host = 'web', at = '2030-01-01T11:00:00.000Z' } = {},
) =>
  `[${at}] "GET ${path} HTTP/1.1" ${said} 0 19 3 - "-" "curl/8.5.0" "5e0c1f9a-1" "${host}" "-" ${cluster} - 10.96.0.9:80 10.244.1.4:40136 - default`;
export const envoyJson = (fields) =>
  JSON.stringify({ start_time: '2030-01-01T11:00:00.000Z', method: 'GET', path: '/', authority: 'web', ...fields });
export const LINKERD = '[  812.301s]  INFO ThreadId(01)';

/** For each finding id: a log, and what its summary must say. */
export const samples: Record<string, [log: string, says: string][]> = {
  'log-mesh-denied': [
    [
      envoyLine('403 - rbac_access_denied_matched_policy[none] - "-"', 'inbound|8080||'),
      'no AuthorizationPolicy allows',
    ],
    [
      envoyJson({
        response_code: 403,
        response_flags: '-',
        response_code_details: 'rbac_access_denied_matched_policy[ns[shop]-policy[lock]-rule[0]]',
      }),
      'AuthorizationPolicy shop/lock',
    ],
    [
      '[2030-01-01T11:00:00.000Z] "- - -" 0 - - rbac_access_denied_matched_policy[none] "-" 0 0 1 - "-" "-" "-" "-" "10.244.1.4:5432" inbound|5432|| - 10.244.1.4:5432 10.244.1.5:4000 - -',
      'no AuthorizationPolicy allows',
    ],
  ],
  'log-mesh-authorizer-failing': [
    [envoyLine('403 UAEX ext_authz_error - "-"'), 'external authorizer'],
    [envoyLine('401 - jwt_authn_access_denied{Jwks_remote_fetch_is_failed} - "-"'), 'keys'],
  ],
  'log-mesh-fault-injected': [
    [envoyLine('503 DI,FI fault_filter_abort - "-"'), 'aborts'],
    [envoyLine('200 DI via_upstream - "-"'), 'delays'],
  ],
  'log-mesh-host-blocked': [
    [
      envoyLine('502 - direct_response - "-"', '-', { host: 'pay.example.com' }).replace(/default$/, 'block_all'),
      'pay.example.com',
    ],
    [envoyLine('0 UH - - "-"', 'BlackHoleCluster'), 'REGISTRY_ONLY'],
  ],
  'log-mesh-no-listener': [
    [
      '[2030-01-01T11:00:00.000Z] "- - -" 0 NR filter_chain_not_found - "-" 0 0 0 - "-" "-" "-" "-" "-" - - 10.244.1.4:8080 10.244.1.5:4000 - -',
      'STRICT',
    ],
  ],
  'log-mesh-no-cluster': [[envoyLine('503 NC cluster_not_found - "-"', '-'), 'route for web']],
  'log-mesh-no-route': [
    [envoyLine('404 NR route_not_found - "-"', '-'), 'no route'],
    [
      '[2030-01-01T11:00:00.000Z] "GET /a HTTP/1.1" 404 NR 0 0 0 - "-" "curl" "1" "shop.example.com" "-"',
      'shop.example.com',
    ],
  ],
  'log-mesh-no-healthy-upstream': [
    [
      envoyLine('503 UH no_healthy_upstream - "-"', 'outbound|80|v2|web.shop.svc.cluster.local'),
      'subset v2 of web.shop',
    ],
    [envoyJson({ response_code: 503, response_flags: 'UH', upstream_cluster: null }), 'for web'],
  ],
  'log-mesh-overflow': [
    [envoyLine('503 UO upstream_reset_before_response_started{overflow} - "-"'), 'circuit breaker'],
  ],
  'log-mesh-tls-failing': [
    [
      envoyLine(
        '503 UF,URX upstream_reset_before_response_started{connection_failure,TLS_error:_268435703:SSL_routines:OPENSSL_internal:WRONG_VERSION_NUMBER} - "TLS error: 268435703:SSL routines:OPENSSL_internal:WRONG_VERSION_NUMBER"',
      ),
      'plain text',
    ],
  ],
  'log-mesh-connect-failing': [
    [
      envoyLine(
        '503 UF upstream_reset_before_response_started{remote_connection_failure,delayed_connect_error:_111} - "delayed_connect_error:_111"',
        'inbound|8080||',
      ),
      'own application on port 8080',
    ],
    [envoyJson({ response_code: '503', response_flags: 'URX,UF' }), "can't connect to web"],
  ],
  'log-mesh-timeout': [[envoyLine('504 UT response_timeout - "-"'), 'timeout']],
  'log-mesh-reset': [
    [envoyLine('503 UC upstream_reset_before_response_started{connection_termination} - "-"'), 'closed or reset'],
    [envoyLine('502 UPE upstream_reset_before_response_started{protocol_error} - "-"'), 'protocol'],
  ],
  'log-mesh-retries-spent': [[envoyLine('503 URX via_upstream - "-"'), 'retries']],
  'log-mesh-rate-limited': [[envoyLine('429 RL local_rate_limited - "-"'), 'rate limit']],
  'log-linkerd-fail-fast': [
    [
      `${LINKERD} outbound:proxy{addr=10.96.0.9:80}:rescue{client.addr=10.244.1.4:4000}: linkerd_app_core::errors::respond: HTTP/1.1 request failed error=logical service 10.96.0.9:80: route default.http: backend Service.shop.web:80: service in fail-fast`,
      'Service shop/web',
    ],
  ],
  'log-linkerd-unauthorized': [
    [
      `${LINKERD} inbound:server{port=8080}: linkerd_app_inbound::policy::http: Request denied server.group=policy.linkerd.io server.kind=server server.name=web-http route.kind=default client.tls=None(NoClientHello) client.ip=10.244.1.5`,
      'outside the mesh',
    ],
  ],
  'log-linkerd-protocol-undetected': [
    [
      `${LINKERD} linkerd_detect: Continuing after timeout: linkerd_proxy_http::version::Version protocol detection timed out after 10s`,
      'protocol detection',
    ],
  ],
  'log-ztunnel-denied': [
    [
      '2030-01-01T11:00:00.000Z error access connection complete src.addr=10.244.1.5:4000 dst.service="web.shop.svc.cluster.local" direction="inbound" error="connection closed due to policy rejection: allow policies exist, but none allowed"',
      'no AuthorizationPolicy allows',
    ],
  ],
  'log-connection-refused': [
    ['ping: dial tcp 192.0.2.7:5432: connect: connection refused', '192.0.2.7:5432'],
    ['Error: connect ECONNREFUSED ::1:6379', '[::1]:6379'],
    ['connection to server at "db" (192.0.2.7), port 5432 failed: Connection refused', 'db:5432'],
    ['org.postgresql.util.PSQLException: Connection to db:5432 refused. Check that the hostname is right', 'db:5432'],
    ["HTTPConnectionPool(host='api', port=81): Max retries exceeded ([Errno 111] Connection refused)", 'api:81'],
    ['redis.exceptions.ConnectionError: Error 111 connecting to cache:6379. Connection refused.', 'cache:6379'],
    ['curl: (7) Failed to connect to api port 80: Connection refused', 'api:80'],
    ["wget: can't connect to remote host (192.0.2.7): Connection refused", '192.0.2.7'],
    ["nc: can't connect to remote host (192.0.2.7): Connection refused", '192.0.2.7'],
    ['AnnotatedConnectException: Connection refused: mq/192.0.2.7:5672', 'mq:5672'],
    [
      '[error] connect() failed (111: Connection refused) while connecting to upstream, client: 192.0.2.1, server: shop.example.com, upstream: "http://192.0.2.7:8000/"',
      '192.0.2.7:8000',
    ],
    [
      'The connection to the server localhost:8080 was refused - did you specify the right host or port?',
      'localhost:8080',
    ],
  ],
  'log-connection-timed-out': [
    ['{"level":"error","err":"Get \\"https://api:8443/\\": dial tcp 192.0.2.7:8443: i/o timeout"}', '192.0.2.7:8443'],
    ['Error: connect ETIMEDOUT 192.0.2.7:443', '192.0.2.7:443'],
    [
      'Get "https://api.example.com/v1": net/http: request canceled while waiting for connection',
      'api.example.com:443',
    ],
  ],
  'log-server-not-serving': [
    ['FATAL: the database system is starting up', 'starting up'],
    ['redis.exceptions.BusyLoadingError: LOADING Redis is loading the dataset in memory', 'loading'],
  ],
  'log-server-at-limit': [
    ['pq: sorry, too many clients already', 'connections'],
    ["ReplyError: OOM command not allowed when used memory > 'maxmemory'.", 'memory'],
  ],
  'log-server-read-only': [
    [
      "pymysql.err.OperationalError: (1290, 'The MySQL server is running with the --read-only option so it cannot execute this statement')",
      'read-only',
    ],
    ['ERROR: cannot execute INSERT in a read-only transaction', 'read-only'],
  ],
  'log-schema-mismatch': [
    [`pymysql.err.OperationalError: (1054, "Unknown column 'total' in 'field list'")`, 'no column total'],
    ['error: relation "orders" does not exist', 'no table orders'],
  ],
  'log-lock-held': [['ERROR 1205 (HY000): Lock wait timeout exceeded; try restarting transaction', 'lock']],
  'log-pool-exhausted': [
    [
      'java.sql.SQLTransientConnectionException: HikariPool-1 - Connection is not available, request timed out after 1000ms (total=5, active=5, idle=0, waiting=3)',
      'pool of 5',
    ],
  ],
  'log-server-alarm': [['[warning] <0.4.0> memory resource limit alarm set on node rabbit@localhost.', 'memory alarm']],
  'log-requests-failing': [
    [
      '[10:00:00 ERR] HTTP POST /pay responded 500 in 12 ms\nSystem.InvalidOperationException: No rate.\n   at Shop.Pay()\n'
        .repeat(8)
        .trim(),
      'InvalidOperationException: No rate',
    ],
    [`${'"GET /cart HTTP/1.1" 200 5\n"POST /pay HTTP/1.1" 502 0\n'.repeat(20)}`.trim(), 'all requests to POST /pay'],
  ],
  'log-error-repeats': [
    [`${'INFO shipped\n'.repeat(400)}${'ERROR the ledger is out of balance\n'.repeat(40)}`.trim(), 'out of balance'],
  ],
  'log-database-missing': [['FATAL:  database "orders_prod" does not exist', 'orders_prod']],
  'log-tls-required': [
    ['pq: no pg_hba.conf entry for host "192.0.2.5", user "app", database "app", no encryption', 'a server wants TLS'],
  ],
  'log-host-unreachable': [['dial tcp 192.0.2.1:443: connect: no route to host', '192.0.2.1:443']],
  'log-leader-election-lost': [['F0304 10:00:00.000000 1 main.go:9] leaderelection lost', 'lease']],
  'log-etcd-full': [['Error from server: etcdserver: mvcc: database space exceeded', 'quota']],
  'log-client-throttled': [['Waited for 2s due to client-side throttling, not priority and fairness', 'slows']],
  'log-dns-not-answering': [
    ['dial tcp: lookup db on 192.0.2.10:53: read udp 192.0.2.5:4->192.0.2.10:53: i/o timeout', 'for db'],
    ['dial tcp: lookup db on 192.0.2.10:53: read udp 192.0.2.5:4->192.0.2.10:53: read: connection refused', 'for db'],
    ['Error: getaddrinfo EAI_AGAIN api.example.com', 'api.example.com'],
    ['socket.gaierror: [Errno -3] Temporary failure in name resolution', 'DNS'],
  ],
  'log-name-not-resolved': [
    ['dial tcp: lookup db.shop.svc on 192.0.2.10:53: no such host', 'db.shop.svc does'],
    ['Error: getaddrinfo ENOTFOUND cache', 'cache'],
    ['Caused by: java.net.UnknownHostException: mq', 'mq'],
    ['nginx: [emerg] host not found in upstream "api:80" in /etc/nginx/nginx.conf:9', 'api does'],
    ['could not translate host name "db" to address: Name or service not known', 'db'],
    ["wget: bad address 'api:8080'", 'api does'],
    ['Error -2 connecting to cache:6379. Name or service not known.', 'cache'],
  ],
  'log-dns-loop': [['[FATAL] plugin/loop: Loop (127.0.0.1:5 -> :53) detected for zone "."', 'itself']],
  'log-dns-upstream-unreachable': [
    ['[ERROR] plugin/errors: 2 example.com. A: read udp 192.0.2.5:4->198.51.100.2:53: i/o timeout', '198.51.100.2:53'],
  ],
  'log-dns-record-refused': [
    [
      "googleapi: Error 400: Invalid value for 'entity.change.additions[1].name': 'a.example.com', invalid",
      'trailing dot',
    ],
    [
      "googleapi: Error 400: Invalid value for 'entity.change.additions[1].name': 'a.example.com.', invalid",
      'outside its zone',
    ],
    [
      'InvalidChangeBatch: RRSet with DNS name a.example.org. is not permitted in zone example.com.',
      'zone example.com',
    ],
  ],
  'log-certificate-expired': [
    [
      'Get "https://api:8443": x509: certificate has expired or is not yet valid: current time 2025-03-04T10:00:00Z is after 2025-01-01T00:00:00Z',
      'api:8443 has expired',
    ],
    [
      'x509: certificate has expired or is not yet valid: current time 2025-03-04T10:00:00Z is before 2026-01-01T00:00:00Z',
      'not yet valid',
    ],
  ],
  'log-certificate-wrong-name': [
    ['x509: certificate is valid for a.example.com, b.example.com, not c.example.com', 'c.example.com'],
    ["x509: cannot validate certificate for 192.0.2.4 because it doesn't contain any IP SANs", '192.0.2.4'],
  ],
  'log-certificate-untrusted': [
    ['Get "https://vault.example.com/v1": x509: certificate signed by unknown authority', 'vault.example.com:443'],
  ],
  'log-tls-to-plain-port': [['Get "https://api:80/": http: server gave HTTP response to HTTPS client', 'api:80']],
  'log-certificate-rejected': [
    ['http: TLS handshake error from 192.0.2.1:4: remote error: tls: bad certificate', 'rejects'],
  ],
  'log-forbidden': [
    [
      'pods is forbidden: User "system:serviceaccount:shop:sync" cannot list resource "pods" in API group "" at the cluster scope',
      'shop/sync may not list pods cluster-wide',
    ],
    [
      'User "system:serviceaccount:ops:default" cannot list configmaps in the namespace "ops"',
      'list configmaps in ops',
    ],
    [
      'err="User \\"ci\\" cannot create resource \\"jobs\\" in API group \\"batch\\" in the namespace \\"shop\\""',
      'User ci may not create jobs.batch in shop',
    ],
  ],
  'log-unauthorized': [['error: You must be logged in to the server (Unauthorized)', 'credentials']],
  'log-token-not-mounted': [
    ['open /var/run/secrets/kubernetes.io/serviceaccount/token: no such file or directory', 'token'],
  ],
  'log-login-refused': [['FATAL: password authentication failed for user "shop"', 'user shop']],
  'log-api-missing': [['no matches for kind "Issuer" in version "example.com/v1"', 'Issuer in example.com/v1']],
  'log-api-unavailable': [
    [
      'unable to retrieve the complete list of server APIs: metrics.k8s.io/v1beta1: the server is currently unable to handle the request',
      'metrics.k8s.io/v1beta1',
    ],
  ],
  'log-webhook-unreachable': [
    [
      'failed calling webhook "check.example.com": Post "https://hook.ops.svc:443/v": dial tcp 192.0.2.9:443: connect: connection refused',
      'check.example.com, because the connection is refused',
    ],
    [
      'Error: UPGRADE FAILED: failed calling webhook "check.example.com": x509: certificate signed by unknown authority',
      'caBundle does not vouch',
    ],
  ],
  'log-webhook-denied': [
    ['admission webhook "policy.example.com" denied the request: no owner label', 'policy.example.com'],
  ],
  'log-port-forward-lost': [['error: lost connection to pod', 'A port-forward was lost']],
  'log-port-forward-failed': [
    ['an error occurred forwarding 4001 -> 44134: unable to do port forwarding: socat not found', 'socat'],
    [
      'an error occurred forwarding 8080 -> 81: dial tcp4 127.0.0.1:81: connect: connection refused\nerror: lost connection to pod',
      'port 81',
    ],
  ],
  'log-stream-refused': [
    [
      'Error: forwarding ports: error upgrading connection: error dialing backend: dial tcp 192.0.2.4:10250: i/o timeout',
      'stream',
    ],
  ],
  'log-tiller-missing': [['Error: could not find a ready tiller pod', 'not ready']],
  'log-tiller-version': [
    ['Error: incompatible versions client[v2.14.3] server[v2.9.1]', 'v2.14.3 does not work with tiller v2.9.1'],
  ],
  'log-helm-operation-pending': [
    ['Error: UPGRADE FAILED: another operation (install/upgrade/rollback) is in progress', 'pending'],
  ],
  'log-helm-name-taken': [['Error: UPGRADE FAILED: "shop" has no deployed releases', 'shop']],
  'log-helm-object-exists': [
    [
      'ConfigMap "prices" in namespace "shop" exists and cannot be imported into the current release',
      'ConfigMap prices',
    ],
  ],
  'log-field-immutable': [
    [
      'Deployment.apps "web" is invalid: spec.selector: Invalid value: {}: field is immutable',
      'spec.selector of Deployment web',
    ],
  ],
  'log-cloud-refused': [
    [
      'sync failed: AccessDenied: User: arn:aws:sts::000000000000:assumed-role/dns-writer/17 is not authorized to perform: route53:ListHostedZones',
      'IAM role dns-writer to call route53:ListHostedZones',
    ],
    [
      'WebIdentityErr: failed to retrieve credentials: AccessDenied: Not authorized to perform sts:AssumeRoleWithWebIdentity',
      'assume the IAM role',
    ],
    [
      'googleapi: Error 403: backup@example.iam.gserviceaccount.com does not have storage.objects.list access to the bucket., forbidden',
      'backup@example.iam.gserviceaccount.com the permission storage.objects.list',
    ],
    ['googleapi: Error 403: Request had insufficient authentication scopes.', 'access scopes'],
    [
      "AuthorizationFailed: The client 'a1' with object id 'b2' does not have authorization to perform action 'Microsoft.Compute/disks/write' over scope '/subscriptions/0'",
      'identity b2 to do Microsoft.Compute/disks/write',
    ],
  ],
  'log-helm-refused': [
    ['Error: no available release name found', 'tiller cannot read'],
    [
      'Error: template: shop/templates/web.yaml:9:3: executing "x" at <.Values.cache.size>: nil pointer evaluating interface {}.size',
      '.Values.cache.size',
    ],
    ['Error: execution error at (shop/templates/db.yaml:4:9): set db.host', 'set db.host'],
    ['Error: YAML parse error on shop/templates/web.yaml: error converting YAML to JSON', 'web.yaml does not render'],
    ['Error: chart requires kubeVersion: >=1.29 which is incompatible with Kubernetes v1.27.1', '>=1.29'],
    ['Error: create: failed to create: Secret "sh.helm.release.v1.shop.v1" is invalid: data: Too long', '1 MiB'],
    [
      'Error: Kubernetes cluster unreachable: Get "http://localhost:8080/version": dial tcp 127.0.0.1:8080: connect: connection refused',
      'no kubeconfig',
    ],
  ],
  'log-helm-waiting': [
    [
      'wait.go:48: [debug] beginning wait for 3 resources with timeout of 5m0s\nready.go:1: [debug] Deployment is not ready: shop/api. 0 out of 1 expected pods are ready\nready.go:1: [debug] Deployment is not ready: shop/web. 0 out of 1 expected pods are ready\nError: INSTALLATION FAILED: context deadline exceeded',
      'Deployment shop/web',
    ],
    [
      'Error: resource not ready, name: data, kind: PersistentVolumeClaim, status: InProgress',
      'PersistentVolumeClaim data',
    ],
  ],
  'log-helm-failed': [
    ['Error: UPGRADE FAILED: pre-upgrade hooks failed: job failed: BackoffLimitExceeded', 'pre-upgrade hook'],
    ['Release "shop" does not exist. Installing it now.\nError: timed out waiting for the condition', 'gave up'],
  ],
  'log-helm-unfinished': [['Release "shop" does not exist. Installing it now.', 'release shop']],
  'log-waiting-for-load-balancer': [
    ['error: waiting for addresses to be provisioned for publish service edge/proxy', 'Service edge/proxy'],
    ['ready.go:1: [debug] Service does not have load balancer ingress IP address: edge/proxy', 'Service edge/proxy'],
    ['{"msg":"Waiting for the load balancer to get an IP","namespace":"edge","service":"proxy"}', 'Service edge/proxy'],
    ['Waiting for external IP of service edge/proxy...', 'Service edge/proxy'],
  ],
  'log-load-balancer-refused': [
    ['error processing service edge/proxy (will retry): failed to ensure load balancer: quota', 'edge/proxy'],
  ],
  'log-ingress-not-propagated': [
    [
      'No annotation "example.com/ip" exists on ingress "shop/store" in federation and waiting for ingress in cluster east. Not queueing create operation for ingress until annotation exists',
      'only in east',
    ],
  ],
  'log-member-cluster-unreachable': [
    ['Failed to do cluster health check for cluster west, err is : dial tcp 192.0.2.2:6443: i/o timeout', 'west'],
  ],
  'log-ingress-class-ignored': [
    ['"Ignoring ingress because of error while validating ingress class" ingress="shop/store"', 'shop/store'],
  ],
  'log-ingress-backend-missing': [
    ['Error obtaining Endpoints for Service "shop/wbe": no object matching key "shop/wbe" in local store', 'shop/wbe'],
    [
      'ERR Cannot create service error="service port not found" ingress=store namespace=shop serviceName=web',
      'port that Service shop/web',
    ],
  ],
  'log-service-without-endpoints': [['Service "shop/web" does not have any active Endpoint.', 'shop/web']],
  'log-ingress-certificate-unusable': [
    ['Error getting SSL certificate "shop/tls": local SSL certificate shop/tls was not found', 'shop/tls'],
  ],
  'log-ingress-reload-failed': [
    ['E0304 10:00:00.000000 7 controller.go:1] Unexpected failure reloading the backend:', 'configuration'],
  ],
  'log-upstream-too-slow': [
    [
      'upstream timed out (110: Connection timed out) while reading response header from upstream, client: 192.0.2.1, server: shop.example.com',
      'shop.example.com',
    ],
  ],
  'log-pod-unschedulable': [
    [
      '"Unable to schedule pod; no fit; waiting" pod="shop/web-0" err="0/3 nodes are available: 3 node(s) didn\'t match pod affinity rules."',
      'shop/web-0 fits on no node: its pod affinity',
    ],
  ],
  'log-volume-not-provisioned': [['Warning ProvisioningFailed storageclass.storage.k8s.io "fast" not found', 'fast']],
  'log-volume-not-mounted': [
    [
      'Warning FailedMount pod/web-0 MountVolume.SetUp failed for volume "conf" : configmap "web" not found',
      'web-0 cannot mount volume conf',
    ],
  ],
  'log-image-not-pulled': [['Failed to pull image "example.com/web:9": not found', 'example.com/web:9']],
  'log-pod-network-failed': [
    ['NetworkPluginNotReady message:Network plugin returns error: cni plugin not initialized', 'network plugin'],
  ],
  'log-subnet-exhausted': [
    ['error: AssignPrivateIpAddresses: api error InsufficientCidrBlocks: There are not enough free cidr blocks', '/28'],
    ['error: CreateNetworkInterface: api error InsufficientFreeAddressesInSubnet', 'no free address'],
  ],
  'log-pod-refused': [['pods "web-1" is forbidden: exceeded quota: compute, requested: cpu=1', 'compute']],
  'log-variable-not-set': [
    ['FATAL: DATABASE_URL is not set', 'DATABASE_URL'],
    ['/start.sh: line 3: DB_PASSWORD: parameter not set', 'DB_PASSWORD'],
    ['/start.sh: line 3: REGION: unbound variable', 'REGION'],
    ['Error: Missing required environment variable: API_URL', 'API_URL'],
    ['panic: environment variable "QUEUE" must be set', 'QUEUE'],
    ["KeyError: 'SMTP_HOST'", 'SMTP_HOST'],
    ["Could not resolve placeholder 'JDBC_URL' in value", 'JDBC_URL'],
  ],
  'log-wrong-architecture': [['exec /app: exec format error', 'processor']],
  'log-port-unavailable': [
    ['listen tcp :8080: bind: address already in use', 'port 8080'],
    ['nginx: [emerg] bind() to 0.0.0.0:80 failed (13: Permission denied)', 'may not listen on port 80'],
  ],
  'log-file-not-writable': [
    ['nginx: [emerg] mkdir() "/var/cache/nginx" failed (30: Read-only file system)', '/var/cache/nginx'],
    ['open /data/lock: permission denied', '/data/lock'],
  ],
  'log-disk-full': [
    ['write /data/wal: no space left on device', 'full'],
    ['[WARN ] flood stage disk watermark [95%] exceeded on [es-0], free: 1gb', 'full'],
  ],
  'log-out-of-memory': [['Exception in thread "main" java.lang.OutOfMemoryError: Java heap space', 'memory']],
  'log-crash': [
    [
      'ERROR 1 --- [main] Application run failed\n\nBeanCreationException: no bean\n\tat a.B.c(B.java:1)\nCaused by: shop.MigrationException: checksum mismatch',
      'checksum mismatch',
    ],
    [
      "Exiting\n/app/price.rb:9:in `pool': no pool (Store::NotConnected)\n\tfrom bin/rails:4:in `<main>'",
      'no pool (Store::NotConnected)',
    ],
    ['panic: assignment to entry in nil map\n\ngoroutine 1 [running]:\nmain.main()\n\t/src/main.go:9 +0x1d', 'crashed'],
  ],
  'log-task-unfinished': [
    ['TASK [Copy files] ****\nok: [a]\nTASK [db : Restore backup] ****', '"Restore backup", has no result'],
  ],
  'log-task-failed': [
    ['TASK [Copy files] ****\nfatal: [a]: FAILED! => {"msg": "bad mode"}', '"Copy files" failed on 1 host'],
  ],
  'log-affinity-unmet': [['PodAntiAffinityViolated{.pod_id = "web"} +1', 'unmet pod anti-affinity']],
  'log-affinity-flagged-without-terms': [
    [
      'PodAffinityViolated{.pod_id = "web"} +1\nPodAffinityTermSatisfied{.pod_id = "web", .terms = []} +1',
      'no pod affinity terms',
    ],
  ],
  'log-request-unfinished': [
    [
      '10:00:00 request started request_id=a1\n10:00:01 request started request_id=a2\n10:00:01 request completed request_id=a2\n10:05:00 tick',
      'request a1',
    ],
  ],
  'log-endless-wait': [
    ['Postgres is unavailable - sleeping\n'.repeat(3), 'waiting for Postgres'],
    ['waiting for mydb\nwaiting for mydb\nwaiting for mydb', 'waiting for mydb'],
  ],
};
