# shellcheck shell=sh disable=SC2154
# Copies what an upgrade will change. Arguments: the record; apt, dnf or binaries; the programs, as one word; paths.
. node_upgrade/undo/common.sh
. node_upgrade/program_path.sh
. node_upgrade/undo/apt.sh
. node_upgrade/undo/dnf.sh
record=$1 source=$2 programs=$3
shift 3
new=$store.new

# Copies each file on standard input, and what a link leads to.
keep() {
  while IFS= read -r file; do
    [ ! -d "$file" ] || continue
    for each in "$file" "$(readlink -f "$file")"; do
      if [ -L "$each" ] || [ -f "$each" ] && [ ! -e "$new/files$each" ]; then
        mkdir -p "$new/files${each%/*}"
        cp -a "$each" "$new/files$each"
      fi
    done
  done
}

umask 022
rm -rf "$new"
trap 'rm -rf "$new"' EXIT
install -d -m 700 "$new"
mkdir "$new/files" "$new/packages"
for program in $programs; do
  set -- "$@" "$(program_path "$program")"
  [ "$source" = binaries ] || "save_$source" "$program" "$new/packages/$program"
done
printf '%s\n' "$@" >"$new/paths"
files_at <"$new/paths" | keep
write_record "$new" "$record"
find "$new" ! -type l -exec sync {} +
rm -f "$store/record.json"
rm -rf "$store"
mv "$new" "$store"
