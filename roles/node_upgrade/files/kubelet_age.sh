# shellcheck shell=sh
# Changes nothing. Prints the state of the kubelet's unit, and for how many seconds its process has run.
property() { TZ=UTC systemctl show --property "$1" kubelet | cut -d = -f 2-; }

section state
property SubState
section age
echo $(($(date +%s) - $(date -d "$(property ExecMainStartTimestamp)" +%s)))
