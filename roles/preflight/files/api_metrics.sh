# shellcheck shell=sh
# Changes nothing. Arguments: kubectl, and the address of this host's own API server.
metrics=$(timeout 60 "$1" --kubeconfig=/etc/kubernetes/admin.conf --server="$2" --tls-server-name=kubernetes \
  get --raw /metrics 2>&1) && section metrics || { section failed && printf '%s\n' "$metrics"; }
printf '%s\n' "$metrics" |
  grep -E '^apiserver_(requested_deprecated_apis|request_total|longrunning_requests)\{.*version="v[0-9]+(alpha|beta)'
