---
# recycler_state and recycler_image have no default: on kubeadm, setting one asks the playbooks to manage the recycler.
