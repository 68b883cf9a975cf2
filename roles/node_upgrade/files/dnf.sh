# shellcheck shell=sh
# Arguments: download or install, the version, and the packages.
set -e
. node_upgrade/sources.sh
. node_upgrade/dnf_common.sh
action=$1 version=$2
shift 2
wanted=$(printf "%s-$version " "$@")

# shellcheck disable=SC2086
if [ "$action" = download ]; then
  move_sources "$version" /etc/yum.repos.d/*.repo
  dnf_freely install --refresh --downloadonly $wanted
else
  # Without keepcache, installing kubeadm would discard the other downloads.
  dnf_freely install --setopt=keepcache=True $wanted
  move_locks "$@"
fi
