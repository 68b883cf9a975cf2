# shellcheck shell=sh
# Arguments: download or install, the version, and the packages.
set -e
. node_upgrade/sources.sh
action=$1 version=$2
shift 2
# needrestart could restart the container runtime of a master that is not drained.
export DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1

if [ "$action" = download ]; then
  move_sources "$version" /etc/apt/sources.list /etc/apt/sources.list.d/*.list /etc/apt/sources.list.d/*.sources
  # Another repository may be down. If ours is, the next step says so.
  apt-get -qq update || true
fi

wanted=
for package in "$@"; do
  revision=$(apt-cache madison "$package" | awk -v v="$version-" 'index($3, v) == 1 { print $3; exit }')
  [ "$revision" ] || { echo "apt offers no $package $version." && exit 1; }
  wanted="$wanted $package=$revision"
done

apt_install() {
  # shellcheck disable=SC2086
  apt-get -qy --allow-change-held-packages --no-remove -o DPkg::Lock::Timeout=300 \
    -o DPkg::Options::=--force-confdef -o DPkg::Options::=--force-confold install "$@" $wanted
}

if [ "$action" = download ]; then
  apt_install --download-only
else
  trap 'apt-mark hold "$@"' EXIT
  apt_install
fi
