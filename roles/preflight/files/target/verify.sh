# shellcheck shell=sh
# Arguments: a file that was sent or downloaded, its checksum or a file that starts with it, and the path to run it from.
[ -f "$2" ] && sum=$(head -c 64 "$2") || sum=$2
section said
install -m 700 "$1" "$3" 2>&1 && printf '%s  %s\n' "$sum" "$3" | sha256sum -c --status || section failed
