# shellcheck shell=sh
# Changes nothing. Arguments: files, and folders whose files are all wanted.
for path in "$@"; do
  [ -e "$path" ] || section missing "$path"
  find -L "$path" -type f | sort | while IFS= read -r file; do
    section file "$file"
    head -c 262144 "$file"
  done
done
