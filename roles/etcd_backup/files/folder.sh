# shellcheck shell=sh
# Prints a new folder inside the one given. It is named .partial until the backup is whole.
set -e
mkdir -p "$1"
mktemp -d "$1/$(date -u +%Y%m%dT%H%M%SZ)-XXXX.partial"
