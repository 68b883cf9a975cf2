# shellcheck shell=sh
# Changes nothing. Argument: the version that the control plane runs.
section diff
timeout 30 kubeadm upgrade diff "$1" --context-lines 100000 2>&1 || section failed
