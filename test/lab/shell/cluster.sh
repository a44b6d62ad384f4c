# Starting and stopping a cluster, seen from outside it.

credentials() {
  local pki=$DIR/pki key=(-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 30)
  openssl req -x509 "${key[@]}" -subj /CN=lab-ca -keyout "$pki/ca.key" -out "$pki/ca.crt"
  local signed=(openssl req -x509 "${key[@]}" -CA "$pki/ca.crt" -CAkey "$pki/ca.key" -addext basicConstraints=CA:FALSE)
  "${signed[@]}" -subj /CN=apiserver -keyout "$pki/api.key" -out "$pki/api.crt" \
    -addext subjectAltName=IP:127.0.0.1,IP:10.0.0.1,IP:10.96.0.1,DNS:localhost,DNS:kubernetes.default.svc
  # "lab" is the cluster's own components and the test harness, which the audit log leaves out.
  for user in admin lab; do
    "${signed[@]}" -subj "/O=system:masters/CN=$user" -keyout "$pki/$user.key" -out "$pki/$user.crt"
  done
  # For aggregated APIs, such as metrics-server's.
  openssl req -x509 "${key[@]}" -subj /CN=front-proxy-ca -keyout "$pki/proxy-ca.key" -out "$pki/proxy-ca.crt"
  openssl req -x509 "${key[@]}" -CA "$pki/proxy-ca.crt" -CAkey "$pki/proxy-ca.key" -addext basicConstraints=CA:FALSE \
    -subj /CN=front-proxy -keyout "$pki/proxy.key" -out "$pki/proxy.crt"
  openssl genrsa -out "$pki/sa.key" 2048
}

# kubeconfig SERVER USER
kubeconfig() {
  local name=${LAB_CONTEXT:-$NAME} pki=$DIR/pki
  cat <<YAML
apiVersion: v1
kind: Config
current-context: $name
clusters: [{name: $name, cluster: {server: "$1", certificate-authority-data: $(base64 -w0 "$pki/ca.crt")}}]
users: [{name: $name, user: {client-certificate-data: $(base64 -w0 "$pki/$2.crt"), client-key-data: $(base64 -w0 "$pki/$2.key")}}]
contexts: [{name: $name, context: {cluster: $name, user: $name}}]
YAML
}

# The cluster has a network of its own with no way out; a Unix socket carries the API to loopback.
relay() {
  local port
  port=$(grep -oP '127\.0\.0\.1:\K\d+' "$DIR/kubeconfig")
  exec socat "TCP-LISTEN:$port,bind=127.0.0.1,fork,reuseaddr,nodelay,backlog=256" "UNIX:$DIR/api.sock"
}

up() {
  local port=$1 nodes=${2:-2}
  export LAB_VERSION=${LAB_VERSION:-$VERSION}
  [[ $LAB_VERSION == "$VERSION" || $nodes == 0 ]] || fail "runs nodes only on $VERSION. Ask for 0 nodes."
  install >&2
  install_server "$LAB_VERSION" >&2
  down
  mkdir -p "$DIR"/{pki,log}
  credentials 2>"$DIR/log/openssl.log"
  kubeconfig "https://127.0.0.1:$port" admin >"$DIR/kubeconfig"
  kubeconfig https://10.0.0.1:6443 lab >"$DIR/kubeconfig.inside"
  daemon lab setsid unshare --net --mount --pid --fork --mount-proc --kill-child "$SELF" _control "$NAME" "$nodes"
  echo $! >"$DIR/lab.pid"
  retry 30 test -S "$DIR/api.sock"
  daemon relay setsid "$SELF" relay "$NAME"
  echo $! >"$DIR/relay.pid"

  export KUBECONFIG=$DIR/kubeconfig
  retry 120 test -e "$DIR/started"
  retry 60 kubectl get serviceaccount default
  if ((nodes > 0)); then
    for n in $(seq "$nodes"); do retry 120 kubectl wait --for=condition=Ready "node/node$n" --timeout=10s; done
    kubectl apply -f "$HERE/coredns.yaml" >/dev/null
    kubectl -n kube-system rollout status deployment/coredns --timeout=120s >/dev/null
  fi
  echo "$DIR/kubeconfig"
}

api_is_ready() {
  curl -sf --noproxy '*' --max-time 5 --unix-socket "$DIR/api.sock" --cacert "$DIR/pki/ca.crt" https://localhost/readyz
}

api_is_down() { ! api_is_ready; }

api() {
  [[ -p $DIR/orders ]] || fail "cannot stop or start the API server of $NAME"
  echo "$1" >"$DIR/orders"
  if [[ $1 == start ]]; then retry 90 api_is_ready; else retry 30 api_is_down; fi
}

# A daemon's process id holds in the cluster's own PID namespace, so the signal can reach nothing outside it.
signal() {
  local lab
  lab=$(cat "$DIR/lab.pid")
  [[ $1 =~ ^(etcd|scheduler|controller-manager|node[0-9]+-[a-z-]+)$ && -f $DIR/log/$1.id ]] || fail "$NAME has no daemon $1"
  nsenter "--pid=/proc/$lab/ns/pid_for_children" kill -s "$2" "$(cat "$DIR/log/$1.id")"
}

down() {
  [[ -d $DIR ]] || return 0
  local file pid group
  for file in "$DIR"/*.pid; do
    pid=$(cat "$file" 2>/dev/null) || continue
    # A process id left by an earlier run may belong to something else by now.
    if grep -qaE "$DIR/api.sock|_control.$NAME" "/proc/$pid/cmdline" 2>/dev/null; then kill -KILL "$pid"; fi
  done
  while read -r group; do
    [[ ! -d $group ]] || retry 30 find "$group" -depth -type d -delete
  done < <(cat "$DIR/cgroups" 2>/dev/null)
  retry 30 rm -rf "$DIR"
}
