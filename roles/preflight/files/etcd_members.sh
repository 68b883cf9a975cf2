# shellcheck shell=sh
# Changes nothing. Arguments: a command that runs etcdctl against the cluster's etcd.
export ETCDCTL_API=3
section members
timeout 30 "$@" --write-out=json member list 2>&1
section health
timeout 30 "$@" --write-out=json endpoint health --cluster
section alarms
timeout 30 "$@" --write-out=json alarm list
