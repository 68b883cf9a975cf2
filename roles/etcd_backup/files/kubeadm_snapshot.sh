# shellcheck shell=sh
# Arguments: the file to write, this host's Node, and its static pod folder.
set -e
umask 077
snapshot=$1 node=$2 pods=$3

flag() { sed -n "s/^ *- [\"']*--$2=\([^,\"']*\).*/\1/p" "$pods/$1.yaml" | tail -n 1; }

if [ -f "$pods/etcd.yaml" ]; then
  # The tools are in the pod, which can write to its data folder only.
  etcd() { kubectl --kubeconfig=/etc/kubernetes/admin.conf -n kube-system exec "etcd-$node" -c etcd -- "$@"; }
  saved=$(flag etcd data-dir)/upkeep-snapshot.db
  trap 'rm -f "$saved" "$saved.part"' EXIT
  set -- --endpoints="$(flag etcd listen-client-urls)" --cacert="$(flag etcd trusted-ca-file)" \
    --cert="$(flag etcd peer-cert-file)" --key="$(flag etcd peer-key-file)"
else
  etcd() { ETCDCTL_API=3 "$@"; }
  saved=$snapshot
  set -- --endpoints="$(flag kube-apiserver etcd-servers)" --cacert="$(flag kube-apiserver etcd-cafile)" \
    --cert="$(flag kube-apiserver etcd-certfile)" --key="$(flag kube-apiserver etcd-keyfile)"
fi

# From 3.6 on, only etcdutl reads a snapshot.
version=$(etcd etcdctl version)
case $version in
  "etcdctl version: 3."[0-5].*) reader=etcdctl ;;
  *) reader=etcdutl ;;
esac
etcd $reader version >/dev/null || { echo "From etcd 3.6 on, the backup needs etcdutl beside etcdctl. Install it." && exit 1; }

etcd etcdctl "$@" --command-timeout=10m snapshot save "$saved"
etcd $reader snapshot status "$saved"
[ "$saved" = "$snapshot" ] || mv "$saved" "$snapshot"
