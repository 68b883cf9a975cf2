# shellcheck shell=sh
# Arguments: download or install; origin or atomic-openshift; the suffix that names the version.
set -ef
step=$1 service=$2 suffix=$3
# One transaction, or yum would take the newest version of the others. The excluder stays in force for later.
set -- "$service$suffix" "$service-hyperkube$suffix" "$service-node$suffix" "$service-clients$suffix"
yum_install() { yum install -y --disableexcludes=all --setopt=skip_missing_names_on_install=False "$@"; }

if [ "$step" = download ]; then
  yum_install --downloadonly "$@"
  exit
fi

# The node comes back whatever happens, also when the playbook is gone by then.
trap 'systemctl daemon-reload; systemctl start "$service-node"' EXIT
systemctl stop "$service-node"
yum_install "$@"
rpm -q "$@"
date "+stopped at %s"
trap - EXIT
systemctl daemon-reload
systemctl start "$service-node"
