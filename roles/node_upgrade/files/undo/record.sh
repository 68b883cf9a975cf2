# shellcheck shell=sh disable=SC2154
# Arguments: read, write and the record, or discard.
. node_upgrade/undo/common.sh

case $1 in
  read) if [ -e "$store/record.json" ]; then section record && cat "$store/record.json"; fi ;;
  write) write_record "$store" "$2" ;;
  discard)
    rm -f "$store/record.json"
    rm -rf "$store" "$store.new"
    ;;
esac
