# shellcheck shell=sh
# Arguments: a file of further arguments, each ended by a zero byte, and the command. Their values may be secret.
arguments=$1
shift
section said
xargs -0 timeout 60 sh -c '"$@" 2>&1 </dev/null; printf "\n@@upkeep status\n$?"' sh "$@" <"$arguments" 2>&1
