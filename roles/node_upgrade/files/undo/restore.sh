# shellcheck shell=sh disable=SC2154
# Puts back what save.sh copied, and restarts the kubelet. Argument: apt, dnf or binaries.
. node_upgrade/undo/common.sh
. node_upgrade/undo/apt.sh
. node_upgrade/undo/dnf.sh
. node_upgrade/dnf_common.sh
source=$1
replaced=${store%/*}/replaced-$(date -u +%Y%m%dT%H%M%SZ)

is_as_saved() {
  if [ -L "$1" ] || [ -L "$store/files$1" ]; then
    [ "$(readlink "$1")" = "$(readlink "$store/files$1")" ]
  else
    cmp -s "$1" "$store/files$1" && [ "$(stat -c %a "$1")" = "$(stat -c %a "$store/files$1")" ]
  fi
}

# Someone may have edited a file since it was saved, so no configuration is thrown away.
files_at <"$store/paths" | while IFS= read -r file; do
  real=$(readlink -f "$file") || continue
  if [ -f "$real" ] && [ ! -x "$real" ] && ! is_as_saved "$real"; then
    install -d -m 700 "$replaced"
    cp -pL --parents "$file" "$replaced"
    echo "replaced $file"
  fi
done
[ ! -d "$replaced" ] || echo "kept in $replaced"

[ "$source" = binaries ] || "restore_$source" "$store"/packages/*

files_at <"$store/paths" | while IFS= read -r file; do
  [ -e "$store/files$file" ] || [ -L "$store/files$file" ] || rm -f "$file"
done
find "$store/files" ! -type d -printf '/%P\n' | while IFS= read -r file; do
  if ! is_as_saved "$file"; then
    mkdir -p "${file%/*}"
    cp -a "$store/files$file" "$file.upkeep"
    mv -fT "$file.upkeep" "$file"
  fi
done

systemctl daemon-reload
systemctl stop kubelet
date '+stopped at %s'
# A kubelet that failed often is not started again without this.
systemctl reset-failed kubelet || true
systemctl start kubelet
