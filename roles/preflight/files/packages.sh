# shellcheck shell=sh
# Prints the versions on offer. Arguments: apt, dnf or yum; the target version; the packages.
# The next minor has a repository of its own, so it asks with a scratch copy of the host's sources.
manager=$1 version=$2
shift 2
scratch=$(mktemp -d) || exit
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$scratch/sources" "$scratch/lists/partial"

copy_sources() {
  for file in "$@"; do
    [ -f "$file" ] && sed -E "s#(core:?/stable:?/v)[0-9]+\.[0-9]+#\1${version%.*}#" "$file" >"$scratch/sources/${file##*/}"
  done
}

apt_in_scratch() {
  "$@" -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts="$scratch/sources" \
    -o Dir::State::Lists="$scratch/lists" -o Dir::Cache="$scratch" -o Acquire::Languages=none
}

section errors
case $manager in
  apt)
    copy_sources /etc/apt/sources.list /etc/apt/sources.list.d/*
    chmod 755 "$scratch"
    apt_in_scratch apt-get -qq update 2>&1
    ;;
  dnf) copy_sources /etc/yum.repos.d/*.repo ;;
esac

for package in "$@"; do
  section package "$package"
  case $manager in
    apt) apt_in_scratch apt-cache madison "$package" | cut -d'|' -f2 ;;
    dnf)
      dnf -qy --setopt=reposdir="$scratch/sources" --setopt=cachedir="$scratch" --setopt='disable_excludes=all,*' \
        --disableplugin=versionlock repoquery --queryformat '%{version}\n' "$package"
      ;;
    yum) yum -q list --showduplicates --disableexcludes=all "$package" >/dev/null && echo "$version" ;;
  esac
done
