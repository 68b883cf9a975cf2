#!/bin/bash
# The kubeadm upgrade that an operator would type, with no checks and no backup. Runs under `cluster run`.
set -euo pipefail
version=v$UPKEEP_TEST_NEW

# A new kubelet recreates the static pods, so the API drops for a moment.
patiently() {
  local deadline=$((SECONDS + 300))
  until kubectl "$@"; do
    ((SECONDS < deadline))
    sleep 1
  done
}

nodes=$(kubectl get nodes -o jsonpath='{.items[*].metadata.name}') # by name, the control plane is first
for node in $nodes; do
  docker cp "$UPKEEP_TEST_NEW_BIN" "$node:/root/next"
  docker exec "$node" install /root/next/kubeadm /usr/bin/
done

step=(apply "$version" --yes)
for node in $nodes; do
  docker exec "$node" kubeadm upgrade "${step[@]}" "$@"
  step=(node)
  patiently drain "$node" --ignore-daemonsets --delete-emptydir-data --timeout=60s
  docker exec "$node" install /root/next/{kubelet,kubectl} /usr/bin/
  docker exec "$node" systemctl restart kubelet
  patiently wait "node/$node" --for=jsonpath='{.status.nodeInfo.kubeletVersion}'="$version"
  patiently wait "node/$node" --for=condition=Ready
  patiently -n kube-system wait pods --all --field-selector "spec.nodeName=$node" --for=condition=Ready
  patiently uncordon "$node"
done
patiently -n kube-system rollout status daemonset/kube-proxy --timeout=60s
