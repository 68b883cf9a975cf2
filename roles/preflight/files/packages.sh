# shellcheck shell=sh
# Prints the versions on offer. Arguments: apt, dnf or yum; the target version; the packages.
# The next minor has a repository of its own, so it asks with a scratch copy of the host's sources.
. node_upgrade/sources.sh
. node_upgrade/dnf_common.sh
manager=$1 version=$2
shift 2
scratch=$(mktemp -d) || exit
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$scratch/sources" "$scratch/lists/partial"

apt_in_scratch() {
  "$@" -o Dir::Etc::SourceList="$scratch/sources.list" -o Dir::Etc::SourceParts="$scratch/sources" \
    -o Dir::State::Lists="$scratch/lists" -o Dir::Cache="$scratch" -o Acquire::Languages=none
}

dnf_in_scratch() { dnf_freely --setopt=reposdir="$scratch/sources" --setopt=cachedir="$scratch" "$@"; }

section errors
case $manager in
  apt)
    cp /etc/apt/sources.list "$scratch"
    cp /etc/apt/sources.list.d/*.list /etc/apt/sources.list.d/*.sources "$scratch/sources"
    move_sources "$version" "$scratch/sources.list" "$scratch"/sources/*
    chmod 755 "$scratch"
    apt_in_scratch apt-get -qq update 2>&1
    ;;
  dnf)
    cp /etc/yum.repos.d/*.repo "$scratch/sources"
    move_sources "$version" "$scratch"/sources/*
    dnf_in_scratch makecache 2>&1 >/dev/null
    ;;
esac

for package in "$@"; do
  section package "$package"
  case $manager in
    apt) apt_in_scratch apt-cache madison "$package" | cut -d'|' -f2 ;;
    dnf) dnf_in_scratch -q repoquery --queryformat '%{version}\n' "$package" ;;
    yum) yum -q list --showduplicates --disableexcludes=all "$package" >/dev/null && echo "$version" ;;
  esac
done
