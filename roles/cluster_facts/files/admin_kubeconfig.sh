# shellcheck shell=sh
section kubeconfig
cat /etc/origin/master/admin.kubeconfig || cat /etc/kubernetes/admin.conf
