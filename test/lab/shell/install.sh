# What the lab needs of the machine, and the tools that it installs.

VERSION=1.34
OLDEST_VERSION=1.21

check_machine() {
  [[ $(uname -sm) == "Linux x86_64" ]] || fail "needs Linux on x86-64, and this is $(uname -sm). Use a virtual machine."
  ((EUID == 0)) || fail "needs root, to make namespaces and cgroups. Run it with sudo, best in a virtual machine."
  grep -qE '^[0-9]+:memory:' /proc/self/cgroup ||
    fail "needs cgroup v1, and this machine has only v2. Boot it with systemd.unified_cgroup_hierarchy=0."
  unshare --net --mount --pid --fork true 2>/dev/null ||
    fail "may not make namespaces here. In a container, it needs --privileged."
  command -v dpkg >/dev/null || fail "needs Debian or Ubuntu: it takes containerd and the CNI plugins from apt."
}

# conda FOLDER PROGRAM PACKAGE...: installs the packages, unless the folder has the program.
conda() {
  [[ ! -x $ROOT/$1/bin/$2 ]] || return 0
  command -v micromamba >/dev/null ||
    fail "needs micromamba on PATH, to install ${*:3} from conda-forge. See https://mamba.readthedocs.io."
  micromamba create -y -q -p "$ROOT/$1" -c conda-forge "${@:3}"
}

install_server() {
  [[ $1 == "$VERSION" ]] || conda "kubernetes-$1" kube-apiserver "kubernetes-server=$1"
}

install_krew() {
  if [[ ! -x $ROOT/krew/bin/krew ]]; then
    GOBIN=$ROOT/krew/bin CGO_ENABLED=0 go install sigs.k8s.io/krew/cmd/krew@v0.4.3
  fi
  [[ -e $ROOT/tools/bin/kubectl-krew ]] || ln -s "$ROOT/krew/bin/krew" "$ROOT/tools/bin/kubectl-krew"
}

# The programs of the shop, which only the full run opens.
install_shop() {
  local debian=(memcached lib{hikaricp,mariadb,slf4j}-java)
  dpkg -s "${debian[@]}" >/dev/null 2>&1 ||
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${debian[@]}" >/dev/null
  conda shop mysqld nginx mysql-{server,client} rabbitmq-server php python=3.12 flask gunicorn pymysql pika pymemcache \
    cryptography requests openjdk=21
}

# Unpacked and not installed, since the packages would start their servers on this machine.
install_monitoring() (
  [[ ! -x $ROOT/monitoring/usr/bin/prometheus-alertmanager ]] || exit 0
  mkdir -p "$ROOT/monitoring"
  cd "$ROOT/monitoring"
  apt-get download -qq prometheus prometheus-alertmanager
  for package in *.deb; do dpkg -x "$package" .; done
  rm ./*.deb
)

install() (
  check_machine
  mkdir -p "$ROOT"
  exec 9>"$ROOT/install.lock"
  flock 9
  local debian=(containerd runc containernetworking-plugins busybox-static iproute2 iptables conntrack socat openssl
    procps git curl wget python3 python3-{psycopg2,redis,requests})
  if ! dpkg -s "${debian[@]}" >/dev/null 2>&1; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${debian[@]}" >/dev/null
  fi
  conda tools helm kubernetes-{server,node,client}=$VERSION kubernetes-helm=3 etcd coredns
  conda kubectl-newest kubectl kubernetes-client
  conda traefik traefik traefik=3
  [[ -e $ROOT/tools/bin/traefik ]] || ln -s "$ROOT/traefik/bin/traefik" "$ROOT/tools/bin/"
  conda helm4 helm kubernetes-helm=4.2
  [[ -e $ROOT/tools/bin/helm4 ]] || ln -s "$ROOT/helm4/bin/helm" "$ROOT/tools/bin/helm4"
  conda databases postgres postgresql=17 valkey-server=9
  [[ -d $ROOT/node-clients/node_modules/redis ]] ||
    npm install --silent --ignore-scripts --prefix "$ROOT/node-clients" pg@8.23.1 redis@6.4.0
  command -v go >/dev/null || conda go go go-nocgo
  fetch_sources
  install_server $OLDEST_VERSION
  install_krew
  [[ ${LAB_ALL:-} != yes ]] || { install_shop; install_monitoring; }
  for name in busybox pause coredns; do build_image "$name" "$ROOT/images"; done
)
