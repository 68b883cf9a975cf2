# shellcheck shell=bash
# The container engine: one that already answers, or else a private one, in network and mount
# namespaces of its own with no link to the outside.
DEBS=$CACHE/debs/root
CGROUP=upkeep-${WORK##*/}

# The choice is made once and kept, so that every later command reaches the same engine.
choose_engine() {
  [[ -s $WORK/engine ]] && return
  local choice=${UPKEEP_TEST_ENGINE:-}
  if [[ -z $choice ]]; then
    if timeout 10 docker info &>/dev/null; then choice=existing; else choice=private; fi
  fi
  [[ $choice =~ ^(existing|private)$ ]] || die "UPKEEP_TEST_ENGINE must be 'existing' or 'private'"
  echo "$choice" >"$WORK/engine"
}

engine_is_private() { grep -qsx private "$WORK/engine"; }

use_engine() {
  if engine_is_private; then export DOCKER_HOST=unix://$WORK/docker.sock DOCKER_CONFIG=$WORK/docker-config; fi
}

# Sets $pid. The command line is checked too, as the file may have outlived a reboot.
daemon_runs() {
  pid=$(cat "$WORK/docker.pid" 2>/dev/null) && grep -qsF -- "$WORK/daemon.json" "/proc/$pid/cmdline"
}
daemon_stopped() { ! daemon_runs; }

engine_is_up() { if engine_is_private; then daemon_runs; else [[ -s $WORK/engine ]]; fi; }

engine_up() {
  choose_engine
  use_engine
  engine_is_up || start_daemon
  # node/entrypoint counts on a /24.
  docker network inspect "$CLUSTER" &>/dev/null || docker network create --subnet 172.30.0.0/24 "$CLUSTER" >/dev/null
}

start_daemon() {
  [[ $WORK =~ ^/ && ! $WORK =~ ^/(run|etc|opt|usr)/ ]] ||
    die "UPKEEP_TEST_CACHE must be an absolute path outside /run, /etc, /opt and /usr"
  rm -rf "$WORK/docker.pid" "$WORK/exec"
  install "$HERE/runc-wrapper" "$WORK/bin/"
  ln -sf "$DEBS/usr/bin/docker" "$WORK/bin/"
  hash -r
  # The cgroup parent is relative, so that the nodes stay within the caller's own limits.
  cat >"$WORK/daemon.json" <<JSON
{
  "hosts": ["$DOCKER_HOST"], "group": "root", "pidfile": "$WORK/docker.pid",
  "data-root": "$WORK/data", "exec-root": "$WORK/exec", "storage-driver": "overlay2",
  "cgroup-parent": "$CGROUP", "exec-opts": ["native.cgroupdriver=cgroupfs"],
  "default-runtime": "wrapped", "runtimes": {"wrapped": {"path": "$WORK/bin/runc-wrapper"}},
  "bridge": "none", "iptables": false, "dns": ["127.0.0.1"]
}
JSON
  setsid -f unshare --net --mount "$BASH" -c "$(declare -p WORK DEBS; declare -f daemon); daemon" \
    </dev/null >"$WORK/dockerd.log" 2>&1
  retry 90 docker info
  remove_all_containers # those of a run that was killed
  say "engine up"
}

# Runs in the new namespaces, so none of these mounts shows on the machine.
daemon() {
  set -e
  ip link set lo up
  mount -t tmpfs tmpfs /run
  for dir in /etc /opt /usr/lib; do # the engine makes /etc/docker, /opt/containerd, /lib/modules
    mkdir -p "/run/up$dir" "/run/scratch$dir" /run/stubs
    mount -t overlay overlay -o "lowerdir=$dir,upperdir=/run/up$dir,workdir=/run/scratch$dir" "$dir"
  done
  mount --bind /proc/sys /proc/sys # it may set its own network's sysctls and no others,
  mount --bind /proc/sys/net /proc/sys/net
  mount -o remount,bind,ro /proc/sys
  ln -s /bin/false /run/stubs/modprobe # and it loads no module
  export PATH=/run/stubs:$DEBS/usr/sbin:$DEBS/usr/bin:$PATH
  export LD_LIBRARY_PATH=$DEBS/usr/lib/x86_64-linux-gnu:$DEBS/lib/x86_64-linux-gnu
  export XTABLES_LIBDIR=$DEBS/usr/lib/x86_64-linux-gnu/xtables
  exec dockerd --config-file "$WORK/daemon.json"
}

# `find` fails when any cgroup of the machine goes away under it.
own_cgroups() { find /sys/fs/cgroup -type d -name "$CGROUP" -prune 2>/dev/null || true; }

# All nodes together would get the share of one process. Busy tests then starve etcd, and its probes kill it.
favour_nodes() {
  engine_is_private || return 0
  local folder
  own_cgroups | while read -r folder; do [[ ! -f $folder/cpu.shares ]] || echo 16384 >"$folder/cpu.shares"; done
}

remove_all_containers() { docker ps -aq | xargs -r docker rm -fv >/dev/null; }

engine_down() {
  if ! engine_is_private; then
    docker network rm "$CLUSTER" &>/dev/null || true
    return
  fi
  remove_all_containers
  daemon_runs && kill "$pid"
  retry 60 daemon_stopped
  own_cgroups | xargs -r -I{} find {} -depth -type d -delete
  say "engine down"
}

# Replaces the shell with a command that reaches the nodes, also by name, as an operator's machine would.
exec_beside_nodes() {
  local enter=()
  if engine_is_private && daemon_runs; then enter=(nsenter --target "$pid" --net --); fi
  [[ -f $WORK/hosts ]] || cp /etc/hosts "$WORK/hosts"
  # shellcheck disable=SC2016
  exec "${enter[@]}" unshare --mount sh -c 'mount --bind "$0" /etc/hosts && exec "$@"' "$WORK/hosts" "$@"
}
