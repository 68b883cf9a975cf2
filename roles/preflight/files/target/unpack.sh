# shellcheck shell=sh disable=SC2154
# Prints what packages.sh does, and takes programs out of their packages without installing them.
# Arguments: the folder for the programs, their names as one word, and the arguments of packages.sh.
folder=$1 programs=$2
shift 2
. preflight/packages.sh

unpack_apt() {
  revision=$(apt_in_scratch apt-cache madison "$1" | awk -v v="$version-" 'index($3, v) == 1 { print $3; exit }')
  [ "$revision" ] || { echo "apt does not offer it" && return 1; }
  apt_in_scratch apt-get -qq -o APT::Sandbox::User=root download "$1=$revision" && dpkg-deb -x "$1"_*.deb .
}

unpack_dnf() {
  dnf_in_scratch --setopt=destdir="$PWD" install --downloadonly "$1-$version" || return
  set -- "$1-$version"-*.rpm
  rpm -K "$1" && rpm2archive - <"$1" | tar -xz
}

for program in $programs; do
  section unpack "$program"
  mkdir "$folder/package" && cd "$folder/package" && "unpack_$manager" "$program" 2>&1 &&
    find . -type f -path "*bin/$program" -exec mv {} "$folder" \;
  cd / && rm -rf "$folder/package"
done
