# shellcheck shell=sh disable=SC2154
# Changes nothing. Arguments: the platform, the backup folder, the folder of kubeadm's patches,
# and on a kubeadm host the kubelet's program and its static pod folder.
platform=$1 backups=$2 patches=$3 kubelet=$4 pods=$5

section user
id -u

# A killed run may have left a command at work.
if [ -e "$lock" ]; then
  flock -s -w 900 "$lock" true || section busy
  [ -z "$(find "$lock" -mmin -30)" ] || section interrupted
fi

if [ "$platform" = openshift3 ]; then
  pods=/etc/origin/node/pods
  set -- /etc/origin/master/*.crt /etc/etcd/*.crt
  section version openshift
  openshift version
else
  PATH=$PATH:${kubelet%/*}
  set -- /etc/kubernetes/pki/*.crt /etc/kubernetes/pki/etcd/*.crt
  section version kubeadm
  kubeadm version -o short
  section version kubelet
  "$kubelet" --version
  section version kubectl
  kubectl version --client
  section package manager
  if dpkg-query -W -f '${Status}' kubelet | grep -q 'ok [^nc]'; then
    echo apt
  elif rpm -q kubelet >/dev/null && command -v dnf >/dev/null; then
    echo dnf
  fi
  section etcdctl
  command -v etcdctl
  section patches
  [ -z "$patches" ] || ls "$patches"
fi

for file in "$@"; do
  [ -f "$file" ] && section certificate "$file" && sed -n '/BEGIN CERTIFICATE/,/END CERTIFICATE/p' "$file"
done

for file in "$pods"/*; do
  [ -f "$file" ] && section pod "$file" && head -c 262144 "$file"
done

section etcd size
data=$(sed -n 's/^ *- --data-dir=//p' "$pods/etcd.yaml")
du -sk "${data:-/var/lib/etcd}/member"

for path in /var/lib /var/cache /usr/bin "$backups"; do
  section free "$path"
  while [ ! -e "$path" ]; do path=$(dirname "$path"); done
  df -Pk "$path"
done
