# shellcheck shell=sh
# Fails unless the version given is the one installed.
installed=$(openshift version | sed -n 's/^openshift v\([0-9.]*\).*/\1/p')
[ "$installed" = "$1" ] || { echo "OpenShift $installed is installed, not $1." && exit 1; }
