# shellcheck shell=sh
# The old packages are made from what is installed, as no repository may offer them any more.

# shellcheck disable=SC2016 # dpkg's own variables
deb_state() { dpkg-query -W -f '${db:Status-Status} ${Version}\n' "$1" 2>/dev/null | grep -Ev '^(not-installed|config-files) ' || true; }

# Arguments: the package, and a folder to make for it.
save_apt() {
  tree=$2/tree
  mkdir -p "$tree/DEBIAN"
  deb_state "$1" >"$2/state"
  [ -s "$2/state" ] || return 0
  dpkg-query -s "$1" | awk '/^[^ ]/ { wanted = !/^(Status|Conffiles|Config-Version):/ } wanted' >"$tree/DEBIAN/control"
  for name in $(dpkg-query --control-list "$1"); do
    dpkg-query --control-show "$1" "$name" >"$tree/DEBIAN/$name"
    case $name in preinst | postinst | prerm | postrm | config) chmod 755 "$tree/DEBIAN/$name" ;; esac
  done
  dpkg-query -L "$1" | grep '^/' >"$2/list"
  keep <"$2/list"
  while IFS= read -r file; do
    real=$(dpkg-divert --truename "$file")
    if [ -d "$real" ]; then
      mkdir -p "$tree$file"
    elif [ -e "$real" ] || [ -L "$real" ]; then
      mkdir -p "$tree${file%/*}"
      cp -a "$real" "$tree$file"
    fi
  done <"$2/list"
  # dpkg would take an edited conffile in the package for an untouched one, and overwrite it at the next upgrade.
  # shellcheck disable=SC2016
  dpkg-query -W -f '${Conffiles}\n' "$1" | while read -r file sum flag; do
    if [ ! -f "$tree$file" ]; then
      continue
    elif [ -z "$flag" ] && [ "$(md5sum <"$tree$file")" = "$sum  -" ]; then
      echo "$file" >>"$tree/DEBIAN/conffiles"
    else
      rm "$tree$file"
    fi
  done
  dpkg-deb -Znone --build "$tree" "$2/package.deb" >/dev/null
  rm -r "$tree"
}

# Arguments: the folders that save_apt made.
restore_apt() {
  old='' added='' names=''
  for folder; do
    name=${folder##*/}
    # apt would take a cached file of the right size for a package that has been mended since.
    rm -f "/var/cache/apt/archives/$name"_*.deb
    if [ "$(deb_state "$name")" = "$(cat "$folder/state")" ]; then
      continue
    elif [ -s "$folder/state" ]; then
      old="$old $folder/package.deb" names="$names $name"
    else
      added="$added $name"
    fi
  done
  export DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1
  # Unlike dpkg, apt can wait for the lock.
  [ -z "$old$added" ] || apt-get -qq -o DPkg::Lock::Timeout=300 check >/dev/null 2>&1 || true
  # shellcheck disable=SC2086
  if [ "$old" ]; then
    status=0
    dpkg --force-confdef --force-confold --install $old || status=$?
    apt-mark hold $names
    [ $status = 0 ]
  fi
  # shellcheck disable=SC2086
  [ -z "$added" ] || dpkg --force-hold --force-remove-reinstreq --remove $added
}
