# Images, built from this machine's programs. Each fill_NAME writes a file system into the current folder.

# add_programs PATH...: copies programs to /bin, with the libraries that they load.
add_programs() {
  cp -L "$@" bin/
  add_libraries "$@"
}

add_libraries() {
  ldd "$@" | grep -oP '\s\K/\S+(?= \()' | xargs realpath -s | sort -u | xargs cp -L --parents -t .
}

add_shell() {
  add_programs /bin/{sh,cat,sleep} /usr/bin/timeout
}

fill_busybox() {
  cp "$(command -v busybox)" bin/
  chroot . /bin/busybox --install -s /bin
  mkdir www
  echo ok >www/index.html
}

fill_pause() { cp "$(command -v busybox)" bin/sleep; }
fill_coredns() { cp "$ROOT/tools/bin/coredns" .; }
fill_bare() { add_programs /bin/sleep; }
fill_bash() { add_shell; add_programs /bin/bash; }
fill_curl() { add_shell; add_programs /usr/bin/curl; }
fill_wget() { add_shell; add_programs /usr/bin/wget; }

# It needs the loader, though ldd lists nothing.
fill_traefik() {
  cp "$ROOT/traefik/bin/traefik" bin/
  cp -L --parents /lib64/ld-linux-x86-64.so.2 .
}

# No shell, as in a distroless image.
fill_python() {
  local library
  library=$(/usr/bin/python3 -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')
  add_programs /usr/bin/python3 /bin/sleep
  tar -C / -c --exclude=test --exclude='config-*' "${library#/}" | tar -x
  add_libraries "$library"/lib-dynload/*.so
}

fill_python-clients() {
  local packages=/usr/lib/python3/dist-packages name
  fill_python
  fill_busybox
  for name in psycopg2 redis async_timeout packaging requests urllib3 idna certifi chardet charset_normalizer six.py; do
    [[ ! -e $packages/$name ]] || cp -rL --parents "$packages/$name" .
  done
  add_libraries "$packages"/psycopg2/*.so
}

fill_node() {
  fill_busybox
  add_programs "$(node -p process.execPath)"
  cp -r "$ROOT/node-clients/node_modules" .
}

# add_databases PATH...: copies parts of that conda folder to the same place, where its programs look for them.
add_databases() {
  local paths=("${@/#/$ROOT/databases/}")
  fill_busybox
  cp -rL --parents "${paths[@]}" .
  add_libraries $(find "${paths[@]}" -path '*/bin/*' -o -name '*.so')
  ln -s $(printf '%s\n' "${paths[@]}" | grep /bin/) bin/
}

fill_valkey() { add_databases bin/valkey-{server,cli}; }

# The database is made here, so that a pod starts at once.
fill_postgres() {
  add_databases bin/{postgres,psql,initdb,pg_isready} lib/{plpgsql,dict_snowball}.so \
    share/{postgres.bki,timezonesets,tsearch_data,zoneinfo} $(cd "$ROOT/databases" && echo share/*.{sql,sample,txt} share/extension/plpgsql*)
  echo postgres:x:999:999::/tmp:/bin/sh >etc/passwd
  command install -d -o 999 -m 700 data
  mkdir dev
  command install -m 666 /dev/null dev/null
  LD_LIBRARY_PATH=$ROOT/databases/lib chroot --userspec 999:999 . /bin/initdb -D /data --no-sync --locale C -E UTF8 --wal-segsize 1 -c shared_buffers=16MB \
    -c "listen_addresses=*" -c dynamic_shared_memory_type=mmap -c fsync=off -A trust >/dev/null
  echo 'host all all all scram-sha-256' >>data/pg_hba.conf
  command install "$HERE/start-postgres" bin/
}

add_built() { cp "$(program "$1")" bin/; }

fill_go-client() { add_built go-client; }
fill_cert-manager() { add_built cert-manager; }
fill_metrics-server() { add_built metrics-server; }
fill_tiller() { add_built tiller; }
fill_old-tiller() { add_built old-tiller; }
fill_metallb-controller() { add_built metallb-controller; }
fill_metallb-speaker() { add_built metallb-speaker; }

# build_image NAME FOLDER: writes lab.test/NAME:1 as a `docker save` archive, unless it is there.
build_image() (
  local name=$1 archive=$2/$1.tar start work
  [[ ! -f $archive ]] || return 0
  declare -F "fill_$name" >/dev/null || fail "has no image named $name"
  case $name in
    busybox) start='"Cmd":["/bin/sh"]' ;;
    coredns) start='"Cmd":["/coredns"]' ;;
    valkey) start='"Entrypoint":["/bin/valkey-server","--protected-mode","no","--save",""]' ;;
    postgres) start='"User":"999","Entrypoint":["/bin/start-postgres"]' ;;
    *tiller) start="\"Cmd\":[\"/bin/$name\"]" ;;
    traefik | go-client | cert-manager | metrics-server | metallb-*) start="\"Entrypoint\":[\"/bin/$name\"]" ;;
    *) start='"Cmd":["/bin/sleep","2147483647"]' ;;
  esac
  mkdir -p "$2"
  work=$(mktemp -d -p "$2")
  trap "rm -r '$work'" EXIT
  mkdir -p "$work"/fs/{bin,etc,tmp}
  chmod 1777 "$work/fs/tmp"
  cd "$work/fs"
  "fill_$name"
  cd ..
  tar -C fs -cf layer.tar .
  printf '{"architecture":"amd64","os":"linux","config":{"Env":["PATH=/bin"],%s},"rootfs":{"type":"layers","diff_ids":["sha256:%s"]}}' \
    "$start" "$(openssl sha256 -r layer.tar | cut -d' ' -f1)" >config.json
  printf '[{"Config":"config.json","RepoTags":["lab.test/%s:1"],"Layers":["layer.tar"]}]' "$name" >manifest.json
  tar -cf image.tar manifest.json config.json layer.tar
  mv image.tar "$archive"
)

# on_demand_image NAME: prints the path of the image's archive, which is built anew when its recipe changes.
on_demand_image() {
  local folder
  folder=$ROOT/images/on-demand/$(fingerprint "$HERE"/{go,start-postgres,shell/images.sh})
  build_image "$1" "$folder" >&2
  echo "$folder/$1.tar"
}

# Large or rarely used images reach the nodes only when a test asks for them.
load() {
  local archive pid
  exec 9>"$DIR/load-$1.lock"
  flock 9
  [[ ! -e $DIR/loaded-$1 ]] || return 0
  archive=$(on_demand_image "$1")
  for pid in $(pgrep -f "^containerd --config $DIR/"); do
    nsenter --mount --pid --target "$pid" ctr -n k8s.io images import "$archive" >/dev/null
  done
  touch "$DIR/loaded-$1"
}
