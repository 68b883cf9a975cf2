# shellcheck shell=sh
# Gives a Debian node a working dnf. Argument: the folder with the .deb files.
set -e
for file in "$1"/*.deb; do
  name=${file##*/}
  if dpkg-query -W -f '${Status}' "${name%%_*}" 2>/dev/null | grep -q 'ok installed'; then rm "$file"; fi
done
DEBIAN_FRONTEND=noninteractive apt-get -qqy -o DPkg::Options::=--force-unsafe-io install "$1"/*.deb
rm -r "$1"

mkdir -p /etc/rpm /etc/dnf/vars /etc/yum.repos.d
echo '%_dbpath /var/lib/rpm' >/etc/rpm/macros # Debian's is in the user's home
echo 9 >/etc/dnf/vars/releasever
# As on RHEL. Debian's settings would forgive a dead repository.
printf '[main]\ngpgcheck=1\nbest=True\nskip_if_unavailable=False\n' >/etc/dnf/dnf.conf
# This plugin would keep every package in a repository of its own.
rm /usr/lib/python3/dist-packages/dnf-plugins/local.py
