# shellcheck shell=sh disable=SC2034
set -e
# record.json; paths, the files and folders that are looked after; files/, copies under their paths; packages/.
store=/var/lib/upkeep/undo

write_record() {
  printf '%s\n' "$2" >"$1/record.new"
  sync "$1/record.new"
  mv -f "$1/record.new" "$1/record.json"
}

# Prints the files and links at or under each path on standard input.
files_at() {
  while IFS= read -r path; do
    if [ -d "$path" ]; then find -H "$path" ! -xtype d; elif [ -e "$path" ] || [ -L "$path" ]; then printf '%s\n' "$path"; fi
  done
}
