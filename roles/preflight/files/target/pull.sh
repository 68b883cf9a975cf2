# shellcheck shell=sh
# Pulls the images that the upgrade will need. Arguments: the target's kubeadm, and its configuration.
section said
timeout 1800 "$1" config images pull --config "$2" 2>&1 >/dev/null || section failed
