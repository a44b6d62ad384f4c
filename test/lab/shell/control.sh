# The control plane, and the network that joins the nodes.

has_ipv6() { [[ -d /proc/sys/net/ipv6 ]]; }

start_network() {
  ip link set lo up
  if has_ipv6; then sysctl -qw net.ipv6.conf.{all,default}.{disable_ipv6,accept_dad}=0; fi
  ip link add lan type bridge
  ip address add 10.0.0.1/24 dev lan
  if has_ipv6; then ip address add fd00::1/64 dev lan; fi
  ip link set lan up
  echo "nameserver 127.0.0.1" >"$DIR/resolv.conf"
  mount --bind "$DIR/resolv.conf" /etc/resolv.conf
}

start_api_server() {
  local pki=$DIR/pki services=10.96.0.0/16 gates=()
  if has_ipv6; then services+=,fd00:96::/112; fi
  # This estimate needs a newer etcd than conda-forge has.
  [[ $LAB_VERSION != "$VERSION" ]] || gates=(--feature-gates SizeBasedListCostEstimate=false)
  daemon apiserver kube-apiserver --etcd-servers http://127.0.0.1:2379 --advertise-address 10.0.0.1 \
    --tls-cert-file "$pki/api.crt" --tls-private-key-file "$pki/api.key" --client-ca-file "$pki/ca.crt" \
    --requestheader-client-ca-file "$pki/proxy-ca.crt" --requestheader-username-headers X-Remote-User \
    --requestheader-group-headers X-Remote-Group --requestheader-extra-headers-prefix X-Remote-Extra- \
    --proxy-client-cert-file "$pki/proxy.crt" --proxy-client-key-file "$pki/proxy.key" \
    --kubelet-client-certificate "$pki/admin.crt" --kubelet-client-key "$pki/admin.key" \
    --kubelet-preferred-address-types InternalIP --authorization-mode RBAC --allow-privileged "${gates[@]}" \
    --audit-policy-file "$HERE/audit-policy.yaml" --audit-log-path "$DIR/log/audit.log" \
    --service-cluster-ip-range "$services" --service-account-issuer https://kubernetes.default.svc \
    --service-account-key-file "$pki/sa.key" --service-account-signing-key-file "$pki/sa.key"
  API_PID=$!
}

# A leader exits once it has lost its Lease.
keep_running() {
  while :; do
    daemon "$@"
    wait $! || sleep 1
  done &
}

# Only the full run holds elections: after a busy spell they stop the controllers for a while.
start_controllers() {
  local elects=false
  [[ ${LAB_ALL:-} != yes ]] || elects=true
  local common=(--kubeconfig "$DIR/kubeconfig.inside" "--leader-elect=$elects" --secure-port 0)
  keep_running controller-manager kube-controller-manager "${common[@]}" --kube-api-qps 200 --kube-api-burst 400 \
    --root-ca-file "$DIR/pki/ca.crt" --service-account-private-key-file "$DIR/pki/sa.key"
  keep_running scheduler kube-scheduler "${common[@]}"
}

# The cluster's folder in each cgroup v1 hierarchy, below the caller's own group so that its limits hold.
make_cgroups() {
  local controller path group
  while IFS=: read -r _ controller path; do
    [[ -n $controller ]] || continue
    group=/sys/fs/cgroup/${controller#name=}${path%/}/kube-lab-$NAME
    mkdir -p "$group"
    if [[ $controller == cpuset ]]; then
      cat "$group/../cpuset.cpus" >"$group/cpuset.cpus"
      cat "$group/../cpuset.mems" >"$group/cpuset.mems"
      echo 1 >"$group/cgroup.clone_children"
    fi
    echo "$group"
  done </proc/self/cgroup >"$DIR/cgroups"
}

start_nodes() {
  local nodes=$1 n group
  make_cgroups
  mount -t tmpfs tmpfs /run
  for n in $(seq "$nodes"); do
    ip netns add "node$n"
    ip link add "node$n" master lan type veth peer name eth0 netns "node$n"
    ip link set "node$n" up
    ip route add "10.244.$n.0/24" via "10.0.0.1$n"
    if has_ipv6; then ip route add "fd00:244:$n::/64" via "fd00::1$n"; fi
    (
      while read -r group; do
        mkdir -p "$group/node$n"
        echo $BASHPID >"$group/node$n/cgroup.procs"
      done <"$DIR/cgroups"
      exec nsenter "--net=/run/netns/node$n" unshare --mount --uts --cgroup "$SELF" _node "$NAME" "$n" "$nodes"
    ) >"$DIR/log/node$n.log" 2>&1 &
  done
  ip route add 10.96.0.0/16 via 10.0.0.11
}

# Process 1 of the cluster's own PID, mount and network namespaces: all else ends with it.
run_control() {
  local nodes=$1 order
  PATH=$ROOT/kubernetes-$LAB_VERSION/bin:$PATH
  # Small clusters trade memory for processor time, which is what their tests wait for.
  ((nodes == 0)) || export GOGC=400
  start_network
  mkdir "$DIR"/{etcd,registry}
  mount -t tmpfs tmpfs "$DIR/etcd"
  mkfifo "$DIR/orders"
  daemon relay-inside socat "UNIX-LISTEN:$DIR/api.sock,fork,backlog=256" TCP:127.0.0.1:6443,nodelay
  daemon registry busybox httpd -f -p 10.0.0.1:5000 -h "$DIR/registry" # empty: every pull is "not found"
  daemon etcd etcd --data-dir "$DIR/etcd" --quota-backend-bytes 8000000000
  start_api_server
  retry 120 api_is_ready
  if [[ ${LAB_CONTROLLERS:-yes} == yes ]]; then
    start_controllers
  else
    retry 30 kubectl --kubeconfig "$DIR/kubeconfig.inside" create serviceaccount default
  fi
  ((nodes == 0)) || start_nodes "$nodes"
  touch "$DIR/started"

  while read -r order; do
    if [[ $order == stop && -n $API_PID ]]; then
      kill -KILL "$API_PID"
      wait "$API_PID" || API_PID=
    elif [[ $order == start && -z $API_PID ]]; then
      start_api_server
    fi
  done <>"$DIR/orders"
}
