# shellcheck shell=sh
# Makes a repository that is signed with a key of its own. Arguments: its folder, the version, the binaries' folder.
set -e
repository=$1 version=$2 binaries=$3
export GNUPGHOME
GNUPGHOME=$(mktemp -d)
gpg --quiet --batch --passphrase '' --quick-generate-key "Packages of $version" rsa2048 sign never

for program in kubeadm kubelet kubectl; do
  rpmbuild --quiet -bb "${0%/*}/program.spec" -D "_rpmdir $repository" \
    -D "program $program" -D "program_version $version" -D "binaries $binaries"
done
rpmsign --addsign -D '__gpg /usr/bin/gpg' -D "_gpg_name Packages of $version" "$repository"/*/*.rpm
createrepo_c --quiet "$repository"
gpg --armor --export >"$repository/repodata/repomd.xml.key"
gpgconf --kill gpg-agent
