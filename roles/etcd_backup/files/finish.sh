# shellcheck shell=sh
# Arguments: the backup's folder, and `snapshot` if it must hold one.
set -e
umask 077
folder=$1
if [ "$2" = snapshot ] && [ ! -s "$folder/etcd.db" ]; then
  echo "$folder/etcd.db is missing or empty."
  exit 1
fi

cd /
set --
for path in etc/kubernetes var/lib/kubelet/config.yaml var/lib/kubelet/kubeadm-flags.env \
  etc/origin/master etc/origin/node/pods etc/origin/node/node-config.yaml etc/etcd; do
  [ ! -e $path ] || set -- "$@" $path
done
# kubeadm leaves whole copies of etcd's data in its tmp folder.
tar -czf "$folder/configuration.tar.gz" --exclude=etc/kubernetes/tmp "$@"
tar -tzf "$folder/configuration.tar.gz" >/dev/null

find "$folder" -type f -exec chmod 600 {} +
mv "$folder" "${folder%.partial}"
echo "The backup is in ${folder%.partial}"
