# shellcheck shell=sh disable=SC2154
# Changes nothing. Arguments: the platform, the backup folder, and a kubelet's program and static pod folder.
platform=$1 backups=$2 kubelet=$3 pods=$4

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
  section version running kubelet
  "/proc/$(systemctl show --property MainPID --value kubelet.service)/exe" --version
  section version kubectl
  kubectl version --client
  section package manager
  if dpkg-query -W -f '${Status}' kubelet | grep -q 'ok [^nc]'; then
    echo apt
  elif rpm -q kubelet >/dev/null && command -v dnf >/dev/null; then
    echo dnf
  fi
  for program in kubeadm kubectl etcdutl; do
    section path "$program"
    command -v "$program"
  done
  section etcdctl
  ETCDCTL_API=3 etcdctl snapshot --help
  section cgroup file system
  stat -fc %T /sys/fs/cgroup
fi

for file in "$@"; do
  [ -f "$file" ] && section certificate "$file" && sed -n '/BEGIN CERTIFICATE/,/END CERTIFICATE/p' "$file"
done

for file in "$pods"/*; do
  [ -f "$file" ] && section pod "$file" && head -c 262144 "$file"
done

section etcd size
data=$(sed -n "s/^ *- *[\"']\{0,1\}--data-dir=\([^\"'[:space:]]*\).*/\1/p" "$pods/etcd.yaml" | tail -n 1)
data=${data:-/var/lib/etcd}
du -sk "$data/member"

for path in /var/lib /var/cache "${kubelet%/*}" "$backups" "$data" /etc/kubernetes/tmp; do
  section free "$path"
  while [ ! -e "$path" ]; do path=$(dirname "$path"); done
  df -Pk "$path"
done
