# shellcheck shell=sh
# Argument: the file to write. etcd is a static pod on a master, and a service on a host of its own.
set -e
umask 077
snapshot=$1
settings=/etc/etcd/etcd.conf
[ -f $settings ] || { echo "$settings is missing. List the etcd members in the group etcd." && exit 1; }

setting() { sed -n "s/^ETCD_$1=[\"']*\([^,\"']*\).*/\1/p" $settings | tail -n 1; }

# The pod can write to its data folder only.
data=$(setting DATA_DIR)
saved=${data:-/var/lib/etcd}/upkeep-snapshot.db
rm -f "$saved"
trap 'rm -f "$saved" "$saved.part"' EXIT

set -- env ETCDCTL_API=3 etcdctl --endpoints="$(setting ADVERTISE_CLIENT_URLS)" --command-timeout=10m \
  --cacert="$(setting PEER_TRUSTED_CA_FILE)" --cert="$(setting PEER_CERT_FILE)" --key="$(setting PEER_KEY_FILE)" \
  snapshot save "$saved"
[ ! -f /etc/origin/node/pods/etcd.yaml ] || set -- master-exec etcd etcd "$@"
"$@"

# master-exec succeeds without running anything when the pod is missing.
[ -s "$saved" ] || { echo "etcdctl left no snapshot. Is etcd running on this host?" && exit 1; }
mv "$saved" "$snapshot"
