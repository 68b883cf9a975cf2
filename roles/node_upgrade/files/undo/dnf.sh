# shellcheck shell=sh
# No repository may offer the old packages any more, and rpm cannot make one from what is installed.
# So their files are copied, and each one's entry in rpm's database is kept as a package with no payload.

rpm_state() { if rpm --quiet -q "$1"; then rpm -q "$1"; fi; }
rpm_files() { rpm -ql "$1" | grep '^/' || true; }

# Arguments: the package, and a folder to make for it.
save_dnf() {
  mkdir -p "$2"
  rpm_state "$1" >"$2/state"
  rpm_files "$1" >"$2/list"
  [ -s "$2/state" ] || return 0
  keep <"$2/list"
  newest=$(tail -n 1 "$2/state")
  magic='\216\255\350\001\0\0\0\0' region='\0\0\0\076\0\0\0\007'
  # shellcheck disable=SC2059
  {
    # The lead: version 3, and a signature in the form of a header.
    printf '\355\253\356\333\003' && head -c 74 /dev/zero && printf '\005' && head -c 16 /dev/zero
    # The signature: 2 tags and 81 bytes. They are its region and the header's SHA-256, padded to 8 bytes.
    printf "$magic\0\0\0\002\0\0\0\121$region\0\0\0\101\0\0\0\020\0\0\001\021\0\0\0\006\0\0\0\0\0\0\0\001"
    { printf "$magic" && rpm -q --qf '%{HEADERIMMUTABLE:base64}' "$newest" | base64 -d; } >"$2/header"
    sha256sum <"$2/header" | head -c 64
    printf "\0$region\377\377\377\340\0\0\0\020" && head -c 7 /dev/zero
    cat "$2/header"
  } >"$2/package.rpm"
  rm "$2/header"
  rpm -qp --nosignature "$2/package.rpm" >/dev/null
}

# Arguments: the folders that save_dnf made. The caller copies their files back.
restore_dnf() {
  old='' added='' names=''
  for folder; do
    name=${folder##*/}
    names="$names $name"
    if [ "$(rpm_state "$name")" = "$(cat "$folder/state")" ]; then
      continue
    elif [ -s "$folder/state" ]; then
      old="$old $folder/package.rpm"
      rpm_files "$name" | grep -Fvxf "$folder/list" >"$folder/new-files" || true
    else
      added="$added $name"
    fi
  done
  # shellcheck disable=SC2086
  [ -z "$old" ] || rpm -U --justdb --oldpackage --replacepkgs --nodigest --nosignature $old
  # shellcheck disable=SC2086
  [ -z "$added" ] || rpm -e $added
  for folder; do
    [ ! -e "$folder/new-files" ] || while IFS= read -r file; do
      [ -d "$file" ] || rpm --quiet -qf "$file" || rm -f "$file"
    done <"$folder/new-files"
  done
  # shellcheck disable=SC2086
  move_locks $names
}
