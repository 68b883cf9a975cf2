# shellcheck shell=sh

# dnf, past excludes, version locks and repositories that are down. dnf 4 says `all`, and dnf 5 `*`.
dnf_freely() {
  dnf -y --setopt='disable_excludes=all,*' --setopt='*.skip_if_unavailable=True' --disableplugin=versionlock "$@"
}

# Each of these packages that has a version lock gets one on the version that is installed.
move_locks() {
  for package; do
    if dnf -q --disablerepo='*' versionlock list 2>/dev/null | grep -Eq "(^|name: )$package(-([0-9*])|\$)"; then
      dnf -q --disablerepo='*' versionlock delete "$package"
      dnf -q --disablerepo='*' versionlock add "$package"
    fi
  done
}
