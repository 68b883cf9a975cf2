# shellcheck shell=sh
# Arguments: download or install, the version, and the packages.
set -e
action=$1 version=$2
shift 2

dnf_install() {
  # dnf 4 says `all`, and dnf 5 `*`.
  # shellcheck disable=SC2086
  dnf -y --setopt='disable_excludes=all,*' --disableplugin=versionlock install "$@" $wanted
}
wanted=$(printf "%s-$version " "$@")

if [ "$action" = download ]; then
  for file in /etc/yum.repos.d/*.repo; do
    if grep -Eqs 'core:?/stable:?/v' "$file"; then
      sed -Ei --follow-symlinks "s#(core:?/stable:?/v)[0-9]+\.[0-9]+#\1${version%.*}#" "$file"
    fi
  done
  dnf_install --refresh --downloadonly
  exit
fi

# Without keepcache, installing kubeadm would discard the other downloads.
dnf_install --setopt=keepcache=True
for package in "$@"; do
  if dnf -q versionlock list 2>/dev/null | grep -Eq "(^|name: )$package(-|\$)"; then
    dnf -q versionlock delete "$package"
    dnf -q versionlock add "$package"
  fi
done
