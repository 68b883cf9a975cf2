# shellcheck shell=sh
# Changes nothing. Arguments: a unit, and the second from which its journal is wanted, or 0 for the last ten minutes.
since=@$2
[ "$2" != 0 ] || since=-10min
section journal
journalctl --unit "$1" --since "$since" --output cat --no-pager --quiet --lines 2000 | cut -c -1000
