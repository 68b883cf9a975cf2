# shellcheck shell=sh
# Arguments: the file to write, and this host's Node.
set -e
umask 077
snapshot=$1 node=$2
pods=/etc/kubernetes/manifests

flag() { sed -n "s/^ *- [\"']*--$2=\([^,\"']*\).*/\1/p" "$pods/$1.yaml" | tail -n 1; }

if [ -f $pods/etcd.yaml ]; then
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

etcd etcdctl "$@" --command-timeout=10m snapshot save "$saved"
# etcd 3.6 has moved this command to etcdutl.
etcd etcdutl snapshot status "$saved" 2>/dev/null || etcd etcdctl snapshot status "$saved"
[ "$saved" = "$snapshot" ] || mv "$saved" "$snapshot"
